import SquallCodecs
import SquallCore
import SquallModel

/// What comparison.html shows.
package struct ComparisonPage {
    /// One of the two results.
    package struct Side {
        let path: String
        let report: StoredReport

        package init(_ report: StoredReport, at path: String) { (self.report, self.path) = (report, path) }
    }

    /// A scenario or a point whose verdict has changed, or that only one side has.
    package struct Note {
        let subject: String
        let text: String
        let fails: Bool

        package init(about subject: String, _ text: String, fails: Bool) {
            (self.subject, self.text, self.fails) = (subject, text, fails)
        }
    }

    /// The gravest first.
    package enum Grade: String, CaseIterable {
        case pastTolerance = "past tolerance"
        case real = "beyond noise"
        case untested
        case largeNoise = "large but within noise"
        case noise = "within noise"
    }

    /// How one metric has changed.
    package struct Row {
        let subject: String
        let column: Sweep.Column
        let grade: Grade
        package var before: Estimate?
        package var after: Estimate?
        package var difference: Estimate?
        /// How far it may move, in its unit.
        package var allowance: Double?

        package init(about subject: String, _ column: Sweep.Column, _ grade: Grade) {
            (self.subject, self.column, self.grade) = (subject, column, grade)
        }
    }

    private static var limits: (rows: Int, runs: Int, metrics: Int) { (2000, 20, 9) }

    private let before: Side
    private let after: Side
    private let producer: String
    package var notes: [Note] = []
    package var rows: [Row] = []
    /// The scenario ids of the runs that stand for each other.
    package var pairs: [(before: String, after: String)] = []
    /// Sentences on what limits the comparison.
    package var caveats: [String] = []

    package init(from before: Side, to after: Side, producer: String) {
        (self.before, self.after, self.producer) = (before, after, producer)
    }

    var json: JSON {
        let graded = Grade.allCases.map { grade in rows.filter { $0.grade == grade } }
        let ranked = Array(graded.joined().prefix(Self.limits.rows))
        let notes = notes.filter(\.fails) + notes.filter { !$0.fails }
        let subjects = notes.filter(\.fails).map(\.subject) + ranked.map(\.subject) + pairs.map(\.after)
        let comparison: JSON = [
            "status": JSON(passed: !notes.contains(where: \.fails) && !rows.contains { $0.grade == .pastTolerance }),
            "before": json(of: before, changes: ranked), "after": json(of: after, changes: ranked),
            "caveats": JSON(caveats), "notes": .array(notes.map(\.json)), "changes": .array(ranked.map(\.json)),
            "counts": .object(zip(Grade.allCases, graded).map { JSON.Member(Bytes($0.rawValue), JSON($1.count)) }),
            "runs": .array(runs(of: subjects)), "pairs": JSON(pairs.count),
        ]
        return ["squall": JSON(producer), "comparison": comparison]
    }

    private func json(of side: Side, changes: [Row]) -> JSON {
        let gated = changes.filter { $0.grade == .pastTolerance }.map(\.column.name)
        let shown = (after.report.json["sweep"]?["shown"]).texts
        let metrics = Array((gated + shown).distinct.prefix(Self.limits.metrics))
        let sweep = side.report.json["sweep"].map { sweep in
            PageContent.sweep(sweep, showing: metrics).setting("shown", to: JSON(metrics))
                .mapping("points") { $0.keeping("at", "passed", "seeds", "metrics", "checks", "failures") }
        }
        return JSON(members: ["path": JSON(side.path), "model": JSON(side.report.model.number), "sweep": sweep])
    }

    /// Both sides of the first few subjects that are runs.
    private func runs(of subjects: [String]) -> [JSON] {
        func run(_ id: String, of side: Side) -> JSON? {
            side.report.runs.first { $0.scenario.id == id }?.json
                .keeping("name", "duration", "metrics", "units", "series", "histograms", "faults", "expectations")
                .mapping("expectations") { $0.removing("sequence") }
        }
        var earlier = Dictionary(pairs.map { ($0.after, $0.before) }) { first, _ in first }
        let ranked = subjects.compactMap { id in earlier.removeValue(forKey: id).map { (before: $0, after: id) } }
        return ranked.prefix(Self.limits.runs).compactMap { ids in
            guard let old = run(ids.before, of: before), let new = run(ids.after, of: after) else { return nil }
            return ["subject": JSON(ids.after), "before": old, "after": new]
        }
    }
}

extension ComparisonPage.Note {
    fileprivate var json: JSON { ["subject": JSON(subject), "text": JSON(text), "fails": .bool(fails)] }
}

extension ComparisonPage.Row {
    fileprivate var json: JSON {
        [
            "subject": JSON(subject), "metric": JSON(column.name), "unit": JSON(column.unit.rawValue),
            "grade": JSON(grade.rawValue), "before": JSON(reading: before?.mean), "after": JSON(reading: after?.mean),
            "difference": JSON(reading: difference?.mean), "margin": JSON(reading: difference?.margin),
            "allowance": JSON(reading: allowance),
        ]
    }
}
