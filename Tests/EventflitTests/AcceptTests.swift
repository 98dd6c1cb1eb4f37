import SquallCore
import TestSupport
import Testing

/// What a scripted server takes, and what it does with the rest.
struct AcceptTests {
    func play(_ steps: String...) throws -> Play {
        // The run ends before the server's missing greeting is overdue, unless a test gives one.
        let end = steps.contains { $0.contains("connection_established") } ? [] : ["at: 4s, do: stop"]
        return try Play(DefectTests.scenario("s: {role: peer}, c: {role: peer, link: {latency: 10ms}}", steps + end))
    }

    @Test(arguments: [
        ("", "/app/key?protocol=7", true), ("", "/ws/app/key", true), ("", "/chat", false),
        ("path: /chat", "/chat?x=1", true), ("path: /chat", "/chat/", false), ("path: '*'", "/chat", true),
        ("path: '/a*a'", "/a", false), ("path: '/*/b/*c'", "/a/b/cc", true), ("path: '/a b'", "/a%20b", true),
    ])
    func aHandshakeIsTakenOnlyAtItsPath(key: String, path: String, isTaken: Bool) throws {
        let play = try play("who: s, do: accept, within: 1s, \(key)", "who: c, do: open, to: s, path: '\(path)'")
        #expect(play.events("answered", of: "s").count == (isTaken ? 1 : 0))
        #expect(play.events("unanswered", of: "s").contains { $0["message"].hasSuffix("got a 404") } != isTaken)
    }

    @Test func aStrayRequestGetsA404AndTheStepWaitsOn() throws {
        let play = try play(
            "who: s, do: accept", "who: c, do: request, to: s, socket: stray, path: /app/key",
            "who: c, do: expect, socket: stray, frame: response, code: 404", "who: c, do: open, to: s, path: /app/key")
        #expect(play.failures == [])
    }

    @Test func aRequestThatALaterStepTakesWaitsForIt() throws {
        let play = try play(
            "who: s, do: accept", "who: s, do: accept, socket: api, upgrade: false, path: /auth",
            "who: s, do: respond, socket: api, status: 204", "who: c, do: request, to: s, socket: api, path: /auth",
            "who: c, do: wait, time: 1s", "who: c, do: open, to: s, path: /app/key",
            "who: c, do: expect, socket: api, frame: response, code: 204")
        #expect(play.failures == [])
    }

    @Test func aRefusedHandshakeEndsTheScriptUnderItsOwnRule() throws {
        let play = try play(
            "who: s, do: accept, otherwise: continue, rule: eventflit.client.reconnects",
            "who: s, do: expect, rule: eventflit.client.subscribes",
            "who: c, do: request, to: s, path: /app/key, headers: {Upgrade: websocket}",
            "who: c, do: expect, frame: response, code: 400")
        #expect(play.outcome.broken == ["websocket.handshake.request"])
        #expect(play.outcome.rules.flatMap(\.examples).allSatisfy { $0.party.node == NodeID(1) })
    }

    @Test(arguments: [("{count: 2}", []), ("{count: 3}", ["eventflit.client.roster-replaced"])])
    func wheneverAnswersAndJudgesByItsLatestStep(report: String, broken: [String]) throws {
        let play = try play(
            "who: s, do: whenever, match: {event: report}, reply: {event: old}",
            "who: s, do: whenever, match: {event: report}, keep: {n: data.count}, must: {data: {count: 2}}, "
                + "rule: eventflit.client.roster-replaced, reply: {event: 'pusher:error', data: {message: <n>}}",
            "who: s, do: accept", "who: c, do: open, to: s, path: /app/key",
            "who: c, do: send, data: {event: report, data: \(report)}",
            "who: c, do: expect, match: {data: {message: \(report.filter(\.isNumber))}}")
        #expect(play.outcome.rules.filter(\.fails).map(\.rule.id) == broken)
    }

    @Test(arguments: [
        ("do: hang_up", true), ("do: open, socket: new, to: s, path: '/app/app-key?protocol=7'", true),
        ("do: wait, time: 1s", false),
    ])
    func aSilentSocketIsGivenUpByClosingItOrByDiallingAgain(step: String, isGivenUp: Bool) throws {
        let play = try play(
            "who: s, do: accept", "who: s, " + DefectTests.greeting, "who: s, do: fall_silent",
            "who: s, do: expect, frame: end, within: 10s, rule: eventflit.client.notices-dead-socket",
            "who: s, do: accept, socket: new, absent: \(!step.contains("open")), within: 1s",
            "when: {who: s, event: done}, after: 1s, do: stop",
            "who: c, do: open, to: s, path: '/app/app-key?protocol=7'", "who: c, do: send, frame: ping",
            "who: c, do: expect, frame: pong, absent: true, within: 7s", "who: c, " + step)
        #expect(play.outcome.broken == (isGivenUp ? [] : ["eventflit.client.notices-dead-socket"]))
    }
}
