import SquallCore
import SquallModel

extension Outcome {
    private struct Told: Error {}

    /// So many failures get a story, in runs of up to so many packets and radio messages.
    private static var limits: (stories: Int, traffic: Double) { (6, 1_000_000) }

    /// Plays a run that failed once more, up to its last failure, to find what led to each. So runs that pass keep no
    /// messages. `progress` may throw to abandon it.
    package mutating func addStories(replaying plan: Plan, progress: () throws -> Void) throws {
        let traffic = metrics.filter { ["packets", "transmissions"].contains($0.key.name) }.values.reduce(0, +)
        guard !passed, isRepeatable, traffic <= Self.limits.traffic else { return }
        let tellings = leads(among: plan.topology.directory).prefix(Self.limits.stories).map {
            (failure: $0.failure, story: Story(of: $0.subject, in: plan), end: $0.subject.end, ending: $0.ending)
        }
        guard let last = tellings.map(\.end).max() else { return }
        var unjudged = plan
        unjudged.expectations = []
        let teller = Storyteller(tellings.map(\.story), of: plan)
        do {
            _ = try Run.outcome(of: unjudged, listeners: [teller], detail: .nothing) { time in
                try progress()
                if time > last { throw Told() }
            }
        } catch is Told {}
        teller.finish()
        for telling in tellings where telling.story.isTold {
            stories[telling.failure] = telling.story.entries + [telling.ending]
        }
    }

    private func leads(among nodes: NodeDirectory) -> [(failure: Failure, subject: Story.Subject, ending: StoryEntry)] {
        let violations = rules.filter(\.fails).compactMap(\.examples.first).map {
            (Failure.rule($0.rule.id), Story.Subject($0), StoryEntry($0, by: nodes.name(of: $0.party.node)))
        }
        return violations
            + verdicts.enumerated().compactMap { index, verdict in
                verdict.lead.map { (.expectation(index), Story.Subject($0), StoryEntry(verdict)) }
            }
    }
}
