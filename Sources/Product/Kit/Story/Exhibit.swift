import SquallCore

/// A run with its captures, its trace and its story.
package struct Exhibit {
    package let outcome: Outcome
    /// Each is a time, a frame, a node and what it did. Empty if nothing is about the subject.
    package let rows: [[String]]

    /// Without a `subject`, it tells of the first violation of `rule`, or of any rule, or else of how the run ended.
    package init(
        of plan: Plan, about subject: Story.Subject?, rule: String? = nil, in folder: OutputFolder, as id: String,
        progress: (Instant) throws -> Void
    ) throws {
        var violation: Violation?
        if subject == nil {
            let violations = try Run.outcome(of: plan, progress: progress).rules.compactMap(\.examples.first)
            violation = violations.first { $0.rule.id == rule } ?? violations.min { $0.time < $1.time }
        }
        let story = Story(of: subject ?? violation.map(Story.Subject.init) ?? Story.Subject(), in: plan)
        let files = RunFiles(id: id, plan, isCaptured: true, isTraced: true)
        outcome = try files.record(plan, in: folder, beside: [story], progress: progress)
        rows = story.isTold || violation != nil ? story.rows(endingIn: violation) : []
    }
}
