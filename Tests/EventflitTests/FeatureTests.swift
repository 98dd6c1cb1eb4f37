import SquallCore
import TestSupport
import Testing

/// The limits and schedules that the scenarios in Scenarios/Eventflit do not reach.
struct FeatureTests {
    func play(hub: String = "", app: String = "", count: Int = 1, _ steps: String...) throws -> Play {
        try Play(
            """
            duration: 10m
            nodes:
              hub: {role: server, options: {dialect: pusher, \(hub)}}
              api: {role: backend}
              push: {role: gateway}
              app: {role: client, count: \(count), options: {auth_method: inline, \(app)}}
            timeline:
            \((["who: app, do: connect"] + steps).map { "  - {\($0)}\n" }.joined())
            """)
    }

    @Test func manyChannelsAreToldApartAsTheyComeAndGo() throws {
        let play = try play(
            "every: 10ms, times: 40, who: app, do: subscribe, channel: a$n",
            "at: 1s, every: 10ms, times: 15, who: app, do: unsubscribe, channel: a$(2 * n)",
            "at: 2s, who: app, do: subscribe, channel: a4", "at: 3s, who: app, do: restart",
            "at: 5s, every: 10ms, times: 40, who: api, do: publish, channel: a$n, event: e, data: x",
            "at: 6s, who: app, do: unsubscribe, channel: a1",
            "at: 7s, every: 10ms, times: 40, who: api, do: publish, channel: a$n, event: e, data: x")
        let kept = (0..<40).filter { $0 % 2 == 1 || $0 >= 30 || $0 == 4 }
        #expect(play.events("message").map { $0["channel"] } == (kept + kept.dropFirst()).map { "a\($0)" })
    }

    @Test func aWebhookIsTriedForFiveMinutes() throws {
        let play = try play(hub: "webhooks: true", "who: api, do: crash", "who: app, do: subscribe, channel: a")
        #expect(play.events("sent", where: ["type": "webhook"]).map(\.time) == [0, 1, 3, 7, 15, 31, 63, 127, 255])
        #expect(play.events("error").map { "\($0.time) \($0["code"])" } == ["255.0 webhook_failed"])
    }

