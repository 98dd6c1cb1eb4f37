import SquallCodecs
import SquallCore
import SquallModel
import SquallReport
import SquallRunner
import SquallScenario
import SquallSimulator

/// One run, as much of it as exploring, shrinking and sweeping need. It is small enough to pass between processes.
package struct RunResult {
    /// What is wanted beside the symptoms and what was reached.
    package enum Yield: String, Sendable {
        /// Nothing, which is quickest.
        case symptoms
        /// The digest, the work and the strikes.
        case identity
        /// Those and the log.
        case log
        /// Those three, the metrics and the histograms.
        case figures
    }

    private struct Excess: Error {}

    package var symptoms: [Symptom] = []
    /// One for each check that covered nothing, and one for a run in real time that lagged.
    package var warnings: [String] = []
    /// What the user should know of its programs.
    package var remarks: [String] = []
    /// The rules that were exercised, and the changes of state that were made.
    package var reached: [String] = []
    /// When each fault first struck, by its step's name.
    package var strikes: [String: Instant] = [:]
    package var digest: String = ""
    /// How many records it made.
    package var work: Int = 0
    /// What happened, a line for each event, if that was asked for.
    package var log: Bytes = Bytes()
    /// By name.
    package var metrics: [String: Double] = [:]
    package var histograms: [Metric.Distribution: Histogram] = [:]
    package var story: [StoryEntry] = []

    package init() {}

    package init(_ symptom: Symptom) { symptoms = [symptom] }

    /// `progress` is as for ``Run``. A run that makes many more records than `workLimit` is given up as invalid.
    package init(
        _ scenario: Scenario, yielding yield: Yield = .identity, workLimit: Int = .max,
        progress: () throws -> Void = {}
    ) throws {
        guard let plan = scenario.plan else {
            self.init(Symptom(.invalid, scenario.diagnostics.first { $0.severity == .error }?.message ?? ""))
            return
        }
        let (states, runLog) = (StateWatch(plan.topology), yield == .log ? RunLog(plan) : nil)
        let listeners: [any RunListener] = [states] + (runLog.map { [$0] } ?? [])
        let outcome: Outcome
        do {
            outcome = try Run.outcome(of: plan, listeners: listeners, detail: yield == .symptoms ? .verdicts : .figures)
            { _, records in
                try progress()
                if records > workLimit { throw Excess() }
            }
        } catch is Excess {
            self.init(Symptom(.invalid, "it takes too much work"))
            return
        }
        self.init(outcome, of: plan, yielding: yield)
        reached += states.transitions
        log = runLog?.text ?? Bytes()
    }

    /// That of a run that has been made. It has no log, and no changes of state.
    package init(_ outcome: Outcome, of plan: Plan, yielding yield: Yield) {
        let masked = plan.secrets.masking(outcome.quotable)
        symptoms = masked.symptoms(among: plan.topology.directory)
        warnings = masked.warningsOfChecks
        if outcome.hasLagged {
            warnings.append("Squall fell behind the clock, so the real server looks quicker than it is")
        }
        remarks =
            masked.programs.flatMap(\.remarks).distinct
            + (masked.whyNotRepeatable.map { ["the run may not repeat: " + $0] } ?? [])
        reached = outcome.rules.compactMap { $0.all.exercised > 0 ? $0.rule.id : nil }
        guard yield != .symptoms else { return }
        for fault in outcome.faults { strikes[fault.step] = fault.first }
        (digest, work) = (outcome.digest.hex, outcome.records)
        guard yield == .figures else { return }
        for (metric, value) in outcome.metrics { metrics[metric.name] = value }
        histograms = outcome.histograms
    }

    /// Nil if the two are the same run.
    package func difference(from other: RunResult) -> Symptom? {
        guard digest != other.digest || log != other.log else { return nil }
        let logs = [other, self].map { $0.log.parts(separatedBy: "\n").dropLast() }
        let index = zip(logs[0], logs[1]).prefix { $0 == $1 }.count { _ in true }
        let lines = logs.map { $0.dropFirst(index).first?.text ?? "nothing more" }
        guard lines[0] != lines[1] else {
            return Symptom(.nondeterminism, "two runs of one seed differ after their first \(index.of("event"))")
        }
        return Symptom(
            .nondeterminism, "two runs of one seed differ at event \(index + 1): \(lines[0]) against \(lines[1])")
    }
}

