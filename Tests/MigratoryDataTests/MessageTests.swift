import TestSupport
import Testing

struct MessageTests {
    let pair = client("feed") + client("app")

    @Test(arguments: ["websocket", "http"]) func allFourTypesOfMessage(transport: String) throws {
        let play = try play(
            hub(3) + client("feed") + client("app", "transport: \(transport)")
                + client("late", "transport: \(transport)"), for: "9s",
            [
                "who: [feed, app, late], do: connect",
                "at: 1s, every: 1s, times: 7, who: feed, do: publish, subject: /a, data: $n",
                "at: 2500ms, who: app, do: subscribe, subject: /a", "at: 3500ms, who: app, do: pause, for: 2s",
                "at: 5500ms, who: late, do: subscribe, subject: /a, history: 2",
            ])
        #expect(
            play.messages("app") == ["SNAPSHOT 1", "UPDATE 2", "RECOVERED 3", "RECOVERED 4", "UPDATE 5", "UPDATE 6"])
        #expect(play.messages("late") == ["HISTORICAL 3", "HISTORICAL 4", "UPDATE 5", "UPDATE 6"])
        #expect(play.events("message", of: "app").map { $0["epoch"] + "." + $0["seq"] } == (1...6).map { "1.\($0)" })
        #expect(play.statuses("app", "DATA") == ["DATA_SYNC /a"] && play.statuses("late", "DATA") == [])
    }

    @Test func aStandardMessageTakesNoNumberAndIsNotRecovered() throws {
        let play = try play(
            hub() + pair,
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 2s, who: app, do: pause, for: 2s",
            ]
                + ["1s, data: a, qos: standard", "3s, data: b, qos: standard", "3s, data: c, retained: false"].map {
                    "who: feed, do: publish, subject: /a, at: " + $0
                })
        #expect(
            play.events("message").map { [$0["data"], $0["qos"], $0["seq"], $0["retained"]] } == [
                ["a", "standard", "", "true"], ["c", "guaranteed", "0", "false"],
            ])
    }

    @Test(arguments: [
        ("max_cached_messages_per_subject: 3", 3), ("cache_expire_time: 3500ms", 2),
        ("max_cached_messages_per_subject: 0", 0),
    ])
    func theCacheIsBoundedByCountAndTime(option: String, kept: Int) throws {
        let play = try play(
            hub(1, option) + pair,
            [
                "who: [feed, app], do: connect",
                "at: 1s, every: 1s, times: 5, who: feed, do: publish, subject: /a, data: $n",
                "at: 7s, who: app, do: subscribe, subject: /a, history: 9",
            ])
        #expect(play.messages("app") == (kept == 0 ? ["SNAPSHOT 4"] : (5 - kept..<5).map { "HISTORICAL \($0)" }))
    }

    @Test(arguments: ["websocket", "http"]) func aHistoryLargerThanTheSendBufferIsPaced(transport: String) throws {
        _ = try play(
            hub(1, "send_buffer: 64KiB") + client("feed") + client("app", "transport: \(transport)"),
            [
                "who: [feed, app], do: connect",
                "at: 1s, every: 20ms, times: 60, who: feed, do: publish, subject: /a, size: 30KiB",
                "at: 2s, who: app, do: subscribe, subject: /a, history: 99",
            ],
            expect: ["delivered == 60", "overflows == 0", "reordered == 0"])
    }

    @Test func onlyStandardMessagesAreEverDroppedForASlowClient() throws {
        let play = try play(
            hub(1, "send_buffer: 10KiB, on_overflow: drop") + pair,
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 1s, who: app, do: freeze, for: 5s",
                "at: 1s, every: 50ms, times: 30, who: feed, do: publish, subject: /a, size: 30KiB, qos: standard",
                "at: 4s, who: feed, do: publish, subject: /a, size: 30KiB",
            ], expect: ["overflows > 5", "missed == overflows", "connects == 2"])
        #expect(play.events("message", where: ["qos": "guaranteed"]).count == 1)
    }

    @Test func compressionIsUsedOnlyWhereItHelps() throws {
        let play = try play(
            hub() + pair, for: "3s",
            ["who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a"]
                + ["size: 60KiB", "data: hi"].map {
                    "at: 1s, who: feed, do: publish, subject: /a, compressed: true, " + $0
                },
            expect: ["delivered == 2", "bytes < 5KiB"])
        #expect(play.events("message").map { "\($0["compressed"]) \($0["data"].count)" } == ["true 61440", "false 2"])
    }

    @Test func aRequestSubscribesItsSenderToTheReplySubject() throws {
        let play = try play(
            hub(3) + pair,
            [
                "who: [feed, app], do: connect", "who: feed, do: subscribe, subject: /time",
                "at: 1s, who: app, do: publish, subject: /time, data: now, reply_subject: /inbox/7",
                "when: {event: message}, who: feed, do: publish, subject: $event.reply_subject, data: noon",
                "at: 2s, who: app, do: get_subjects",
                "at: 3s, who: app, do: unsubscribe, subject: /inbox/7", "at: 3s, who: app, do: get_subjects",
            ])
        #expect(
            play.messages("app") == ["UPDATE noon"]
                && play.events("reply").map { $0["data"] } == [#"["/inbox/7"]"#, "[]"])
    }

    @Test func aPublishIsReportedByItsClosureIfItHasOne() throws {
        let play = try play(
            hub(1, "max_message_size: 10B") + pair,
            ["at: 1s, who: feed, do: connect"]
                + [
                    "0s, data: a, closure: early", "1s, data: b, closure: queued", "2s, data: c",
                    "3s, data: d, closure: ''", "4s, size: 11B, closure: big", "5s, size: 10B, closure: fits",
                ]
                .map { "who: feed, do: publish, subject: /a, at: " + $0 },
            expect: ["published == 6", "published.acked == 3", "published.failed == 2"])
        #expect(
            play.statuses("feed").filter { !$0.hasPrefix("SERVER") && !$0.hasPrefix("CONNECT") } == [
                "PUBLISH_FAILED early", "PUBLISH_OK queued", "PUBLISH_OK 3", "MESSAGE_SIZE_LIMIT_EXCEEDED big",
                "PUBLISH_OK fits",
            ])
    }

    @Test(arguments: [("guaranteed", "PUBLISH_OK 1"), ("standard", "PUBLISH_FAILED 1")])
    func aPublishWhoseAnswerIsLostIsSentAgainOnlyIfGuaranteed(qos: String, status: String) throws {
        let play = try play(
            hub(3) + pair,
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 1s, who: feed, do: publish, subject: /a, data: x, qos: \(qos)",
                "when: {who: hub, event: sent, where: {type: publish_ack}, nth: 1}, who: feed, do: reset",
            ])
        #expect(play.statuses("feed", "PUBLISH").last == status && play.messages("app") == ["UPDATE x"])
    }

    @Test func theSDKRefusesBadSubjectsAndEmptyMessages() throws {
        let play = try play(
            hub() + pair,
            [
                "do: connect", "do: subscribe, subject: [a/b, /a//b, /a/, /, /ok]", "do: publish, subject: a, data: x",
                "do: publish, subject: /a, data: x, reply_subject: b", "do: publish, subject: /a",
            ].map { "who: app, " + $0 },
            expect: ["published == 0"])
        #expect(
            play.codes("app") == Array(repeating: "invalid_subject", count: 6) + ["empty_message"]
                && play.statuses("app", "SUB") == ["SUBSCRIBE_ALLOW /ok"])
    }

    @Test func subscriptionsEndWithADisconnectAndComeBackAfterACrash() throws {
        let play = try play(
            hub(1, "max_subjects: 3") + pair,
            [
                "do: subscribe, subject: [/a, /b, /c, /d]", "do: connect", "at: 1s, do: unsubscribe, subject: [/b, /d]",
                "at: 2s, do: crash, for: 1s", "at: 4s, do: get_subjects",
                "at: 5s, do: disconnect, for: 1s", "at: 7s, do: get_subjects",
            ].map { "who: app, " + $0 })
        #expect(
            play.events("reply").map { $0["data"] } == [#"["/a","/c"]"#, "[]"]
                && play.statuses("app", "SUBSCRIBE_DENY") == ["SUBSCRIBE_DENY /d"])
    }

    @Test func aClientThatIsOfflineIsNotifiedOnceThroughItsExternalToken() throws {
        let play = try play(
            hub(3) + client("feed", "servers: hub.2")
                + client("app", "servers: hub.0, external_token: old, quick_reconnect_initial_delay: 1h"),
            [
                "who: [feed, app], do: connect", "who: app, do: subscribe, subject: [/a, /b]",
                "at: 500ms, who: app, do: set_external_token, external_token: fcm-1",
                "at: 500ms, who: app, do: unsubscribe, subject: /b",
                "at: 1s, every: 1s, times: 6, who: feed, do: publish, subject: /a, data: $n",
                "at: 3s, who: feed, do: publish, subject: /b, data: x", "at: 1500ms, who: app, do: pause, for: 2s",
                "at: 5500ms, who: hub.0, do: crash",
            ])
        #expect(
            play.events("offline_notification").map { $0["token"] + " " + $0["data"] } == [
                "fcm-1 1", "fcm-1 2", "fcm-1 5",
            ])
    }
}
