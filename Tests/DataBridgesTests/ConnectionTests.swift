import TestSupport
import Testing

struct ConnectionTests {
    /// The waits after the router goes for good, in milliseconds.
    func waits(_ options: String, of node: String = "app.0") throws -> [Int] {
        let play = try play(
            "hub: {role: router}, app: {role: client, count: 2, options: {\(options)}}", for: "30m",
            ["who: app, do: connect", "at: 10s, who: hub, do: crash"])
        #expect(play.failures == [])
        let times = [10] + play.times(node, "reconnecting")
        return zip(times, times.dropFirst()).map { Int((($1 - $0) * 1000).rounded()) }
    }

    @Test func waitsGrowByTheFactorBetweenTheTwoDelays() throws {
        #expect(
            try waits("min_reconnection_delay: 400ms, max_reconnection_delay: 1s, max_reconnection_retries: 6") == [
                400, 520, 676, 879, 1000, 1000,
            ])
        #expect(
            try waits("min_reconnection_delay: 1s, reconnection_delay_grow_factor: 10").prefix(4) == [
                1000, 10_000, 100_000, 120_000,
            ])
        #expect(
            try waits("min_reconnection_delay: 2s, max_reconnection_delay: 1s, reconnection_delay_grow_factor: 0.5")
                == Array(repeating: 2000, count: 10))
        #expect(try waits("auto_reconnect: false") == [] && waits("max_reconnection_retries: 0") == [])
    }

    @Test func eachProcessDrawsItsFirstWaitOnce() throws {
        let (first, second) = (try waits(""), try waits("", of: "app.1"))
        #expect(first[0] != second[0] && (1000..<5000).contains(first[0]) && first.count == 10)
        #expect(abs(Double(first[9]) / Double(first[0]) - 10.6045) < 0.001)
    }

    @Test func onlyASessionThatLastsStartsTheScheduleAgain() throws {
        let play = try play(
            "hub: {role: router}, app: {role: client, options: {min_reconnection_delay: 1s, reconnection_delay_grow_factor: 2, min_uptime: 3s}}",
            [
                "who: app, do: connect", "at: 4s, every: 2s, times: 2, who: app, do: reset",
                "at: 12s, who: app, do: reset",
            ])
        #expect(
            play.failures == [] && play.times("app", "reconnecting") == [5, 8, 13]
                && play.times("app", "reconnected") == [11, 16])
    }

    @Test(arguments: [3, 4]) func aHeartbeatKeepsAnIdleSocketAndFindsADeadOne(revision: Int) throws {
        let play = try play(
            "hub: {role: router}, app: {role: client, options: {engine_io: \(revision)}}", for: "200s",
            ["who: app, do: connect", "at: 110s, who: app, do: offline"],
            expect: ["{who: hub, at: 144s, check: connected == 1}", "{who: hub, at: 146s, check: connected == 0}"])
        #expect(play.failures == [] && play.times("app", "connection_break") == [145])
        #expect(
            play.events("sent", of: revision == 3 ? "app" : "hub", where: ["type": "ping"]).map(\.time) == [
                25, 50, 75, 100, 125,
            ])
    }

    @Test func aFirstLoginIsTriedAgainOnlyByABackend() throws {
        let play = try play(
            "hub: {role: router}, api: {role: backend}, app: {role: client}",
            ["at: 1s, for: 3s, who: hub, do: crash", "at: 2s, who: api, do: restart", "at: 2s, who: app, do: connect"],
            expect: ["connected == 0", "{who: api, check: connected == 1}", "connect_attempts == 1"])
        #expect(play.failures == [] && play.times("app", "disconnected") == [2])
    }

    @Test func aLoginIsSeenEvenIfItsFirstSYNWasRefusedUnheard() throws {
        let play = try play(
            "hub: {role: router}, app: {role: client}",
            [
                "at: 1s, for: 500ms, who: hub, do: crash", "at: 1s, for: 500ms, who: hub, do: partition, one_way: true",
                "at: 1200ms, who: app, do: connect",
            ])
        #expect(play.failures == [] && play.times("app", "connected").map { ($0 * 10).rounded(.down) } == [27])
    }

    @Test func anAttemptEndsAtItsTimeoutAndMovesToTheNextRouter() throws {
        let play = try play(
            "hub: {role: router, count: 2}, app: {role: client, options: {connect_timeout: 3s, retry_first_login: true, min_reconnection_delay: 1s}}",
            ["who: hub.0, do: freeze", "who: app, do: connect"], expect: ["{who: hub.1, check: connected == 1}"])
        #expect(
            play.failures == [] && play.times("app", "connect_error") == [3] && play.times("app", "connected") == [4.5])
    }

    @Test func aBackendWithAWrongClockOrSecretIsRefused() throws {
        let play = try play(
            "hub: {role: router, options: {keys: {own: {secret: s}}}}, late: {role: backend}, liar: {role: backend, options: {key: own}}, api: {role: backend, options: {key: own, secret: s}}",
            for: "2s", ["at: 1s, who: late, do: skew, by: 6m", "at: 1s, who: late, do: restart"])
        #expect(
            play.failures == [] && play.codes("late") == ["HTTP_401"] && play.codes("liar").first == "HTTP_401"
                && play.codes("api") == [])
    }

    @Test func aRestartRepeatsWhatIsStanding() throws {
        let play = try play(
            "hub: {role: router}, api: {role: backend}, app: {role: client}",
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: 'pvt:a'",
                "who: app, do: bind_all, id: all, object: channel",
                "at: 1s, who: app, do: unbind_all, id: all", "at: 2s, who: app, do: restart",
                "at: 3s, who: api, do: publish, channel: 'pvt:a', event: e",
            ],
            expect: [
                "delivered == 1", "{who: app, event: callback, between: [1s, 9s], count: 0}",
                "{who: app, event: error, count: 0}",
            ])
        #expect(play.failures == [])
    }

    @Test func aRestartDoesNotBringBackWhatADisconnectDropped() throws {
        let play = try play(
            "hub: {role: router}, app: {role: client}",
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: old",
                "who: app, do: subscribe, channel: kept",
                "at: 1s, for: 1s, who: app, do: disconnect", "at: 3s, who: app, do: subscribe, channel: kept",
                "at: 4s, who: app, do: restart",
            ])
        #expect(
            play.codes("app") == []
                && play.events("subscribe_success").filter { $0.time >= 4 }.map { $0["channel"] } == ["kept"])
    }

    @Test func aLibraryThatGaveUpIsStillOwedItsMessages() throws {
        let play = try play(
            "hub: {role: router}, api: {role: backend}, app: {role: client, count: 2, options: {auto_reconnect: false}}",
            [
                "who: app, do: connect", "who: app, do: subscribe, channel: a",
                "at: 1s, every: 1s, times: 9, who: api, do: publish, channel: a, event: e, size: 9B",
                "at: 2500ms, who: app, do: reset", "at: 4500ms, who: app.0, do: disconnect",
                "at: 5500ms, who: app.1, do: connect",
            ])
        #expect(play.failures == [] && play["delivered"] == 4 && play["missed"] == 5)
    }

    @Test func aBackendComesBackFromChurnWithItsLatestFunction() throws {
        let registrations = ["good", "bad", "good"].map { "who: api, do: regfn, server: m, function: f, reply: \($0)" }
        let play = try play(
            "hub: {role: router}, api: {role: backend, options: {rpc: {m: {}}}}, app: {role: client}",
            registrations + [
                "who: app, do: connect", "until: 9s, who: api, do: churn, stay: 1s, away: 1s",
                "at: 10s, who: app, do: call, server: m, function: f",
            ])
        #expect(
            play.failures == [] && play.events("started").count > 1
                && play.events("reply").map { $0["data"] } == ["good"])
    }

    @Test func aBackendEndsOrRenewsASessionThroughTheRouter() throws {
        func order(_ function: String, at time: String) -> String {
            "when: {who: app, event: session, nth: \(time)}, after: 1s, who: api, do: call, server: 'sys:dbridges', function: \(function), data: {targetsessionid: '$event.id'}"
        }
        let play = try play(
            "hub: {role: router}, api: {role: backend}, app: {role: client}",
            [
                "who: app, do: connect", order("session.reconnect", at: "1"), order("session.disconnect", at: "2"),
                order("other", at: "3"),
            ])
        #expect(
            play.failures == [] && play.codes("app") == ["RECONNECT_REQUEST", "DISCONNECT_REQUEST"]
                && play.codes("api") == ["ERR_UNKNOWN_FUNCTION"])
    }
}
