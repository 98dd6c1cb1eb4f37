import TestSupport
import Testing

struct ConnectionTests {
    /// The guide's formulas with its defaults: D = 5 s, three quick retries, T = 20 s, and at most 360 s.
    @Test(
        arguments: [
            ("constant_window_backoff", [0...5, 5...10, 10...15, 20...20, 20...20, 20...20, 20...20, 20...20]),
            (
                "truncated_exponential_backoff",
                [0...5, 5...10, 10...15, 20...40, 40...80, 100...160, 240...320, 360...360]
            ),
        ] as [(String, [ClosedRange<Double>])])
    func waitsFillTheGuidesBoundsAndStayInThem(policy: String, bounds: [ClosedRange<Double>]) throws {
        let play = try play(
            "hub: {role: server, options: {member_timeout: 1h}}, app: {role: client, count: 60, options: {reconnect_policy: \(policy)}}",
            for: policy.hasPrefix("c") ? "140s" : "1000s", ["who: app, do: connect", "at: 1s, who: hub, do: crash"])
        let waits = (0..<60).map { play.waits("app.\($0)") }
        for (retry, bound) in bounds.enumerated() {
            let (seen, slack) = (waits.map { $0[retry] }.sorted(), (bound.upperBound - bound.lowerBound) / 8 + 1e-6)
            #expect(
                (-1e-6...slack).contains(seen[0] - bound.lowerBound)
                    && (-1e-6...slack).contains(bound.upperBound - seen[59]))
        }
    }

    @Test func theScheduleFollowsItsSetters() throws {
        let play = try play(
            hub() + client("app"), for: "40s",
            [
                "do: set_quick_reconnect_max_retries, quick_reconnect_max_retries: 1",
                "do: set_quick_reconnect_initial_delay, quick_reconnect_initial_delay: 1ms",
                "do: set_reconnect_time_interval, reconnect_time_interval: 2s",
                "do: set_reconnect_max_delay, reconnect_max_delay: 1s",
                "do: notify_after_failed_connection_attempts, notify_after_failed_connection_attempts: 3",
                "do: connect",
                "at: 2500ms, do: set_reconnect_policy, reconnect_policy: CONSTANT_WINDOW_BACKOFF",
            ].map { "who: app, " + $0 } + ["at: 1s, who: hub, do: crash, for: 5s"])
        #expect(play.waits("app").map { $0.rounded() } == [0, 1, 1, 2, 2])
        #expect(play.statuses("app", "SERVER") == ["UP", "DOWN", "UP"].map { "SERVER_\($0) 10.0.0.1" })
        #expect(
            play.events("status", where: ["code": "SERVER_DOWN"]).map(\.time) == [play.times("app", "reconnecting")[3]])
    }

    /// Each bound is over three standard deviations from the mean.
    @Test func weightsSplitClientsInProportionAtFirstAndInAFailover() throws {
        let share = { (time: String, member: Int, mean: Int) in
            [">= \(mean - 50)", "<= \(mean + 50)"].map { "{at: \(time), who: hub.\(member), check: connected \($0)}" }
        }
        _ = try play(
            #"hub: {role: server, count: 4}, app: {role: client, count: 1050, options: {servers: ["100 hub.0", "50 hub.1", "25 hub.2", "0 hub.3"]}}"#,
            for: "7s", ["who: app, do: connect", "at: 1s, who: hub.0, do: crash"],
            expect: share("900ms", 0, 600) + share("900ms", 1, 300) + share("900ms", 2, 150) + share("7s", 1, 700)
                + share("7s", 2, 350)
                + ["{at: 7s, who: hub.3, check: connected == 0}", "{at: 7s, check: connected == 1050}"])
    }

    @Test func aWeightOfZeroIsForWhenNoOtherIsLeft() throws {
        let play = try play(
            hub(3) + client("app", #"servers: [hub.0, "0 hub.1"]"#),
            ["who: app, do: connect", "at: 1s, who: hub.0, do: crash"])
        #expect(play.statuses("app", "SERVER") == ["SERVER_UP 10.0.0.1", "SERVER_UP 10.0.0.2"])
    }

    @Test(arguments: [
        ("101 hub", "not a weight"), ("1.5 hub", "not a weight"), ("50 app", "is not a server"),
        ("50 hbu", "unknown node"),
    ])
    func aBadEntryAmongTheServersIsNamed(entry: String, complaint: String) throws {
        let messages = try load(scenario(hub() + client("app", "servers: ['\(entry)']"), [])).diagnostics.map(\.message)
        #expect(messages.count == 1 && messages[0].contains(complaint))
    }

    @Test(arguments: ["websocket", "http"]) func silenceIsNoticedIn30To40SecondsAndThenTheWaitIsTenSeconds(
        transport: String
    ) throws {
        let play = try play(
            hub() + "app: {role: client, count: 40, options: {transport: \(transport)}}", for: "2m",
            ["who: app, do: connect", "at: 50s, over: 5s, who: app, do: offline, for: 42s"])
        for index in 0..<40 {
            #expect((30...40).contains(play.times("app.\(index)", "reconnecting")[0] - 50 - Double(index) / 8))
            #expect(abs(play.waits("app.\(index)")[0] - 10) < 1e-6)
        }
    }

    @Test func aServerDropsASilentClientAndTurnsAwayOneTooMany() throws {
        let play = try play(
            hub(1, "max_connections: 1") + client("ghost") + client("app", "reconnect_max_delay: 5s"), for: "90s",
            ["who: ghost, do: connect", "at: 1s, who: ghost, do: offline", "at: 2s, who: app, do: connect"])
        #expect(play.statuses("app", "SERVER").count == 2 && (60...66).contains(play.times("app", "connected")[0]))
    }

    @Test func aMessageThatIsLargerThanTheSendBufferDoesNotMakeItsReaderSlow() throws {
        _ = try play(
            hub(1, "max_message_size: 1MiB, send_buffer: 1KiB") + client("app") + client("feed"), for: "5s",
            [
                "who: [app, feed], do: connect", "who: app, do: subscribe, subject: /a",
                "at: 1s, who: feed, do: publish, subject: /a, size: 400KiB",
            ],
            expect: ["delivered == 1", "connects == 2"])
    }

    @Test func aHeaderOfTheTransportsOwnIsLeftOut() throws {
        let play = try play(
            hub() + client("app", "transport: http, http_headers: {Content-Length: 5}"), for: "1s",
            ["who: app, do: connect"],
            expect: ["connected == 1"])
        #expect(play.codes("app") == ["reserved_header"])
    }

    @Test(arguments: ["websocket", "http"]) func encryptionCostsARoundTripAnd22BytesARecord(transport: String) throws {
        let plays = try ["false", "true"].map { encryption in
            try [10, 20].map { count in
                try play(
                    hub() + client("app", "transport: \(transport), encryption: \(encryption)"), for: "4s",
                    [
                        "who: app, do: subscribe, subject: /a", "who: app, do: connect",
                        "at: 1s, every: 100ms, times: \(count), who: app, do: publish, subject: /a, size: 300B",
                    ],
                    expect: ["delivered == \(count)"])
            }
        }
        #expect(
            abs(plays[1][0].times("app", "connected")[0] - plays[0][0].times("app", "connected")[0] - 0.0205) < 0.001)
        let growth = plays.map { ($0[1]["bytes"] ?? 0) - ($0[0]["bytes"] ?? 0) }
        // A publish, its answer and its update. Or two requests and their responses, where each request also names the port.
        let (records, portBytes): (Double, Double) = transport == "http" ? (4, 10) : (3, 0)
        let added: Double = 10 * (22 * records + portBytes)
        #expect(growth[1] - growth[0] == added)
    }

    @Test(arguments: [("websocket", 1, 0), ("http", 2, 3)]) func headersGoWithTheHandshakeOrWithEveryRequest(
        transport: String, first: Int, later: Int
    ) throws {
        let text = scenario(
            hub() + client("app", #"transport: \#(transport), http_headers: {X-Team: "red\r\nEvil: 1"}"#), for: "3s",
            [
                "who: app, do: connect", "at: 1s, who: app, do: set_http_header, header: x-team, value: blue",
                "at: 1s, who: app, do: subscribe, subject: /a",
                "at: 2s, who: app, do: unsubscribe, subject: /a",
            ])
        let wire = try #require(try load(text).plan).bytesSent
        #expect(
            wire.ranges(of: "X-Team: red  Evil: 1\r\n").count == first
                && wire.ranges(of: "x-team: blue\r\n").count == later)
    }

    @Test(
        arguments: [("error", []), ("info", ["info", "warn"]), ("trace", ["debug", "info", "trace", "warn"])]
            as [(String, [String])])
    func aLogLevelIncludesThoseBeforeIt(level: String, levels: [String]) throws {
        let play = try play(
            hub() + client("app"),
            [
                "who: app, do: set_log_level, log_level: \(level)", "who: app, do: connect",
                "at: 1s, who: app, do: reset",
            ])
        #expect(Set(play.events("log").map { $0["level"] }).sorted() == levels)
    }

    @Test func settersTakeEffectAtTheNextAttempt() throws {
        let play = try play(
            hub(3) + client("app", "servers: hub.0"),
            [
                "do: connect", "at: 1s, do: set_servers, servers: hub.2", "at: 1s, do: set_transport, transport: http",
                "at: 1s, do: set_encryption, encryption: true", "at: 2s, do: pause, for: 1s",
            ].map { "who: app, " + $0 })
        #expect(play.statuses("app", "SERVER") == ["SERVER_UP 10.0.0.1", "SERVER_UP 10.0.0.3:8080"])
        #expect(play.times("app", "connecting") == [0, 3])
    }
}
