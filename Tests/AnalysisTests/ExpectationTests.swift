import SquallCore
import TestSupport
import Testing

/// Each form of expectation, holding and failing, on a run whose every figure can be worked out by hand.
struct ExpectationTests {
    /// Publishes at 10 s to 19 s take 100 ms. `app.1` is reset at 14.5 s and gives up, so it misses the last five.
    static let scenario = """
        duration: 30s
        nodes:
          hub: {role: server}
          api: {role: backend}
          app: {role: client, count: 2, link: {latency: 100ms}, options: {auto_reconnect: false}}
        timeline:
          - {at: 0s, who: app, do: connect}
          - {at: 0s, who: app, do: subscribe, channel: presence-a}
          - {at: 10s, every: 1s, times: 10, who: api, do: publish, channel: presence-a, event: e$(n % 2), data: {n: $n, list: [x]}}
          - {at: 14500ms, who: app.1, do: reset}
        expect:

        """

    @Test(arguments: [
        ("delivered == 15", true, "delivered = 15"), ("missed == 0", false, "missed = 5"),
        ("delivery_ratio >= 99%", false, "delivery_ratio = 75%"),
        ("delivery_ratio == 0.75", true, "delivery_ratio = 75%"),
        ("published.acked == published", true, "published.acked = 10, published = 10"),
        ("calls.ok == 12", true, "calls.ok = 12"),
        ("latency.mean == 100ms", true, "latency.mean = 100ms"), ("recovery.max < 1h", false, "recovery.max = never"),
        ("delivered.peak <= 1/s", false, "delivered.peak = 2"), ("missed.peak == 1", true, "missed.peak = 1"),
        ("{who: app.0, check: missed == 0}", true, "missed = 0"),
        ("{who: hub, check: latency.p99 < 1s}", false, "latency.p99 has no samples"),
        ("{at: 12s, check: published == 3}", true, "published = 3"),
        ("{at: 12s, check: missed == 0}", false, "missed = 2 (2 published within the last second may be in flight)"),
        ("{between: [10s, 12001ms], check: delivered == 6}", true, "delivered = 6"),
        ("{between: [10s, 15s], check: missed == 0}", true, "missed = 0"),
        ("{between: [0s, 14s], check: recovery.max < 1s}", false, "recovery.max has no samples"),
        ("{between: [1s, 14500ms], check: connected == 2}", true, "connected = 2"),
        ("{between: [1s, 20s], check: connected == 2}", false, "connected = 1 at 14.5s"),
        ("{between: [100ms, 1m], check: connected > 0}", false, "connected = 0 at 100ms"),
        ("{who: hub, at: 14550ms, check: connected == 2}", true, "connected = 2"),
        ("{who: app.0, check: members == 1}", true, "members = 1"),
        ("{between: [5s, 30s], check: rosters.wrong == 0}", false, "rosters.wrong = 1 at 14.6s"),
        ("{event: message}", true, "held for 2 of 2"),
        ("{who: app, event: message, count: 10}", false, "held for 1 of 2; app.1 saw 5"),
        ("{who: app, event: message, count: 10, share: '>= 50%'}", true, "held for 1 of 2 (50%); app.1 saw 5"),
        ("{who: app.0, event: message, between: [10100ms, 12100ms], count: 3}", false, "app.0 saw 2"),
        ("{who: app.0, event: message, where: {data.n: 2.0}, count: 1}", true, "held for 1 of 1"),
        ("{who: app.0, event: message, at: 12100ms, count: 3}", true, "held for 1 of 1"),
        (
            "{who: app.0, event: message, where: {data.n: '>= 4', name: [e1, other], data.list.0: x}, count: 0}", false,
            "app.0 saw 3"
        ),
        ("{who: app.0, event: message, where: {name: '!= e1', data.none: '!= 1'}, count: 0}", false, "app.0 saw 5"),
        ("{who: app.1, event: message, field: data.n, sequence: [0, 1, 2, 3, 4]}", true, "held for 1 of 1"),
        (
            "{who: app.1, event: message, field: data.n, sequence: [0, 1, 2, 3, 4, 5]}", false,
            "app.1 saw only the first 5 of 6"
        ),
        (
            "{who: app.1, event: state, field: to, sequence: [Connecting, connected]}", false,
            "app.1 saw 'disconnected' at 14.5s as number 3, where nothing more was due"
        ),
        (
            "{who: app.1, event: message, field: name, sequence: [e0, e0]}", false,
            "app.1 saw 'e1' at 11.1s as number 2, where 'e0' was due"
        ),
    ])
    func judges(expectation: String, passes: Bool, seen: String) throws {
        let verdicts = try Play(Self.scenario + "  - " + expectation).outcome.verdicts
        #expect(verdicts.map(\.passed) == [passes])
        #expect(verdicts.map(\.seen) == [seen])
    }

    @Test func aCheckThatCoveredNothingGetsAWarning() throws {
        let outcome = try Play(
            Self.scenario + "  - {between: [0s, 5s], check: missed == 0}\n  - {who: app.0, check: missed == 0}"
        ).outcome
        #expect(
            outcome.passed && outcome.warnings.map(\.message) == ["this check covered nothing: no message was owed"])
    }

    @Test func expectationsDoNotChangeTheRun() throws {
        #expect(
            try Play(Self.scenario).outcome.digest
                == Play(Self.scenario + "  - {event: sent}\n  - {at: 3s, check: missed == 0}").outcome.digest)
    }
}
