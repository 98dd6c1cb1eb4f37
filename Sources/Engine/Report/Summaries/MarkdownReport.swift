import SquallCore
import SquallModel

/// A verdict and a few tables in GitHub's Markdown, short enough for a comment on a pull request.
package enum MarkdownReport {
    /// A comment holds 65,536 characters, and a summary has at most ten tables.
    private static var room: (table: Int, cell: Int) { (6_400, 300) }

    /// summary.md, of a report of any command.
    package static func encode(_ report: StoredReport) -> Bytes {
        let problems = Problem.all(in: report)
        let sweep = report.sweep?.result
        let figures = sweep.map { $0.limitTables + $0.tables } ?? []
        return encode(
            headline: problems.isEmpty ? headline(ofSound: report, sweep) : problems.count.of("failure"),
            [problems.table, warnings(in: report, sweep), omissions(in: report), scenarios(in: report)] + figures)
    }

    /// The headline and the captions are Squall's own words. Tables with no rows are left out.
    package static func encode(headline: String, _ tables: [TextTable]) -> Bytes {
        let lines = ["### Squall: \(headline)"] + tables.filter { !$0.rows.isEmpty }.flatMap(lines)
        return Bytes(lines.map { $0 + "\n" }.joined())
    }

    /// That nothing failed the command does not mean that all passed.
    private static func headline(ofSound report: StoredReport, _ sweep: Sweep?) -> String {
        let count = report.runs.count + report.explorations.count
        let known = report.runs.count(where: \.isKnownFailure)
        if count == 0, sweep?.points.isEmpty != false { return "nothing was run" }
        if report.explorations.contains(where: \.isInterrupted) { return "interrupted, with no failure so far" }
        if sweep?.isSearch == true { return "the search found values that hold" }
        let unjudged = report.runs.compactMap(\.capture?.unjudgedConnections).reduce(0, +)
        if known == 0, unjudged > 0 { return "no failure, but \(unjudged.of("connection")) could not be judged" }
        return known > 0 ? "\(count - known) passed, \(known) failed as known" : "all passed"
    }

    private static func omissions(in report: StoredReport) -> TextTable {
        let rows = report.runs.compactMap(\.capture).flatMap { capture in
            [("not judged", capture.unjudged), ("skipped", capture.skipped), ("clock", capture.clockSteps)]
                .flatMap { label, sentences in sentences.map { [label, $0] } }
        }
        return TextTable(caption: "Left out of the capture", heading: ["kind", "what"], rows: rows)
    }

    private static func warnings(in report: StoredReport, _ sweep: Sweep?) -> TextTable {
        let ofRuns = report.runs.flatMap(\.warnings).map { [$0.position, $0.message] }
        let ofExplorations = report.explorations.flatMap { entry in entry.warnings.map { [entry.scenario.file, $0] } }
        let ofSweep = sweep.map { sweep in sweep.warnings.map { [sweep.file, $0] } } ?? []
        return TextTable(caption: "Warnings", heading: ["where", "what"], rows: ofRuns + ofExplorations + ofSweep)
    }

    private static func scenarios(in report: StoredReport) -> TextTable {
        let metrics = headlines.filter { metric in report.runs.contains { $0.value(of: metric) != nil } }
        func row(_ scenario: StoredScenario, status: String, figuresOf run: StoredRun? = nil) -> [String] {
            [scenario.id, scenario.name, status]
                + metrics.map { metric in run?.value(of: metric).map(metric.unit.roughText) ?? "" }
        }
        var rows = report.runs.map {
            row($0.scenario, status: $0.scenario.status + ($0.isKnownFailure ? " as known" : ""), figuresOf: $0)
        }
        rows += report.explorations.map {
            row($0.scenario, status: $0.isInterrupted ? "interrupted" : $0.scenario.status)
        }
        if let scenario = report.sweep?.scenario { rows.append(row(scenario, status: scenario.status)) }
        return TextTable(
            caption: "Scenarios", heading: ["scenario", "name", "status"] + metrics.map(\.name), rows: rows)
    }

    private static var headlines: [Metric] {
        [.total(.delivered), .total(.missed)] + Metric.Distribution.allCases.map { .statistic($0, .p99) }
    }

    private static func lines(_ table: TextTable) -> [String] {
        func line(_ cells: [String]) -> String { "| " + cells.map(cell).joined(separator: " | ") + " |" }
        var length = 0
        let rows = table.rows.map(line).prefix {
            length += $0.unicodeScalars.count
            return length <= room.table
        }
        let left = table.rows.count - rows.count
        return ["", "**\(table.caption)**", "", line(table.heading), "|" + table.heading.map { _ in "---|" }.joined()]
            + rows + (left > 0 ? ["", "And \(left) more."] : [])
    }

    /// All but plain words and figures is set as code, the one place where GitHub makes no links, mentions or emoji.
    private static func cell(_ text: String) -> String {
        let scalars = text.unicodeScalars.prefix(room.cell).map {
            $0.properties.generalCategory == .control ? " " : $0
        }
        let isPlain = scalars.indices.allSatisfy { index in
            guard scalars[index].isASCII else { return scalars[index] == "±" }
            let byte = UInt8(ascii: scalars[index])
            let isDecimalPoint = byte == "." && index + 1 < scalars.count && ("0"..."9").contains(scalars[index + 1])
            return byte.isLetter || byte.isDigit || byte.isOne(of: " %/+-,()") || isDecimalPoint
        }
        let rest = scalars.count < text.unicodeScalars.count ? "…" : ""
        let content = scalars.map { $0 == "|" ? #"\|"# : String($0) }.joined() + rest
        guard !isPlain else { return content }
        let longestRun = scalars.split { $0 != "`" }.map(\.count).max() ?? 0
        let (fence, gap) = (String(repeating: "`", count: longestRun + 1), longestRun > 0 ? " " : "")
        return fence + gap + content + gap + fence
    }
}
