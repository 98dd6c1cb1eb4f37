import SquallCompare
import SquallCore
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
        var diff = try diff(from: before, to: after)
        for text in arguments.all(tolerance) { try allow(text, in: &diff) }

        let folder = try ResultFolder.open(arguments, claiming: [summaryName])
        let (tables, problems) = (diff.tables, diff.problems)
        try folder.write(MarkdownReport.encode(headline: diff.headline, tables), to: summaryName)
        Terminal.output.write(
            tables.flatMap { Terminal.output.lines($0) + [""] }
                + [
                    Terminal.output.verdict(passed: problems.isEmpty) + "  " + diff.headline,
                    folder.note(of: summaryName),
                ])
        Terminal.output.annotate(problems)
        return problems.isEmpty ? .passed : .failed
    }

    /// A shard lacks seeds or points, which would pass for a change.
    private static func share(in result: String) -> String {
        guard let shard = try? FinishedShard(result).shard, shard.count > 1 else { return "a whole result" }
        return "shard \(shard)"
    }

    private static func diff(from before: String, to after: String) throws -> ResultDiff {
        let (old, new) = (try comparedResults(in: before), try comparedResults(in: after))
        do {
            return try ResultDiff(from: old, to: new)
        } catch {
            throw UsageError(
                "'\(before)' and '\(after)' have no scenario or point in common"
                    + (error.reason.map { "; " + $0 } ?? ""))
        }
    }

    private static func comparedResults(in result: String) throws -> [ComparedResult] {
        let path = Disk.isFolder(result) ? FilePath(result).appending(ReportFiles.reportName).text : result
        let report = try ReportReader.report(at: path)
        guard report.kind != .other, report.kind != .explorations else {
            throw UsageError("'\(path)' holds no runs and no sweep, which are what compare takes")
        }
        guard let results = ComparedResult.all(in: report) else {
            throw FileError(cannot: "read", path, because: "its figures are damaged")
        }
        return results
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
