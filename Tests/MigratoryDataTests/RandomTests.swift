import SquallCore
import TestSupport
import Testing

struct RandomTests {
    static let faults = [
        "crash, for: 200ms", "crash, for: 8s", "freeze, for: 4s", "freeze, for: 35s", "offline, for: 5s", "reset",
        "partition, from: hub, for: 9s",
        "partition, from: 1 of hub, one_way: true, for: 12s", "degrade, bandwidth: 50kbit, for: 9s",
        "degrade, loss: 20%, for: 5s", "skew, by: 1h",
    ]

    /// These go far beyond one fault at a time, so messages may be lost. That must be owned up to, and service return.
    @Test(arguments: 0..<20 as Range<UInt64>) func anyFaultsBreakNoRuleAndListeningChangesNothing(seed: UInt64) throws {
        var random = RandomStream(seed: seed)
        func pick(_ choices: [String]) -> String { choices[random.integer(below: choices.count)] }
        let nodes = """
            hub: {role: server, count: \(pick(["2", "3", "3", "5"])), link: \(pick(["ideal", "lan", "wifi"])), options: {subject_groups: 2,
              delivery: \(pick(["standard", "guaranteed", "guaranteed"])), max_cached_messages_per_subject: \(pick(["2", "1000"]))}},
              app: {role: client, count: 3, link: lte, options: {transport: \(pick(["http", "websocket"])), encryption: \(pick(["true", "false"])), reconnect_max_delay: 5s}}
            """
        let steps =
            [
                "who: app, do: connect", "who: app, do: subscribe, subject: [/0, /1, /2]",
                "rate: 2/s, until: 25s, who: app, do: publish, subject: /$(n % 3), size: 99B",
                "rate: 6/m, until: 25s, who: app, do: pause, for: 10ms",
                "at: 99s, who: app, do: publish, subject: /0, size: 9B",
            ]
            + (0..<5).map { _ in
                "at: \(random.integer(below: 20_000))ms, who: \(pick(["1 of hub", "1 of hub", "2 of hub", "1 of app"])), do: \(pick(Self.faults))"
            }
        let text =
            scenario(nodes, for: "102s", steps, expect: ["{between: [99s, 102s], check: delivered == 9}"])
            + "\nseed: \(seed)"
        let traced = try Play(text)
        #expect(traced.failures == [])
        #expect(try outcome(of: text).digest == traced.outcome.digest)
    }

    /// Frames of every type with random bodies, which are often well-formed since the bytes are small.
    @Test(arguments: [true, false]) func randomFramesBreakOnlyTheirSendersRules(fromClient: Bool) throws {
        var random = RandomStream(seed: 5)
        let steps = (0..<120).flatMap { round in
            let body =
                [UInt8(round % 13)]
                + (0..<random.integer(below: 16)).map { _ in [0, 0, 0, 1, 1, 2, 0x2f, 0xff][random.integer(below: 8)] }
            let opening =
                fromClient
                ? ["do: open, path: /socket", "do: send, message: {type: hello}"]
                : [
                    "do: accept, within: 1m", "do: expect, message: {type: hello}",
                    "do: send, message: {type: welcome}",
                ]
            return
                (opening + [
                    "do: send, frame: binary, hex: '\(([UInt8(body.count)] + body).hex)'", "do: wait, time: 50ms",
                    "do: hang_up",
                ]).map { "who: x, " + $0 }
        }
        let nodes =
            fromClient
            ? hub() + "x: {role: peer}"
            : "x: {role: peer}, " + client("app", "servers: x, quick_reconnect_initial_delay: 10ms")
        let app = fromClient ? [] : ["who: app, do: connect", "who: app, do: subscribe, subject: /a"]
        let outcome = try outcome(of: scenario(nodes, for: "40s", app + steps))
        #expect(outcome.broken.contains("migratorydata.frame.syntax") && !outcome.broken.contains("script.finished"))
        #expect(outcome.rules.flatMap(\.examples).allSatisfy { $0.party.isScripted })
    }
}
