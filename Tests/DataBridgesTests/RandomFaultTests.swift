import SquallCore
import TestSupport
import Testing

struct RandomFaultTests {
    static let faults = [
        "offline, for: 3s", "offline, for: 50s", "offline, noticed: true, for: 1s", "partition, one_way: true, for: 8s",
        "reset", "crash, for: 1s",
        "restart", "freeze, for: 2s", "freeze, for: 20s", "degrade, bandwidth: 20kbit, for: 9s",
        "degrade, base: 3g, loss: 20%, for: 9s",
        "churn, stay: 2s, away: 1s, leave: crash, for: 5s", "skew, by: -2m",
    ]

    @Test(arguments: 0..<25 as Range<UInt64>) func correctNodesBreakNoRuleAndListeningChangesNothing(seed: UInt64)
        throws
    {
        var random = RandomStream(seed: seed)
        func pick(_ choices: [String]) -> String { choices[random.integer(below: choices.count)] }
        func node(_ role: String, _ options: String) -> String {
            let cpu = pick(["", "", ", cpu: {cores: 3, per_message: 20ms, per_send: 3ms}"])
            return "{role: \(role), link: \(pick(["ideal", "wifi", "lte"])), options: {\(options)}\(cpu)}"
        }
        let function = "{f: {parts: [a], gap: 300ms, tracker: true}}"
        let nodes = [
            "hub: " + node("router", "callee_queue: 3, cf_queue: 1, ping_interval: 4s, ping_timeout: 3s"),
            "api: " + node("backend", "rpc: {'pvt:m': \(function)}"),
            "a: " + node("client", "cf: \(function)"),
            "b: " + node("client", "engine_io: 4, min_reconnection_delay: 100ms"),
        ]
        let steps =
            [
                "who: [a, b], do: connect", "who: [a, b, api], do: subscribe, channel: 'prs:a'",
                "who: [a, b], do: subscribe, channel: open",
                "rate: 2/s, who: [api, a], do: publish, channel: 'prs:a', event: e, size: 2KiB",
                "rate: 2/s, who: [a, b], do: call, server: 'pvt:m', function: f, ttl: 500ms",
                "rate: 1/s, who: api, do: call, to: a, function: f",
                "rate: 1/s, for: 300ms, who: b, do: unsubscribe, channel: 'prs:a'",
                "rate: 4/m, for: 100ms, who: api, do: unregister, server: 'pvt:m'",
                "rate: 2/m, for: 1s, who: a, do: disconnect", "rate: 2/m, who: [api, a], do: resetqueue",
                "rate: 1/m, who: hub, do: reconnect_sessions",
            ]
            + (0..<6).map { _ in
                "at: \(random.integer(below: 30_000))ms, who: \(pick(["hub", "api", "a", "b"])), do: \(pick(Self.faults))"
            }
        let text =
            scenario(nodes.joined(separator: ", "), for: "45s", steps, expect: ["duplicated == 0"])
            + "\nseed: \(seed)"
        let traced = try Play(text)
        #expect(traced.failures == [])
        #expect(try outcome(of: text).digest == traced.outcome.digest)
    }
}