extension Outcome {
    /// Without the texts that a ``RunResult`` never quotes, which would be masked for nothing.
    fileprivate var quotable: Outcome {
        var outcome = self
        outcome.errors = []
        if warnings.isEmpty { outcome.verdicts.removeAll(where: \.passed) }
        return outcome
    }

    /// Each names its check, since a worker does not know the lines of the user's file.
    var warningsOfChecks: [String] {
        guard !warnings.isEmpty else { return [] }
        let checks = Dictionary(verdicts.map { ($0.position.description, $0.expected) }) { first, _ in first }
        return warnings.compactMap { warning in checks[warning.position.description].map { "\($0): \(warning.message)" }
        }
    }

    /// Once a rule is broken, a failed expectation is no news.
    func symptoms(among nodes: NodeDirectory) -> [Symptom] {
        if let interruption {
            guard case .invalid(let diagnostic) = interruption else {
                return [Symptom(.stuck, interruption.message, at: end)]
            }
            return [Symptom(.invalid, diagnostic.message, at: end)]
        }
        let broken = rules.compactMap { $0.examples.first }.map {
            Symptom(
                $0.rule.level == .must ? .rule : .should, subject: $0.rule.id, $0.account(among: nodes), at: $0.time)
        }
        guard !rules.contains(where: { $0.fails }) else { return broken }
        return broken + verdicts.filter { !$0.passed }.map { Symptom(.expectation, subject: $0.expected, $0.seen) }
    }
}

/// Notes which changes of state each group of nodes makes.
private final class StateWatch: RunListener {
    private struct Move: Hashable {
        let group: Int
        let from: Symbol
        let to: Symbol
    }

    private(set) var transitions: [String] = []
    let onlyEvents: [EventKind]? = [.state]
    private let topology: Topology
    private var seen: Set<Move> = []

    init(_ topology: Topology) { self.topology = topology }

    func tap(_ taps: inout Taps) {}

    func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        guard case .event(let event) = record.body, event.kind == .state else { return }
        let move = Move(group: topology.directory.locate(record.node).group, from: event.labels.1, to: event.labels.0)
        guard seen.insert(move).inserted else { return }
        let group = topology.groups[move.group]
        let transition = FaultProfile.Transition(
            role: group.role.name, from: symbols[move.from].text, to: symbols[move.to].text)
        transitions.append(transition.text(in: group.protocol.name))
    }
}

/// The events, faults and bytes of a run, a line for each, to find where two runs part.
private final class RunLog: RunListener {
    private static var limit: Int { 200_000 }

    private(set) var text: Bytes = Bytes()
    private var lineCount: Int = 0
    private let encoder: TraceEncoder
    private let nodes: NodeDirectory

    init(_ plan: Plan) { (encoder, nodes) = (TraceEncoder(plan, masking: plan.secrets), plan.topology.directory) }

    func tap(_ taps: inout Taps) {}

    func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        guard lineCount < Self.limit else { return }
        switch record.body {
        case .stream(_, .data(let bytes)), .transmission(_, let bytes):
            let sum = Fingerprint(bytes.span).hex
            note("\(record.time.description) \(nodes.name(of: record.node)) sends \(bytes.count)B with the hash \(sum)")
        default:
            if let line = encoder.line(for: record, symbols) {
                note(line.slice(0..<min(line.count - 1, 400)))
            }
        }
    }

    private func note(_ line: Bytes) {
        text.append(line)
        text.append("\n")
        lineCount += 1
    }
}
