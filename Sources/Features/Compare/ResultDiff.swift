import SquallCore
import SquallModel
import SquallReport

/// What changed from one result to another, and whether that is more than was allowed.
package struct ResultDiff: Sendable {
    /// The share of the changes called real that may be expected to be noise.
    private static var falseDiscoveryRate: Double { 0.05 }

    /// Two results that have nothing in common.
    package struct Mismatch: Error {
        /// Why the first scenario of one is not the first of the other. Nil if only their points differ.
        package let reason: String?
    }

    /// The metrics that could be compared: the earlier result knows of them, and at least one has a value.
    package private(set) var columns: [Sweep.Column] = []
    /// The metrics that have a value in the later result, and that the Squall of the earlier one did not measure.
    package private(set) var newMetrics: [String] = []
    /// For the metrics that ``tolerances`` does not name. With neither, a metric may change freely.
    package var commonTolerance: Tolerance? { didSet { weighEvidence() } }
    package var tolerances: [String: Tolerance] = [:] { didSet { weighEvidence() } }
    private var secretAxes: [String] = []
    /// Nil unless the two sides have different ones.
    private var models: (before: Int, after: Int)?
    private var pairs: [(before: String, after: String)] = []
    private var changes: [Change] = []
    private var notes: [(result: ComparedResult, text: String, fails: Bool)] = []

    package init(from old: [ComparedResult], to new: [ComparedResult]) throws(Mismatch) {
        let pairing = Pairing(old, new)
        guard pairing.missing.count < old.count else {
            guard let first = old.first?.identity, let second = new.first?.identity else { throw Mismatch(reason: nil) }
            throw Mismatch(
                reason: first.objection(to: second).map {
                    "'\(first.file)' and '\(second.file)' are different scenarios: \($0)"
                })
        }
        notes = pairing.missing.map { ($0, "is missing from the later result", true) }
        for (result, counterpart) in zip(new, pairing.counterparts) {
            if let counterpart {
                compare(counterpart, with: result)
            } else {
                notes.append((result, "is new, and \(result.verdict)", false))
            }
        }
        weighEvidence()
    }

    package var problems: [Problem] {
        let all =
            notes.filter(\.fails).map { ($0.result, $0.text) }
            + changes.filter(fails).map { change in
                (
                    change.result,
                    "\(change.column.name) went from \(change.figures[0]) to \(change.figures[1]), past its tolerance"
                )
            }
        return all.map { Problem(subject: $0.name, message: $1, file: $0.identity.file) }
    }

    package var headline: String { ([tally] + caveats).joined(separator: "; ") }

    private var caveats: [String] {
        let ofModels = models.map {
            "the results come from different models of the simulator (\($0.before) before, \($0.after) after), "
                + "so figures may differ though the scenario does not"
        }
        let ofSecrets =
            "points were matched by position, since the values of \(secretAxes.joined(separator: ", ")) are secret"
        return [ofModels, secretAxes.isEmpty ? nil : ofSecrets].compactMap { $0 }
    }

    private var tally: String {
        guard !changes.isEmpty || !notes.isEmpty else { return "nothing changed" }
        let counts = [
            (problems.count, "past tolerance"), (changes.count { $0.evidence == .real }, "beyond noise"),
            (changes.count { $0.evidence == .noise && !isLarge($0) }, "within noise"),
            (changes.count { $0.evidence == .noise && isLarge($0) }, "large but within noise"),
            (changes.count { $0.evidence == .untested }, "untested"),
        ]
        return (changes.count + notes.count).of("change") + counts.filter { $0.0 > 0 }.map { ", \($0) \($1)" }.joined()
    }

    /// Noise is listed only where it is large enough to hide a change past the tolerance.
    package var tables: [TextTable] {
        func table(_ caption: String, of listed: ComparisonPage.Grade) -> TextTable {
            TextTable(
                caption: caption, heading: ["where", "metric", "before", "after", "change"],
                rows: changes.filter { grade(of: $0) == listed }.map { [$0.result.name, $0.column.name] + $0.figures })
        }
        let verdicts = notes.map { [$0.result.name, $0.text + ($0.fails ? "" : " (allowed)")] }
        return [
            TextTable(caption: "Verdicts", heading: ["where", "what"], rows: verdicts),
            table("Past tolerance", of: .pastTolerance),
            table("Beyond noise", of: .real),
            table("Untested: telling noise takes several seeds", of: .untested),
            table("Large, but within noise. More seeds would tell", of: .largeNoise),
            TextTable(
                caption: "Not compared: the earlier result did not measure these", heading: ["metrics"],
                rows: newMetrics.isEmpty ? [] : [[newMetrics.joined(separator: ", ")]]),
        ].filter { !$0.rows.isEmpty }
    }

    package func page(from before: ComparisonPage.Side, to after: ComparisonPage.Side, producer: String)
        -> ComparisonPage
    {
        var page = ComparisonPage(from: before, to: after, producer: producer)
        let uncompared = "the earlier result did not measure \(newMetrics.joined(separator: ", "))"
        page.caveats = caveats + (newMetrics.isEmpty ? [] : [uncompared])
        page.pairs = pairs
        page.notes = notes.map { ComparisonPage.Note(about: $0.result.name, $0.text, fails: $0.fails) }
        page.rows = changes.map { change in
            var row = ComparisonPage.Row(about: change.result.name, change.column, grade(of: change))
            (row.before, row.after, row.difference) = (change.before, change.after, change.difference)
            row.allowance = change.before.flatMap { tolerance(of: change)?.amount(from: $0.mean) }
            return row
        }
        return page
    }

    private func grade(of change: Change) -> ComparisonPage.Grade {
        switch change.evidence {
        case .noise: isLarge(change) ? .largeNoise : .noise
        case .real: isLarge(change) ? .pastTolerance : .real
        case .untested: isLarge(change) ? .pastTolerance : .untested
        }
    }

    private func tolerance(of change: Change) -> Tolerance? {
        tolerances[change.column.name] ?? change.result.searched.flatMap { tolerances[$0] } ?? commonTolerance
    }

    private func isLarge(_ change: Change) -> Bool { tolerance(of: change).map(change.exceeds) ?? false }

    private func fails(_ change: Change) -> Bool { grade(of: change) == .pastTolerance }

    private mutating func compare(_ old: ComparedResult, with new: ComparedResult) {
        if let before = old.model, let after = new.model, before != after { models = (before.number, after.number) }
        pairs.append((old.name, new.name))
        secretAxes = (secretAxes + new.secretAxes).distinct
        let known = Set(old.columns.map(\.name))
        let measured = Set((old.runs + new.runs).flatMap(\.metrics.keys))
        let comparable = old.columns.filter { measured.contains($0.name) }
        columns = (columns + comparable).distinct
        newMetrics =
            (newMetrics + new.columns.map(\.name).filter { measured.contains($0) && !known.contains($0) }).distinct
        changes += comparable.compactMap { Change(in: $0, from: old, to: new) }
        if old.failureCount > 0 {
            notes += new.failures(notIn: old).map { (new, "now also fails \($0)", true) }
        }
        guard old.failureCount * new.runs.count != new.failureCount * old.runs.count else { return }
        notes.append((new, "\(old.verdict) before, and \(new.verdict) now", old.failureCount == 0))
    }

    /// The metrics with a tolerance are weighed apart, so that no other has a say in the verdict.
    private mutating func weighEvidence() {
        for isGated in [true, false] {
            weigh(changes.indices.filter { (tolerance(of: changes[$0]) != nil) == isGated })
        }
    }

    /// By Benjamini and Hochberg's procedure. Among hundreds of figures, one in twenty would pass a test of its own.
    private mutating func weigh(_ family: [Int]) {
        let tested = family.compactMap { index in changes[index].difference?.pValue.map { (index, $0) } }
            .sorted { $0.1 < $1.1 }
        let lastReal = tested.indices.last {
            tested[$0].1 <= Self.falseDiscoveryRate * Double($0 + 1) / Double(tested.count)
        }
        for (rank, (index, _)) in tested.enumerated() {
            changes[index].evidence = rank <= lastReal ?? -1 ? .real : .noise
        }
    }
}
