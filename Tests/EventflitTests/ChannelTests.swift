import SquallCore
import TestSupport
import Testing

struct ChannelTests {
    /// Three apps, 10 ms from the rest and connected from 40 ms on.
    func play(hub: String = "", api: String = "", app: String = "", _ steps: String...) throws -> Play {
        try Play(
            """
            duration: 2m
            nodes:
              hub: {role: server, options: {\(hub)}}
              api: {role: backend, options: {\(api)}}
              app: {role: client, count: 3, link: {latency: 10ms}, options: {\(app)}}
            timeline:
            \((["who: app, do: connect"] + steps).map { "  - {\($0)}\n" }.joined())
            """)
    }

    @Test func aWrongSecretSignsNothing() throws {
        let play = try play(
            api: "secret: wrong", "who: app.0, do: subscribe, channel: private-a",
            "at: 1s, who: api, do: publish, channel: private-a, event: e")
        #expect(
            play.events("error").map { "\($0.node) \($0["code"]) \($0["message"].prefix(17))" } == [
                "app.0 null Invalid signature", "api 401 Invalid signature",
            ])
        #expect(play.events("subscription_succeeded").isEmpty)
    }

    @Test func aFailedAuthRequestIsAnErrorAndIsNotRetried() throws {
        let play = try play(
            "for: 5s, who: api, do: crash", "who: app.0, do: subscribe, channel: private-a",
            "at: 60s, who: app.0, do: subscribe, channel: private-a")
        #expect(
            play.events("error").map { $0["code"] } == ["refused"]
                && play.events("subscription_succeeded").map(\.time) == [60.06])
    }

    @Test func subscribingTwiceSendsOnce() throws {
        let play = try play(
            "who: app.0, do: subscribe, channel: a", "when: {event: state}, who: app.0, do: subscribe, channel: a")
        #expect(play.events("sent", where: ["type": "subscribe"]).count == 1 && play.events("error").isEmpty)
    }

    @Test func aSignatureNeverOutlivesItsSocket() throws {
        let play = try play(
            "at: 1s, for: 5s, who: api, do: freeze", "at: 2s, who: app.0, do: subscribe, channel: private-a",
            "at: 3s, who: hub, do: reset")
        #expect(play.events("error").isEmpty && play.events("subscription_succeeded").map(\.time) == [6.03])
    }

    @Test func unsubscribingBeforeTheAcknowledgementWorks() throws {
        let play = try play(
            "at: 1s, for: 1ms, who: app.0, do: subscribe, channel: a",
            "at: 2s, who: api, do: publish, channel: a, event: e")
        #expect(play.events("sent", of: "hub", where: ["type": "event"]).isEmpty && play["published.acked"] == 1)
    }

    @Test func rostersAreReplacedOnEachReconnect() throws {
        let play = try play(
            app: "user_id: u$index, user_info: {seat: $index}",
            "at: 1s, over: 3s, who: app, do: subscribe, channel: presence-a",
            "at: 10s, for: 5s, who: app.0, do: offline, noticed: true", "at: 12s, who: app.1, do: disconnect")
        #expect(
            play.events("member_added", of: "app.0").map { $0["member"] + $0["data"] } == [
                #"u1{"seat":1}"#, #"u2{"seat":2}"#,
            ])
        #expect(
            play.events("subscription_succeeded", of: "app.0").last?["data"]
                == #"{"presence":{"ids":["u0","u2"],"hash":{"u0":{"seat":0},"u2":{"seat":2}},"count":2}}"#)
        #expect(play["members"] == 2 && play["rosters.wrong"] == 0)
    }

    @Test func aPresenceChannelHasALimit() throws {
        let play = try play(hub: "max_presence_members: 2", "over: 3s, who: app, do: subscribe, channel: presence-a")
        #expect(play.events("error").map(\.node) == ["app.2"] && play["members"] == 2)
    }

    @Test func aRefusedSubscriptionCanBeAskedForAgain() throws {
        let play = try play(
            hub: "max_presence_members: 1", "at: 1s, for: 4s, who: app.0, do: subscribe, channel: presence-a",
            "at: 2s, every: 8s, times: 2, who: app.1, do: subscribe, channel: presence-a")
        #expect(play.events("subscription_succeeded", of: "app.1").map(\.time) == [10.06])
    }

    @Test func nothingIsOwedBetweenDisconnectAndConnect() throws {
        let play = try play(
            "at: 1s, for: 5s, who: app.0, do: disconnect", "at: 2s, who: app.0, do: subscribe, channel: a",
            "at: 3s, every: 5s, times: 2, who: api, do: publish, channel: a, event: e, size: 9B")
        #expect(play["delivered"] == 1 && play["missed"] == 0)
    }

    @Test func clientEventsWaitForTheSubscriptionAndAreNotEchoed() throws {
        let play = try play(
            "who: app.1, do: subscribe, channel: presence-a", "at: 1s, who: app.0, do: subscribe, channel: presence-a",
            "at: 1s, who: app.0, do: publish, channel: presence-a, event: client-move, data: {x: 1}")
        #expect(play.events("message").map { [$0.node, $0["from"], $0["data"]] } == [["app.1", "app.0", #"{"x":1}"#]])
        #expect(play["delivered"] == 1 && play["missed"] == 0)
    }

    @Test func clientEventsAreLimitedToTenASecond() throws {
        let play = try play(
            "who: app.0-1, do: subscribe, channel: private-a",
            "at: 1s, every: 50ms, times: 12, who: app.0, do: publish, channel: private-a, event: client-e, size: 9B")
        #expect(
            play["delivered"] == 10 && play["missed"] == 2
                && play.events("error").map { $0["code"] } == ["4301", "4301"])
    }

    @Test(arguments: [
        ("who: app.0, do: subscribe, channel: no spaces", "invalid_channel"),
        ("who: app.0, do: publish, channel: a, event: e", "invalid_event"),
        ("who: app.0, do: publish, channel: a, event: client-e", "not_subscribed"),
        ("who: api, do: publish, channel: a, event: 'pusher:ping'", "invalid_event"),
        ("who: api, do: publish, channel: a, event: e, size: 10241B", "413"),
    ])
    func whatIsRefusedIsAnErrorEvent(step: String, code: String) throws {
        let play = try play(step)
        #expect(play.events("error").map { $0["code"] } == [code] && play.outcome.errors.map(\.code) == [code])
    }

    @Test func anyTextArrivesUnaltered() throws {
        let play = try play(
            "who: app.0, do: subscribe, channel: a",
            #"at: 1s, who: api, do: publish, channel: a, event: "é\"", data: "\0\n\"\\ 😀 {""#)
        #expect(play.events("message").map { $0["name"] + $0["data"] } == ["é\"\0\n\"\\ 😀 {"] && play["delivered"] == 1)
    }

    @Test func aPublishThatIsNotAnsweredTimesOut() throws {
        let play = try play(
            api: "request_timeout: 2s", "at: 1s, who: hub, do: freeze",
            "at: 2s, every: 1s, times: 2, who: api, do: publish, channel: a, event: e, size: 9B")
        #expect(
            play.events("error", of: "api").map { "\($0.time) \($0["code"])" } == ["4.0 timed_out", "4.0 timed_out"]
                && play["calls.failed"] == 2)
    }

    /// 64 and 85 KiB of TCP buffers and 64 KiB of the server's hold 21 frames of 10 KiB and a little.
    @Test(arguments: [("disconnect", 1.0, 2), ("drop", 79.0, 1)])
    func aSendBufferIsBounded(policy: String, overflows: Double, connects: Int) throws {
        let play = try play(
            hub: "send_buffer: 64KiB, on_overflow: \(policy)", "who: app.0, do: subscribe, channel: a",
            "at: 1s, for: 20s, who: app.0, do: freeze",
            "at: 2s, every: 100ms, times: 100, who: api, do: publish, channel: a, event: e, size: 10KiB")
        #expect(
            play["delivered"] == 21 && play["overflows"] == overflows
                && play.times("app.0", "connected").count == connects)
    }
}
