import SquallCore

/// One run, with all that reports say of it.
package struct RunReport: Sendable {
    /// The name of the file without its extension, made unique among the runs. It names the run's folder too.
    package let id: String
    package let file: String
    package let plan: Plan
    package let outcome: Outcome
    /// What the run wrote, relative to the output folder.
    package let files: [String]
    /// The arguments that make the same run again, quoted for a shell.
    package let arguments: String
    /// Whether it failed, and only in ways that the user listed.
    package let isKnownFailure: Bool

    package init(
        id: String, file: String, plan: Plan, outcome: Outcome, files: [String], arguments: String,
        isKnownFailure: Bool = false
    ) {
        self.id = id
        self.file = file
        self.plan = plan
        self.outcome = outcome
        self.files = files
        self.arguments = arguments
        self.isKnownFailure = isKnownFailure
    }

    var command: String { "squall " + arguments }

    package func story(of violation: Violation) -> String { violation.account(among: plan.topology.directory) }

    package func line(for message: WireMessage) -> String {
        "\(message.time) \(name(of: message.sender)): \(message.text)"
    }

    func name(of node: NodeID) -> String { plan.topology.directory.name(of: node) }
}

extension Verdict {
    package var message: String { "expected \(expected); seen: \(seen)" }
}