    @Test func webhooksCanBeGathered() throws {
        let play = try play(
            hub: "webhooks: true, webhook_batch: 2s", "every: 500ms, times: 3, who: app, do: subscribe, channel: a$n")
        #expect(
            play.events("webhook").map(\.time) == [2, 2, 2]
                && play.events("sent", where: ["type": "webhook"]).count == 1)
    }

    @Test func aBackendRefusesAWebhookFromTheWrongTime() throws {
        let play = try play(hub: "webhooks: true", "who: api, do: skew, by: 10m", "who: app, do: subscribe, channel: a")
        #expect(play.events("webhook").isEmpty && play.events("error", of: "api").first?["code"] == "bad_webhook")
    }

    @Test func interestsAreTriedSixTimesAndThenWaitForTheNextCall() throws {
        let play = try play(
            "who: app, do: register", "at: 1s, for: 100s, who: push, do: crash",
            "at: 2s, every: 200s, times: 2, who: app, do: subscribe_interest, interest: i$n")
        // After 1, 4, 9, 16 and 25 seconds.
        #expect(play.events("error", of: "app.0").map(\.time) == [57] && play["calls.failed"] == 6)
        #expect(play.events("interest_subscribed").map { "\($0.time) \($0["name"])" } == ["202.0 i0", "202.0 i1"])
    }

    @Test func aNotificationFollowsEachChangeOfInterests() throws {
        let play = try play(
            count: 3, "who: app, do: register", "at: 1s, who: app, do: set_interests, interests: [all, own$index]",
            "at: 2s, who: app.0, do: set_interests, interests: [own2]",
            "at: 2s, who: app.1, do: unsubscribe_interest, interest: all", "at: 3s, who: push, do: restart",
            "at: 20s, who: api, do: notify, interests: [all, own2], data: x",
            "at: 30s, who: api, do: notify, interests: [own0, own1], data: y")
        #expect(
            play.events("notification").map { "\($0.time) \($0.node)" } == ["20.0 app.0", "20.0 app.2", "30.0 app.1"])
    }

    @Test func registeringIsNeverRetried() throws {
        let play = try play("for: 1s, who: push, do: crash", "who: app, do: register")
        #expect(play.events("registration_failed").map { $0["code"] } == ["refused"] && play["calls"] == 1)
    }

    @Test func aLargeChannelsCountComesEveryFiveSeconds() throws {
        let play = try play(
            hub: "subscription_counts: true", count: 120, "over: 12s, who: app, do: subscribe, channel: a")
        #expect(
            play.events("subscription_count", of: "app.0").suffix(2).map { "\($0.time) \($0["count"])" } == [
                "9.9 100", "15.0 120",
            ])
    }

    @Test func aLongWatchlistIsCut() throws {
        let play = try play(
            app: "watchlist: [\((0...100).map { "u\($0)" }.joined(separator: ", "))]", "who: app, do: sign_in")
        #expect(play.events("error").map { $0["code"] } == ["4302"] && play.events("watchlist").count == 100)
    }

    @Test func aSignInIsRepeatedOnEachSocketAndMeetsTheDeadline() throws {
        let play = try play(
            hub: "auth_deadline: 5s", "who: app, do: sign_in", "at: 20s, who: hub, do: reset",
            "at: 30s, who: api, do: send_to_user, user_id: app.0, event: e")
        #expect(play.events("signed_in").map(\.time) == [0, 20] && play["delivered"] == 1 && play.failures == [])
    }

    @Test func toEventflitPushersPrefixesMeanNothing() throws {
        let play = try Play(
            DefectTests.scenario(
                "hub: {role: server}, app: {role: client}",
                ["who: app, do: connect", "who: app, do: subscribe, channel: cache-a", "at: 1s, who: app, do: sign_in"])
        )
        #expect(play.events("cache_miss").isEmpty && play.events("error").map { $0["code"] } == ["unsupported"])
    }

    @Test func providedAuthIsGoodForOneSocket() throws {
        let play = try play(
            "when: {who: app, event: connection_established, nth: 1}, who: api, do: authenticate, socket_id: $event.socket_id, channel: private-a",
            "when: {who: api, event: authenticated}, who: app, do: subscribe, channel: private-a, auth: $event.auth",
            "at: 5s, who: hub, do: reset")
        #expect(play.events("subscription_succeeded").map(\.time) == [0, 5] && play.failures == [])
    }

    @Test func anUnsubscribeIsRememberedOverARestartWhateverTheSubscribeWasGiven() throws {
        let play = try play(
            "who: app, do: subscribe, channel: a, auth: unused", "at: 1s, who: app, do: unsubscribe, channel: a",
            "at: 2s, who: app, do: restart")
        #expect(play.events("subscription_succeeded").count == 1)
    }

    @Test(arguments: [
        ("who: api, do: publish, event: e, channel: [\((0...100).map { "c\($0)" }.joined(separator: ", "))]", "400"),
        ("who: api, do: publish, event: e, channel: [a, private-encrypted-b]", "400"),
        ("who: api, do: publish, event: e, channel: a, socket_id: nonsense", "400"),
        (
            "who: api, do: publish_batch, events: [\(repeatElement("{channel: a, name: e, data: x}", count: 11).joined(separator: ", "))]",
            "400"
        ),
        ("who: api, do: get_channels, info: user_count", "400"),
        ("who: api, do: get_channel, channel: a, info: subscription_count", "400"),
        ("who: app, do: subscribe, channel: '#server-to-user-other'", nil),
        ("who: app, do: members, channel: a", "not_subscribed"),
    ])
    func whatIsOverALimitIsRefused(step: String, code: String?) throws {
        let play = try play("at: 1s, " + step)
        #expect(play.events("error").map { $0["code"] } == [code ?? "null"] && play["published.acked"] == 0)
    }

    @Test(arguments: [
        "user_id: \(String(repeating: "u", count: 129))", "user_info: \(String(repeating: "i", count: 1024))",
        "user_info: '\(String(repeating: "[", count: 126) + String(repeating: "]", count: 126))'",
    ])
    func aPresenceUserHasALimit(option: String) throws {
        let play = try play(app: option, "who: app, do: subscribe, channel: presence-a")
        #expect(play.events("error").count == 1 && play["members"] == 0)
    }

    @Test func anEventsNameIsCountedInCharacters() throws {
        let play = try play("who: api, do: publish, channel: a, event: \(String(repeating: "é", count: 200))")
        #expect(play["published.acked"] == 1)
    }

    /// What the client does with servers that behave in other ways than ours.
    func against(_ steps: [String]) throws -> Play {
        let start = ["who: app, do: connect", "who: x, do: accept"]
        return try Play(
            DefectTests.scenario("x: {role: peer}, app: {role: client, options: {servers: x}}", start + steps))
    }

    @Test func aFinalErrorInPlaceOfTheGreetingNeedsNoCloseFrame() throws {
        let play = try against([
            #"who: x, do: send, data: {event: "pusher:error", data: {code: 4001}}"#, "who: x, do: hang_up",
        ])
        #expect(play["connect_attempts"] == 1)
    }

    @Test(arguments: [
        #"{event: "pusher:error", data: {code: 4009}}"#, #"{event: "pusher:subscription_error", channel: a}"#,
    ])
    func aChannelThatAnotherServerRefusedCanBeAskedForAgain(refusal: String) throws {
        let play = try against([
            "who: x, " + DefectTests.greeting, "at: 1s, every: 2s, times: 2, who: app, do: subscribe, channel: a",
            "at: 2s, who: x, do: send, data: " + refusal,
        ])
        #expect(play.events("sent", where: ["type": "subscribe"]).map(\.time) == [1, 3])
    }

    @Test func aSocketJoinsOnlySoManyChannels() throws {
        let play = try play(hub: "max_channels: 2", "every: 1s, times: 3, who: app, do: subscribe, channel: a$n")
        #expect(play.events("subscription_succeeded").count == 2 && play.events("error").count == 1)
    }
}
