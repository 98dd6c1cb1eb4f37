import SquallCore
import TestSupport
import Testing

/// Engine.IO's heartbeat, in which only pings and pongs count.
struct HeartbeatTests {
    /// The first ping is due at 25 s, and 900 kB take 72 s.
    @Test(arguments: [3, 4], [("20s", true), ("120s", false)])
    func aHeartbeatWaitsBehindALargeMessage(revision: Int, patience: (timeout: String, breaks: Bool)) throws {
        let nodes = """
            hub: {role: router, options: {ping_timeout: \(patience.timeout)}}, api: {role: backend}, \
            app: {role: client, link: {latency: 100ms, bandwidth: 100kbit}, options: {engine_io: \(revision)}}
            """
        let play = try play(
            nodes, for: "150s",
            [
                "who: app, do: connect", "at: 2s, who: app, do: subscribe, channel: a",
                "at: 10s, who: api, do: sendmsg, to: app, channel: a, event: e, size: 900kB",
            ])
        #expect(play.failures == [] && play["delivered"] == (patience.breaks ? 0 : 1))
        #expect(play.times("app", "connection_break").map { Int($0) } == (patience.breaks ? [45] : []))
    }

    /// Messages, and the packet that is the other side's to send.
    static func chatter(in revision: Int, asRouter: Bool) -> [String] {
        let wrong = (revision == 4) == asRouter ? "3" : "2"
        return (0..<8).flatMap { _ in
            ["do: wait, time: 5s", "do: send, data: '\(wrong)'", "do: send, message: {type: system, subject: rttpong}"]
        }.map { "who: x, " + $0 }
    }

    static func asRouter(stating extra: String = "") -> [String] {
        Opening.asRouter.map {
            $0.replacing("20000}", with: "20000\(extra)}").replacing("do: accept", with: "do: accept, answers: false")
        }
    }

    static func client(in revision: Int) -> String {
        "x: {role: peer}, app: {role: client, options: {routers: x, engine_io: \(revision), auto_reconnect: false}}"
    }

    @Test(arguments: [3, 4]) func aLibraryGivesUpARouterThatOnlyChatters(revision: Int) throws {
        let play = try play(
            Self.client(in: revision), for: "50s", Self.asRouter() + Self.chatter(in: revision, asRouter: true))
        #expect(play.times("app", "connection_break") == [45])
    }

    @Test(arguments: [3, 4]) func aRouterGivesUpALibraryThatOnlyChatters(revision: Int) throws {
        let opening =
            Opening.asClient.prefix(2)
            + [
                "do: open, answers: false, path: '/socket.io/?EIO=\(revision)&sessionkey=<pass>'",
                "do: send, data: '40'",
            ]
            .map { "who: x, " + $0 }
        let play = try play(
            "hub: {role: router}, x: {role: peer}", for: "50s", opening + Self.chatter(in: revision, asRouter: false),
            expect: ["{who: hub, at: 44s, check: connected == 1}", "{who: hub, at: 46s, check: connected == 0}"])
        #expect(play.outcome.verdicts.map(\.passed) == [true, true])
    }

    @Test func aShortIntervalLeavesTimeToAskForASession() throws {
        let play = try play(
            "hub: {role: router, options: {ping_interval: 100ms}}, app: {role: client, link: {latency: 200ms}, options: {engine_io: 4}}",
            ["who: app, do: connect"])
        #expect(play.failures == [] && play["connect_attempts"] == 1 && play["connected"] == 1)
    }

    @Test(arguments: [3, 4]) func onlyRevisionFourStatesTheLargestPayload(revision: Int) throws {
        let text = scenario(
            "hub: {role: router, options: {max_message_size: 2kB}}, app: {role: client, options: {engine_io: \(revision)}}",
            ["who: app, do: connect"])
        let ending = revision == 4 ? #""pingTimeout":20000,"maxPayload":2000}"# : #""pingTimeout":20000}"#
        #expect(try #require(try load(text).plan).bytesSent.contains(ending))
    }

    @Test(arguments: [(3, "", false), (4, "", true), (4, #","maxPayload":1000"#, false)])
    func aRouterOfRevisionFourShouldStateIt(revision: Int, extra: String, breaks: Bool) throws {
        let outcome = try play(Self.client(in: revision), Self.asRouter(stating: extra)).outcome
        #expect(outcome.passed && outcome.broken == (breaks ? ["databridges.connect.max-payload"] : []))
    }
}
