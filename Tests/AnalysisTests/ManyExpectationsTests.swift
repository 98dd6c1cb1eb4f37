import SquallCore
import SquallModel
import TestSupport
import Testing

/// Many expectations share indexes and figures, which a single one does without.
struct ManyExpectationsTests {
    private let scenario = """
        protocol: eventflit
        duration: 12s
        nodes:
          hub: {role: server, cpu: {per_send: 1ms}}
          api: {role: backend}
          app: {role: client, count: 4, link: lan}
        timeline:
          - {who: app, do: connect}
          - {who: app, do: subscribe, channel: presence-$(index % 2)}
          - {at: 1s, every: 1s, who: api, do: publish, channel: presence-$(n % 2), event: e$(n % 3), data: {id: $n}}
          - {at: 2.5s, over: 6s, for: 1s, who: app, do: crash}
          - {at: 5.5s, for: 3s, who: app.0, do: offline}

        """

    @Test func eachFaresAsItDoesAlone() throws {
        let claims = [
            "check: missed == 0", "check: delivered > 2", "check: connected >= 1", "check: connected == 4",
            "check: unrecovered == 0", "check: members >= 2", "check: recovery.max < 2s", "check: delivery_ratio > 80%",
            "event: message, where: {name: e1}", "event: message, where: {data.id: 4}, count: 1",
            "event: message, where: {data.other: 4}, count: 0", "event: state, where: {to: [connected, connecting]}",
        ]
        var random = RandomStream(seed: 1)
        let expectations = (0..<72).map { number in
            let who = ["", "who: app.0, ", "who: app.1-2, ", "who: [app.0, app.3], "][random.integer(below: 4)]
            let time = 1 + random.integer(below: 8)
            let period = ["", "at: \(time)s, ", "between: [\(time)s, \(time + 3)s], "][random.integer(below: 3)]
            return "{\(who)\(period)\(claims[number % claims.count])}"
        }
        func results(of expectations: [String]) throws -> (verdicts: [String], warnings: [String]) {
            let outcome = try outcome(of: scenario + "expect: [\(expectations.joined(separator: ", "))]")
            let warnings = outcome.warnings.map(\.message).filter { $0.contains("check") }
            return (outcome.verdicts.map { "\($0.passed) \($0.expected): \($0.seen)" }, warnings)
        }
        let (together, alone) = (try results(of: expectations), try expectations.map { try results(of: [$0]) })
        #expect(together.verdicts == alone.flatMap(\.verdicts))
        #expect(together.warnings.sorted() == alone.flatMap(\.warnings).sorted())
        #expect(Set(together.verdicts.map { $0.prefix(4) }) == ["true", "fals"])
    }
}
