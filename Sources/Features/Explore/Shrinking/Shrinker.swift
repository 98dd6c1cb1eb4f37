import SquallCore
import SquallModel
import SquallScenario
import SquallWorkers

/// Makes a failing scenario as simple as it can, while it still fails for the same reason.
///
/// The same symptom is not enough for that: any expectation fails once the steps that it is about are gone. So a
/// scenario that passed without its defects, or else without its faults, must go on doing so. Where faults are the
/// cause, it keeps its time to recover from them too.
package struct Shrinker {
    package private(set) var document: ScenarioDocument
    package private(set) var runResult: RunResult
    private let symptom: Symptom
    private let run: (ScenarioDocument, _ workLimit: Int) throws -> RunResult
    private var control: KeyPath<ScenarioDocument, ScenarioDocument>?
    private let original: ScenarioDocument
    /// The rules that the scenario asks to be broken.
    private let excused: [String]
    private var tried: Set<Fingerprint> = []

    /// Nil if the scenario does not show the symptom. `run` may throw to end the shrinking.
    package init?(
        _ document: ScenarioDocument, showing symptom: Symptom, _ protocols: [ProtocolDescription],
        run: @escaping (ScenarioDocument, _ workLimit: Int) throws -> RunResult
    ) throws {
        var excused: [String] = []
        self.document = document.keepingExpectations(protocols) { expectation, text in
            if symptom.kind == .expectation, text == symptom.subject { return true }
            guard case .violation(let rule) = expectation.claim else { return false }
            excused.append(rule)
            // A violation without its excuse would hide the failed expectation.
            return rule == symptom.subject || symptom.kind == .expectation
        }
        (original, self.excused) = (self.document, excused)
        (self.symptom, self.run, runResult) = (symptom, run, try run(self.document, .max))
        guard match(in: runResult) != nil else { return nil }
        let (whole, causes) = (
            self.document, [\ScenarioDocument.withoutDefects] + (symptom.kind == .expectation ? [\.withoutFaults] : [])
        )
        control = try causes.first { try whole[keyPath: $0].text != whole.text && passes(whole[keyPath: $0]) }
    }

    /// As the simplest scenario so far has it.
    package var current: Symptom { match(in: runResult) ?? symptom }

    /// Without its delay, a trigger may loop for a long time before the run is found to be stuck.
    private var workLimit: Int { 3 * runResult.work + 50_000 }

    /// Returns false for an expectation that fails with no defect or fault, since nothing then tells what it is about.
    @discardableResult package mutating func shrink() throws -> Bool {
        guard symptom.kind != .expectation || control != nil else {
            _ = try adopt(document.withoutFaults)
            return false
        }
        var hasChanged = true
        while hasChanged {
            hasChanged = false
            for pass in ScenarioDocument.Pass.allCases where try apply(pass) { hasChanged = true }
        }
        _ = try adopt(document.chronological)
        return true
    }

    /// After an edit that works, it goes on from the same place in the new list.
    private mutating func apply(_ pass: ScenarioDocument.Pass) throws -> Bool {
        var (edits, index, hasChanged) = (edits(pass), 0, false)
        while index < edits.count {
            var candidate = document
            edits[index](&candidate)
            if try adopt(candidate) { (edits, hasChanged) = (self.edits(pass), true) } else { index += 1 }
        }
        return hasChanged
    }

    private func edits(_ pass: ScenarioDocument.Pass) -> [ScenarioDocument.Edit] {
        document.edits(pass, ScenarioDocument.Hints(failure: current.time, strikes: runResult.strikes))
    }

    private mutating func adopt(_ candidate: ScenarioDocument) throws -> Bool {
        guard tried.insert(Fingerprint(candidate.text)).inserted, candidate.text != document.text else {
            return false
        }
        guard candidate.keepsPrograms(of: original) else { return false }
        guard control != \.withoutFaults || candidate.leavesTimeToRecover(as: original) else { return false }
        let result = try run(candidate, workLimit)
        guard let found = match(in: result), try control.map({ try passes(candidate[keyPath: $0]) }) ?? true else {
            return false
        }
        // Most edits make a scenario invalid, so only the very same complaint will do.
        guard symptom.kind != .invalid || found.message == current.message else { return false }
        (document, runResult) = (candidate, result)
        return true
    }

    /// An expectation's words change with its times, but only excuses are left beside it.
    private func match(in runResult: RunResult) -> Symptom? {
        runResult.symptoms.first { found in
            found.kind == symptom.kind && found.lacksSamples == symptom.lacksSamples
                && (found.subject == symptom.subject
                    || found.kind == .expectation && !excused.contains { found.subject.contains($0) })
        }
    }

    private func passes(_ control: ScenarioDocument) throws -> Bool {
        let result = try run(control, workLimit)
        return match(in: result) == nil && !result.symptoms.contains { $0.kind == .invalid }
    }
}

extension Symptom {
    /// A statistic that has lost its samples with the faults fails too, but not as it did.
    fileprivate var lacksSamples: Bool { kind == .expectation && message.hasSuffix("has no samples") }
}
