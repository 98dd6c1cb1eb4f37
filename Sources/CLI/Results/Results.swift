import SquallCore
import SquallKit
import SquallReport
import SquallRunner
import SquallScenario

/// What a command that gives a verdict leaves behind: the reports, the last lines on the terminal, and its status.
struct Results {
    static let out: Option = Option(
        name: "--out", value: "DIR", help: "Where results go (Reports/latest)")
    private static let rules: Option = Option(
        name: "--rules", help: "Show each rule's verdict, as a run with real peers does")
    private static let knownFailures: Option = Option(
        name: "--known-failures", value: "FILE", help: "Rules and scenarios that may fail, and must not pass")
    static let options: [Option] = [out, rules, knownFailures]

    let folder: OutputFolder
    let known: KnownFailures
    private let showsRules: Bool

    /// `ids` are those of all the suite's scenarios, whether or not they are to run.
    init(_ arguments: Arguments, orders: [RunOrder], ids: [String], protocols: [ProtocolDescription]) throws {
        let path = arguments.all(Self.knownFailures).last
        known =
            try path.map { KnownFailures(try String(file: $0, contents: Disk.read($0)), file: $0) }
            ?? KnownFailures()
        // A plain word may be the id of a scenario that is not among these.
        let rules = protocols.flatMap(\.rules).map(\.id)
        for entry in known.entries where !rules.contains(entry.id) && !ids.contains(entry.id) {
            guard entry.id.contains(where: { $0 == "." || $0.isWhitespace }) else { continue }
            let advice = Spelling.nearest(to: entry.id, among: rules + ids).map { "did you mean '\($0)'?" }
            throw UsageError(
                "\(entry.position): '\(entry.id)' is no rule or scenario; \(advice ?? "write one id on each line")")
        }
        showsRules = arguments.has(Self.rules)
        folder = try ResultFolder.open(arguments, claiming: ReportFiles.names + orders.flatMap(\.files))
    }

    func publish(_ runs: [RunReport]) throws -> ExitStatus {
        let (table, stale) = (RuleTable(runs), known.stale(after: runs))
        let report = JSONReport.document(runs, stale: stale, producer: Squall.version)
        try ReportFiles.write(report, junit: JUnitReport.encode(runs, stale: stale), to: folder)

        let (passed, excused) = (runs.count(where: \.outcome.passed), runs.count(where: \.isKnownFailure))
        let skipped = runs.count(where: \.outcome.isSkipped)
        let failed = runs.count - passed - excused - skipped
        let files = (runs.count == 1 ? runs[0].files : []) + ReportFiles.mainNames
        let terminal = Terminal.output
        terminal.write(showsRules || table.gradesRealPeers ? table.lines : [])
        terminal.write(stale.flatMap { terminal.lines("failed", .bad, $0.message, at: $0.position) })
        terminal.write(
            [
                "\(passed) passed, \(failed) failed" + (excused > 0 ? ", \(excused) failed as known" : "")
                    + (skipped > 0 ? ", \(skipped) skipped" : "")
            ]
                + files.map(folder.note))
        terminal.annotate(Problem.all(in: report))
        let isInvalid = runs.contains { if case .invalid = $0.outcome.interruption { true } else { false } }
        return isInvalid ? .badInput : failed > 0 || !stale.isEmpty ? .failed : .passed
    }
}
