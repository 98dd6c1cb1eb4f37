import SquallCore
import SquallKit
import SquallScenario
import TestSupport
import Testing

/// Every option of every role changes some run, and is warned of or refused where it cannot be honoured.
struct OptionTests {
    private static let cases: [OptionCase] =
        OptionCase.eventflit + OptionCase.dataBridges + OptionCase.migratoryData + OptionCase.convertigo
        + OptionCase.bridgefy

    @Test(arguments: cases) func hasItsEffect(_ item: OptionCase) throws {
        let scenario = try item.scenario(withOption: true)
        let own = scenario.diagnostics.filter { $0.message.hasPrefix("'\(item.path[item.path.count - 1])' ") }
        guard item.effect != .refused else {
            #expect(
                scenario.plan == nil && own.contains { $0.severity == .error }, "\(scenario.diagnostics.map(\.message))"
            )
            return
        }
        #expect(own.isEmpty == (item.effect == .changes), "\(own.map(\.message))")
        guard item.effect != .warned else { return }
        let digests = try [scenario, item.scenario(withOption: false)].map {
            try #require($0.plan, "\($0.diagnostics.map(\.message))").outcome.digest
        }
        #expect((digests[0] != digests[1]) == (item.effect == .changes))
    }

    @Test func everyOptionHasItsCases() throws {
        var effects: [String: [OptionCase.Effect]] = [:]
        for item in Self.cases {
            let topology = try #require(try item.scenario(withOption: false).plan, "\(item.option)").topology
            let group = topology.groups[try #require(topology.directory.entries.firstIndex { $0.name == item.path[0] })]
            let names = Self.names(along: item.path.dropFirst(), in: .record(group.role.options))
            effects[([group.protocol.name, group.role.name] + names).joined(separator: "."), default: []].append(
                item.effect)
        }
        for description in Squall.protocols {
            for role in description.roles {
                for (name, field) in Self.fields(in: .record(role.options), under: "\(description.name).\(role.name)") {
                    let (shown, constraints) = (effects[name] ?? [], field.constraints)
                    let main: OptionCase.Effect = constraints.idleness == nil ? .changes : .idle
                    #expect(shown.contains(main), "\(name) needs a case of the kind '\(main)'")
                    let isJudged = !constraints.conditions.isEmpty || !constraints.checks.isEmpty
                    #expect(
                        !isJudged || shown.contains { $0 != .changes }, "no case shows where \(name) does not apply")
                    #expect(constraints.refusals.isEmpty || shown.contains(.refused), "no case shows \(name) refused")
                }
            }
        }
    }

    /// At every depth.
    private static func fields(in kind: Field.Kind, under prefix: String) -> [(name: String, field: Field)] {
        switch kind {
        case .named(let inner), .list(let inner): fields(in: inner, under: prefix)
        case .record(let own):
            own.flatMap { [("\(prefix).\($0.name)", $0)] + fields(in: $0.kind, under: "\(prefix).\($0.name)") }
        default: []
        }
    }

    /// Without the names that are the author's own.
    private static func names(along path: ArraySlice<String>, in kind: Field.Kind) -> [String] {
        switch kind {
        case .list(let inner): names(along: path, in: inner)
        case .named(let inner): names(along: path.dropFirst(), in: inner)
        case .record(let fields):
            fields.filter { $0.name == path.first }.flatMap { [$0.name] + names(along: path.dropFirst(), in: $0.kind) }
        default: []
        }
    }
}
