import SquallCore

/// One way in which a run went wrong.
package struct Symptom: Equatable, Sendable {
    package enum Kind: String, Sendable {
        case rule
        /// A rule whose breaking fails nothing.
        case should
        case expectation, stuck, invalid, crash, hang, nondeterminism
    }

    package let kind: Kind
    /// The rule's id, the expectation in words, or else the kind's name. Findings are grouped by it.
    package let subject: String
    package let message: String
    package var time: Instant?

    package init(_ kind: Kind, subject: String? = nil, _ message: String, at time: Instant? = nil) {
        (self.kind, self.subject, self.message, self.time) = (kind, subject ?? kind.rawValue, message, time)
    }
}

/// All seeds of an exploration that have one symptom.
package struct Finding: Sendable {
    /// The scenario that shows it.
    package struct Witness: Sendable {
        package var steps: Int = 0
        package var nodes: Int = 0
        /// False until shrinking has come to its end.
        package var isMinimal: Bool = false
        /// Relative to the output folder, the scenario first.
        package var files: [String] = []
        package var story: [String] = []
        /// The same story, for a chart.
        package var sequence: [StoryEntry] = []

        package init() {}
    }

    /// As the first seed had it.
    package let symptom: Symptom
    /// Unique among the findings of a command.
    package let name: String
    /// Rising.
    package var seeds: [UInt64] = []
    package var witness: Witness = Witness()

    package init(_ symptom: Symptom, name: String) { (self.symptom, self.name) = (symptom, name) }

    package var fails: Bool { symptom.kind != .should }

    /// One that can name a file, even where letter case does not count.
    package static func name(for subject: String, in scenario: String, taken: [String]) -> String {
        let words = subject.lowercased().split { !$0.isASCII || !$0.isLetter && !$0.isNumber }.joined(separator: "-")
        let (stem, taken) = ("\(scenario)-\(words.prefix(60))", taken.map { $0.lowercased() })
        return (1...).lazy.map { $0 == 1 ? stem : "\(stem)-\($0)" }.first { !taken.contains($0.lowercased()) } ?? stem
    }
}

/// What exploring one scenario has shown so far.
package struct Exploration: Sendable {
    package let id: String
    package let name: String
    package let file: String
    package let hasPrograms: Bool
    package var seedCount: Int = 0
    /// How many of them were run again, in another process.
    package var repeatCount: Int = 0
    package var findings: [Finding] = []
    /// The rules that no run exercised, and the changes of state that none made.
    package var idleRules: [String]
    package var idleTransitions: [String]
    /// Of checks that covered nothing in any seed.
    package var warnings: [String] = []
    package var isInterrupted: Bool = false

    package init(id: String, file: String, _ plan: Plan) {
        (self.id, self.file, name) = (id, file, plan.name)
        hasPrograms = !plan.topology.programs.isEmpty
        let groups = plan.topology.groups
        idleRules = groups.flatMap(\.protocol.rules).map(\.id).distinct
        idleTransitions =
            groups.filter { $0.program == nil }.flatMap { group in
                group.protocol.faultProfile.transitions.filter { $0.role == group.role.name }.map {
                    $0.text(in: group.protocol.name)
                }
            }.distinct
    }

    package var passed: Bool { !findings.contains(where: \.fails) }
}
