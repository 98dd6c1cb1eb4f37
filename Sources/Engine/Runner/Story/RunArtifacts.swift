import SquallCore
import SquallModel

/// A run with its captures, its trace and its story.
package struct RunArtifacts {
    package let outcome: Outcome
    /// Empty if nothing is about the subject.
    package let entries: [StoryEntry]

    /// Without a `subject`, it tells of the first violation of `rule` or of what fails the run, or else of how it ended.
    package init(
        of plan: Plan, about subject: Story.Subject?, rule: String? = nil, in folder: OutputFolder, as id: String,
        progress: (Instant) throws -> Void
    ) throws {
        var violation: Violation?
        if subject == nil {
            let first = try Run.outcome(of: plan, progress: progress)
            violation = first.rules.filter { rule == nil ? $0.fails || first.passed : $0.rule.id == rule }
                .compactMap(\.examples.first).min { $0.time < $1.time }.map(plan.secrets.masking)
        }
        let story = Story(of: subject ?? violation.map(Story.Subject.init) ?? Story.Subject(), in: plan)
        let teller = Storyteller([story], of: plan)
        let files = RunFiles(id: id, plan)
        outcome = plan.secrets.masking(try files.record(plan, in: folder, beside: [teller], progress: progress))
        teller.finish()
        let failures = subject == nil && violation == nil ? outcome.verdicts.filter { !$0.passed } : []
        let breach = violation.map { [StoryEntry($0, by: plan.topology.directory.name(of: $0.party.node))] } ?? []
        entries = (story.isTold || violation != nil ? story.entries : []) + breach + failures.map(StoryEntry.init)
    }
}
