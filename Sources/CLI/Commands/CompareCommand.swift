import SquallCompare
import SquallCore
import SquallKit
import SquallModel
import SquallReport
import SquallRunner
import SquallScenario

/// `squall compare`
enum CompareCommand {
    private static let tolerance: Option = Option(
        name: "--tolerance", value: "[METRIC=]LIMIT",
        help: "Fail on a change past this, such as 5% or latency.p99=2ms; may be repeated")
    private static let summaryName: String = "comparison.md"
    private static let pageName: String = "comparison.html"

    static let command: Command = Command(
        name: "compare", summary: "Show what changed between two results, and tell it from noise",
        operands: "BEFORE AFTER", note: "Each is the output folder of run, check or sweep, or its report.json.",
        output: .adds,
        options: [tolerance, Results.out, .quiet]
    ) { arguments, _ in
        guard arguments.paths.count == 2 else {
            throw UsageError("compare takes two results; see squall compare --help")
        }
        let (before, after) = (arguments.paths[0], arguments.paths[1])
        guard share(in: before) == share(in: after) else {
            throw UsageError(
                "'\(before)' is \(share(in: before)) and '\(after)' is \(share(in: after)); merge the shards first")
        }
        let (old, new) = (try read(before), try read(after))
        var diff: ResultDiff
        do throws(ResultDiff.Mismatch) {
            diff = try ResultDiff(from: old.results, to: new.results)
        } catch {
            throw UsageError(
                "'\(before)' and '\(after)' have no scenario or point in common"
                    + (error.reason.map { "; " + $0 } ?? ""))
        }
        for text in arguments.all(tolerance) { try allow(text, in: &diff) }

        let folder = try ResultFolder.open(arguments, claiming: [summaryName, pageName])
        let (tables, problems) = (diff.tables, diff.problems)
        let page = diff.page(from: old.side, to: new.side, producer: Squall.version)
        try folder.write([
            (summaryName, MarkdownReport.encode(headline: diff.headline, tables)), (pageName, HTMLReport.encode(page)),
        ])
        Terminal.output.write(
            tables.flatMap { Terminal.output.lines($0) + [""] }
                + [
                    Terminal.output.verdict(passed: problems.isEmpty) + "  " + diff.headline,
                    folder.note(of: summaryName), folder.note(of: pageName),
                ])
        Terminal.output.annotate(problems)
        return problems.isEmpty ? .passed : .failed
    }

    /// A shard lacks seeds or points, which would pass for a change.
    private static func share(in result: String) -> String {
        guard let shard = try? FinishedShard(result).shard, shard.count > 1 else { return "a whole result" }
        return "shard \(shard)"
    }

    private static func read(_ result: String) throws -> (side: ComparisonPage.Side, results: [ComparedResult]) {
        let path = Disk.isFolder(result) ? FilePath(result).appending(ReportFiles.reportName).text : result
        let report = try ReportReader.report(at: path)
        guard report.kind != .other, report.kind != .explorations else {
            throw UsageError("'\(path)' holds no runs and no sweep, which are what compare takes")
        }
        guard let results = ComparedResult.all(in: report) else {
            throw FileError(cannot: "read", path, because: "its figures are damaged")
        }
        return (ComparisonPage.Side(report, at: result), results)
    }

    /// A tolerance with nothing to hold against would pass whatever happened.
    private static func lack(of metric: String, in diff: ResultDiff) -> UsageError {
        guard !diff.newMetrics.contains(metric) else {
            return UsageError("the earlier result did not measure '\(metric)'; make it again, or drop that tolerance")
        }
        let advice =
            Metric.common.contains { $0.name == metric }
            ? "drop that tolerance" : Spelling.advice(for: metric, among: diff.columns.map(\.name))
        return UsageError("neither result has a value of '\(metric)'; \(advice)")
    }

    private static func allow(_ text: String, in diff: inout ResultDiff) throws(UsageError) {
        let parts = Bytes(text).split(at: "=")
        let (name, limit) = (parts?.before.text, Magnitude(spelt: parts?.after.text ?? text))
        let unit = diff.columns.first { $0.name == name }?.unit
        if let name, unit == nil { throw lack(of: name, in: diff) }
        let isShare = limit?.unit == Measure.Unit.share.rawValue
        guard let limit, limit.number >= 0, isShare || limit.number == 0 || limit.unit == unit?.rawValue else {
            throw UsageError(
                "--tolerance takes a share, such as 5%, or METRIC= with a share or an amount in its unit, not '\(text)'"
            )
        }
        let tolerance: Tolerance = isShare ? .share(limit.number) : .amount(limit.number)
        if let name { diff.tolerances[name] = tolerance } else { diff.commonTolerance = tolerance }
    }
}
