import SquallCodecs
import SquallCore

/// A verdict and a few tables in GitHub's Markdown, short enough for a comment on a pull request.
package enum MarkdownReport {
    /// A comment holds 65,536 characters, and a summary has at most ten tables.
    private static var room: (table: Int, cell: Int) { (6_400, 300) }

    /// summary.md, of a report of any command.
    package static func encode(_ report: JSON) -> Bytes {
        let problems = Problem.all(in: report)
        let sweep = report["sweep"].flatMap(Sweep.init)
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
    private static func headline(ofSound report: JSON, _ sweep: Sweep?) -> String {
        let entries = report["runs"].list + report["explorations"].list
        let known = entries.count { $0["known_failure"] == .bool(true) }
        if entries.isEmpty, sweep?.points.isEmpty != false { return "nothing was run" }
        if entries.contains(where: { $0["interrupted"] == .bool(true) }) {
            return "interrupted, with no failure so far"
        }
        if sweep?.isSearch == true { return "the search found values that hold" }
        let unjudged = entries.flatMap { $0["capture"]?["not_judged"].list ?? [] }.reduce(0) {
            $0 + ($1["connections"]?.integer ?? 0)
        }
        if known == 0, unjudged > 0 { return "no failure, but \(unjudged.of("connection")) could not be judged" }
        return known > 0 ? "\(entries.count - known) passed, \(known) failed as known" : "all passed"
    }

    private static func omissions(in report: JSON) -> TextTable {
        let kinds: [(key: Bytes, label: String)] = [
            ("not_judged", "not judged"), ("skipped_connections", "skipped"), ("skipped_frames", "skipped"),
            ("clock_steps", "clock"),
        ]
        let rows = report["runs"].list.compactMap { $0["capture"] }.flatMap { capture in
            kinds.flatMap { kind in capture[named: kind.key].list.map { [kind.label, $0["message"].words] } }
        }
        return TextTable(caption: "Left out of the capture", heading: ["kind", "what"], rows: rows)
    }

    private static func warnings(in report: JSON, _ sweep: Sweep?) -> TextTable {
        let ofRuns = report["runs"].list.flatMap { run in
            run["warnings"].list.map { [$0["at"].words, $0["message"].words] }
        }
        let ofExplorations = report["explorations"].list.flatMap { entry in
            entry["warnings"].texts.map { [entry["file"].words, $0] }
        }
        let ofSweep = sweep.map { sweep in sweep.warnings.map { [sweep.file, $0] } } ?? []
        return TextTable(caption: "Warnings", heading: ["where", "what"], rows: ofRuns + ofExplorations + ofSweep)
    }

    private static func scenarios(in report: JSON) -> TextTable {
        let entries = report["runs"].list + report["explorations"].list + [report["sweep"]].compactMap(\.self)
        let metrics = headlines.filter { metric in entries.contains { figure(metric, of: $0) != nil } }
        let rows = entries.map { entry in
            let status = entry["status"].words + (entry["known_failure"] == .bool(true) ? " as known" : "")
            return [
                entry["scenario"].words, entry["name"].words,
                entry["interrupted"] == .bool(true) ? "interrupted" : status,
            ] + metrics.map { figure($0, of: entry) ?? "" }
        }
        return TextTable(
            caption: "Scenarios", heading: ["scenario", "name", "status"] + metrics.map(\.name), rows: rows)
    }

    private static var headlines: [Metric] {
        [.total(.delivered), .total(.missed)] + Metric.Distribution.allCases.map { .statistic($0, .p99) }
    }

    /// A run has null for an infinite figure.
    private static func figure(_ metric: Metric, of run: JSON) -> String? {
        run["metrics"]?[named: Bytes(metric.name)].map { metric.unit.roughText(for: $0.reading ?? .infinity) }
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
