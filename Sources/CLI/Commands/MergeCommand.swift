import SquallCore
import SquallExplore
import SquallReport
import SquallRunner

/// `squall merge`
enum MergeCommand {
    static let command: Command = Command(
        name: "merge", summary: "Join the shards of run, explore or sweep into the result of the whole",
        operands: "DIR...", note: "A DIR is the output folder of one shard.", completion: .folders,
        output: .replaces,
        options: [Results.out, .quiet]
    ) { arguments, _ in try merge(arguments.paths, arguments) }

    static func merge(_ paths: [String], _ arguments: Arguments) throws -> ExitStatus {
        let shards = try FinishedShard.completeSet(in: paths)
        let reports = try shards.map { try $0.report() }
        let isSweep = reports[0].sweep != nil
        if let shard = shards.first(where: { $0.folder.real?.text == FilePath(ResultFolder.path(arguments)).real?.text }
        ) {
            throw UsageError(
                "the merged result would replace the shard in '\(shard.folder.text)'; choose another --out")
        }
        let folder = try ResultFolder.open(arguments, claiming: isSweep ? SweepCommand.files : ReportFiles.names)
        guard !isSweep else { return try SweepCommand.publish(sweep(of: shards, reports), to: folder) }

        let (report, junit) =
            reports[0].kind != .explorations
            ? try runs(of: shards, reports, in: folder) : try explorations(of: shards, reports, in: folder)
        try ReportFiles.write(report, junit: junit, to: folder)
        let problems = Problem.all(in: report)
        let terminal = Terminal.output
        terminal.write(problems.isEmpty ? [] : terminal.lines(problems.table))
        let counts = "\(shards.count.of("shard")), \(problems.count.of("failure"))"
        terminal.write(
            ["\(terminal.verdict(passed: problems.isEmpty))  \(counts)"] + ReportFiles.mainNames.map(folder.note))
        terminal.annotate(problems)
        return shards.contains { $0.status == .badInput } ? .badInput : problems.isEmpty ? .passed : .failed
    }

    private static func sweep(of shards: [FinishedShard], _ reports: [StoredReport]) throws(FileError) -> Sweep {
        let parts = try zip(shards, reports).map { shard, report throws(FileError) in
            guard let part = report.sweep?.result else { throw shard.damage(to: ReportFiles.reportName) }
            return part
        }
        return parts.dropFirst().reduce(into: parts[0]) { $0.merge($1) }
    }

    private static func runs(of shards: [FinishedShard], _ reports: [StoredReport], in folder: OutputFolder) throws
        -> (report: StoredReport, junit: Bytes)
    {
        let stale = KnownFailures.stale(among: shards.flatMap(\.stale), after: reports.flatMap(\.runs))
        let suites = try zip(shards, reports).map { shard, report throws(FileError) in
            let document = try ReportReader.read(shard.folder.appending(ReportFiles.junitName).text)
            guard let suites = JUnitReport.suites(in: document, ofRuns: report.runs.count) else {
                throw shard.damage(to: ReportFiles.junitName)
            }
            return suites
        }
        let (report, files) = JSONReport.merge(runs: reports, stale: stale)
        for file in files { try shards[file.shard].copy(file.source, to: file.destination, in: folder) }
        return (report, JUnitReport.merge(suites, stale: stale))
    }

    private static func explorations(of shards: [FinishedShard], _ reports: [StoredReport], in folder: OutputFolder)
        throws
        -> (report: StoredReport, junit: Bytes)
    {
        let (report, files) = JSONReport.merge(explorations: reports)
        for file in files { try shards[file.shard].copy(file.source, to: file.destination, in: folder) }
        for (shard, report) in zip(shards, reports) {
            for exploration in report.explorations where !exploration.findings.isEmpty {
                let traces = Explorer.folderName + "/" + Explorer.traceFolder(of: exploration.scenario.id)
                for name in (try? Disk.names(in: shard.folder.appending(traces).text)) ?? [] {
                    try shard.copy("\(traces)/\(name)", to: "\(traces)/\(name)", in: folder)
                }
            }
        }
        return (report, JUnitReport.encode(report.explorations))
    }
}
