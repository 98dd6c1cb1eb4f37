import TestSupport
import Testing

struct LifeCycleTests {
    static let server = "net: {role: license_server, options: {api_keys: app-key, expires_in: 20s}}, "

    @Test func peersComeAndGoWithStartAndStop() throws {
        let play = try play(
            line(2),
            [
                "who: p.0, do: start", "at: 1s, who: p.1, do: start, for: 2s",
                "at: 2s, every: 2s, times: 2, who: p.1, do: get_status",
            ],
            expect: ["{at: 2s, check: connected == 2}", "connected == 0"])
        for event in ["did_connect", "did_disconnect"] {
            #expect(play.events(event).map { "\($0.node) \($0["user"])" }.sorted() == ["p.0 u1", "p.1 u0"])
        }
        #expect(play.events("did_stop").map(\.time) == [3] && play.outcome.end.sinceStart.seconds == 60)
        #expect(play.replies("p.1")[0].contains(#""is_started":true,"current_user_id":"u1","connected_peers":["u0"]"#))
        #expect(play.replies("p.1")[1].contains(#""is_started":false,"current_user_id":null,"connected_peers":null"#))
    }

    @Test func stopWithNoPhoneStillEndsTheRun() throws {
        #expect(try play(line(1), [start, "at: 5s, do: stop"]).outcome.end.sinceStart.seconds == 5)
    }

    @Test func anIdIsMadeUpOnceAndKeptUntilTheSessionIsDestroyed() throws {
        let uuid = "123e4567-e89b-42d3-a456-426614174000"
        let play = try play(
            "p: {role: phone}",
            [
                "do: start", "at: 1s, do: restart", "at: 2s, do: stop", "at: 3s, do: start, user_id: \(uuid)",
                "at: 4s, do: destroy_session",
                "at: 5s, do: start, user_id: \(uuid.uppercased()), profile: long_reach",
            ].map { "who: p, " + $0 })
        let users = play.events("did_start").map { $0["user"] }
        #expect(
            users == [users[0], users[0], uuid] && users[0].wholeMatch(of: /.{8}-.{4}-4.{3}-[89ab].{3}-.{12}/) != nil)
        #expect(
            play.refusals("p") == ["to_start inconsistentUserId"]
                && play.events("did_start")[2]["profile"] == "long_reach")
    }

    @Test func whatComesOutOfTurnIsRefused() throws {
        let play = try play(
            line(1),
            [
                "do: stop", "do: send, data: x", "do: start", "do: start", "do: send", "do: send, size: 2049B",
                "do: send, mode: p2p, data: x",
                "do: send, mode: broadcast, user: u0, data: x", "do: send, user: a name that is too long, data: x",
                "do: send, mode: p2p, user: u9, data: x",
            ].map { "who: p, " + $0 }, expect: ["published == 1", "published.failed == 1"])
        #expect(
            play.codes("p.0") == [
                "serviceNotStarted", "notStarted", "alreadyStarted", "dataValueIsEmpty", "dataLengthExceeded",
                "invalidReceiver", "invalidReceiver", "invalidUserId", "peerIsNotConnected",
            ])
        #expect(
            play.refusals("p.0") == [
                "to_start alreadyStarted", "to_stop serviceNotStarted", "sending_message peerIsNotConnected",
            ])
    }

    @Test(arguments: [
        ("bluetooth: not_granted", "BLEUsageNotGranted"), ("bluetooth: restricted", "BLEUsageRestricted"),
        ("bluetooth: unsupported", "BLEUnsupported"), ("bluetooth: unknown", "BLEUnknownError"),
        ("bluetooth: simulator", "simulatorIsNotSupported"),
        ("api_key: ''", "invalidApiKey"), ("bundle_id: ''", "missingBundleID"),
        ("licensed: false", "internetConnectionRequired"),
    ])
    func someCanNeverStart(option: String, code: String) throws {
        #expect(try play(line(1, option), [start]).refusals("p.0") == ["to_start " + code])
    }

    @Test func aPhoneKnowsThatBluetoothIsOffEvenAfterARestart() throws {
        let play = try play(
            line(1), [start, "at: 1s, who: p, do: offline, for: 5s", "at: 2s, who: p, do: restart", "at: 7s, " + start])
        #expect(play.refusals("p.0") == ["to_start BLEPoweredOff"] && play.times("p.0", "started") == [0, 7])
    }

    @Test func theLicenceNeedsTheInternetOnceAndAgainWhenItExpires() throws {
        let play = try play(
            Self.server + "p: {role: phone, link: {latency: 50ms}, options: {licensed: false}}",
            [
                start, "who: p, do: stop", "who: p, do: destroy_session", start,
                "at: 1s, who: net, do: crash, for: 39s", "at: 5s, who: p, do: restart",
                "at: 30s, who: p, do: restart", "at: 45s, " + start,
            ], expect: ["calls == 3"])
        #expect(play.times("p", "started") == [0.2, 5, 45.2])
        #expect(
            play.refusals("p") == [
                "to_start startInProgress", "to_start expiredLicense", "to_stop startInProgress",
                "to_destroy_session startInProgress",
            ])
    }

    @Test(arguments: [
        ("api_keys: other", "invalidApiKey"), ("status: 500", "licenseError"), ("status: 200", "sessionError"),
        ("expires_in: 0s", "expiredLicense"),
    ])
    func theServerMayRefuse(option: String, code: String) throws {
        let play = try play("net: {role: license_server, options: {\(option)}}, " + line(1, "licensed: false"), [start])
        #expect(play.refusals("p.0") == ["to_start " + code])
    }

    @Test(arguments: ["", server]) func aClockThatIsSetBackIsNoticed(server: String) throws {
        let play = try play(
            server + line(1), [start, "at: 1s, who: p, do: skew, by: -2h", "at: 2s, who: p, do: restart"])
        #expect(play.refusals("p.0") == ["to_start inconsistentDeviceTime"])
    }

    @Test func onlyPhonesOfOneApplicationLink() throws {
        _ = try play(line(4, "api_key: k$(index % 2)", spacing: 1), [start], expect: ["contacts == 6", "links == 2"])
    }

    @Test func twinsAreToldOfAndBreakNoRule() throws {
        let play = try play("p: {role: phone, count: 2, place: [0, 0], options: {user_id: twin}}", [start, broadcast])
        #expect(play.codes("p.0") == ["duplicateUserId"])
    }

    @Test func aPhoneThatIsBackFromAnOutageIsNotStartedTwice() throws {
        let play = try play(
            line(2), [start, "who: p, do: churn, stay: 5s, away: 1s, leave: offline"], expect: ["links > 3"])
        #expect(play.events("error").isEmpty)
    }

    @Test func aSessionThatIsDestroyedUnheardBreaksNoRule() throws {
        _ = try play(
            line(2),
            [
                start, broadcast, "at: 11s, who: p.1, do: destroy_session",
                "when: {event: did_stop, nth: 1}, who: p.1, do: restart",
                "at: 12s, who: p.1, do: start, user_id: other",
            ], expect: ["{who: p.1, event: message, count: 2}"])
    }

    @Test func onlyAVerbosePhoneLogs() throws {
        let counts = try ["false", "true"].map {
            try play(line(2, "verbose_logging: " + $0), [start, broadcast]).events("log").count
        }
        #expect(counts == [0, 1])
    }
}
