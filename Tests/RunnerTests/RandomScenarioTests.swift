import Foundation
import SquallCore
import TestSupport
import Testing

struct RandomScenarioTests {
    /// `make soak` tries thousands more.
    @Test(arguments: RandomScenario.protocols, 0..<12 as Range<UInt64>)
    func noRuleBreaksAndNoRecorderChangesTheRun(_ name: String, seed: UInt64) throws {
        let scratch = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
        defer { try? FileManager.default.removeItem(at: scratch) }
        #expect(try RandomScenario.problems(name, seed: seed, scratch: scratch.path) == [])
    }

    @Test(arguments: RandomScenario.capturedProtocols, 0..<8 as Range<UInt64>)
    func checkFindsNothingInTheCapture(_ name: String, seed: UInt64) throws {
        let scratch = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
        defer { try? FileManager.default.removeItem(at: scratch) }
        let (broken, differences) = try RandomScenario.forCapture(name, seed: seed).compareWithCapture(
            scratch: scratch.path)
        #expect(broken + differences == [])
    }

    /// In each, the capture is made at one end, and loss hides for seconds what the other end has sent.
    @Test(arguments: [("eventflit", 1849), ("databridges", 986), ("databridges", 4082)] as [(String, UInt64)])
    func checkBlamesNobodyForLossOnTheWay(_ name: String, seed: UInt64) throws {
        try checkFindsNothingInTheCapture(name, seed: seed)
    }

    static let faults = [
        "offline, for: 3s", "offline, noticed: true, for: 1s", "partition, one_way: true, for: 2s", "reset",
        "crash, for: 1s", "restart",
        "freeze, for: 2s", "degrade, bandwidth: 20kbit, for: 2s", "degrade, base: 3g, for: 4s",
        "churn, stay: 2s, away: 1s, leave: crash, for: 5s",
    ]

    @Test(arguments: 0..<25 as Range<UInt64>) func listeningChangesNothingAndNoFaultRepeatsAMessageOrBreaksARule(
        seed: UInt64
    ) throws {
        var random = RandomStream(seed: seed)
        func pick(_ choices: [String]) -> String { choices[random.integer(below: choices.count)] }
        func node(_ role: String) -> String {
            let cpu = pick([
                "", ", cpu: {cores: 3, per_message: 20ms, per_send: 3ms}", ", cpu: {per_accept: 5ms, per_send: 1ms}",
            ])
            return "{role: \(role), link: \(pick(["ideal", "wifi", "lte"]))\(cpu)}"
        }
        let nodes = "{hub: \(node("server")), api: \(node("backend")), a: \(node("client")), b: \(node("client"))}"
        let faults = (0..<6).map { _ in
            "  - {at: \(random.integer(below: 15_000))ms, who: \(pick(["hub", "api", "a", "b"])), do: \(pick(Self.faults))}\n"
        }
        let text = """
            seed: \(seed)
            duration: 20s
            nodes: \(nodes)
            expect: [duplicated == 0, reordered == 0]
            timeline:
              - {who: [a, b], do: connect}
              - {who: [a, b], do: subscribe, channel: presence-a}
              - {rate: 5/s, who: api, do: publish, channel: presence-a, event: e, size: 2KiB}
              - {rate: 5/s, who: [api, a], do: publish, channel: presence-a, event: client-e, size: 20B}
              - {rate: 1/s, for: 300ms, who: b, do: unsubscribe, channel: presence-a}
              - {rate: 5/s, who: [api, b], do: publish, channel: not a name, event: e, size: 20B}
            \(faults.joined())
            """
        let traced = try Play(text)
        #expect(traced.failures == [])
        #expect(try outcome(of: "protocol: eventflit\n" + text).digest == traced.outcome.digest)
    }
}
