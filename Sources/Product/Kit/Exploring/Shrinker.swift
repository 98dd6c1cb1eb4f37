import SquallCore
import SquallScenario

/// Makes a failing scenario as simple as it can, while it still fails for the same reason.
///
/// The same symptom is not enough for that: any expectation fails once the steps that it is about are gone. So a
/// scenario that passed without its defects, or else without its faults, must go on doing so. Where faults are the
/// cause, it keeps its time to recover from them too.
package struct Shrinker {
    package private(set) var manuscript: Manuscript
    package private(set) var trial: Trial
    private let symptom: Symptom
    private let run: (Manuscript, _ workLimit: Int) throws -> Trial
    private var control: KeyPath<Manuscript, Manuscript>?
    private let original: Manuscript
    private var tried: Set<Fingerprint> = []

    /// Nil if the scenario does not show the symptom. `run` may throw to end the shrinking.
    package init?(
        _ manuscript: Manuscript, showing symptom: Symptom, _ protocols: [ProtocolDescription],
        run: @escaping (Manuscript, _ workLimit: Int) throws -> Trial
    ) throws {
        self.manuscript = manuscript.keepingExpectations(protocols) { expectation in
            if case .violation(let rule) = expectation.claim, rule == symptom.subject { return true }
            return symptom.kind == .expectation && expectation.text == symptom.subject
        }
        original = self.manuscript
        (self.symptom, self.run, trial) = (symptom, run, try run(self.manuscript, .max))
        guard match(in: trial) != nil else { return nil }
        let (whole, causes) = (
            self.manuscript, [\Manuscript.withoutDefects] + (symptom.kind == .expectation ? [\.withoutFaults] : [])
        )
        control = try causes.first { try whole[keyPath: $0].text != whole.text && passes(whole[keyPath: $0]) }
    }

    /// As the simplest scenario so far has it.
    package var current: Symptom { match(in: trial) ?? symptom }

    /// Without its delay, a trigger may loop for a long time before the run is found to be stuck.
    private var workLimit: Int { 3 * trial.work + 50_000 }

    package mutating func shrink() throws {
        var hasChanged = true
        while hasChanged {
            hasChanged = false
            for pass in Manuscript.Pass.allCases where try apply(pass) { hasChanged = true }
        }
        _ = try adopt(manuscript.chronological)
    }

    /// After an edit that works, it goes on from the same place in the new list.
    private mutating func apply(_ pass: Manuscript.Pass) throws -> Bool {
        var (edits, index, hasChanged) = (edits(pass), 0, false)
        while index < edits.count {
            var candidate = manuscript
            edits[index](&candidate)
            if try adopt(candidate) { (edits, hasChanged) = (self.edits(pass), true) } else { index += 1 }
        }
        return hasChanged
    }

    private func edits(_ pass: Manuscript.Pass) -> [Manuscript.Edit] {
        manuscript.edits(pass, Manuscript.Hints(failure: current.time, strikes: trial.strikes))
    }

    private mutating func adopt(_ candidate: Manuscript) throws -> Bool {
        guard tried.insert(Fingerprint(candidate.text)).inserted, candidate.text != manuscript.text else {
            return false
        }
        guard control != \.withoutFaults || candidate.leavesTimeToRecover(as: original) else { return false }
        let result = try run(candidate, workLimit)
        guard let found = match(in: result), try control.map({ try passes(candidate[keyPath: $0]) }) ?? true else {
            return false
        }
        // With nothing to compare against, only the very same complaint will do.
        let isVague = symptom.kind == .invalid || symptom.kind == .expectation && control == nil
        guard !isVague || found.message == current.message else { return false }
        (manuscript, trial) = (candidate, result)
        return true
    }

    /// An expectation's words change with its times, but it is the only one left.
    private func match(in trial: Trial) -> Symptom? {
        trial.symptoms.first { $0.kind == symptom.kind && ($0.subject == symptom.subject || $0.kind == .expectation) }
    }

    private func passes(_ control: Manuscript) throws -> Bool {
        let result = try run(control, workLimit)
        return match(in: result) == nil && !result.symptoms.contains { $0.kind == .invalid }
    }
}
