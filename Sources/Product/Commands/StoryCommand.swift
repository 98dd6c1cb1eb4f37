import SquallCore
import SquallKit
import SquallReport
import SquallWire

/// `squall story`
enum StoryCommand {
    private static let node: Option = Option(name: "--node", value: "NODE", help: "Tell of this node")
    private static let message: Option = Option(
        name: "--message", value: "TEXT", help: "Tell of the messages that hold this text")

    static let command: Command = Command(
        name: "story", summary: "Tell what happened to one node or one message, with frame numbers", operands: "FILE",
        note: "Without --node or --message, it tells what led to the failure.",
        options: [node, message, Suite.seed, Suite.set, Suite.setFromEnvironment, Results.out]
    ) { arguments, protocols in
        let suite = try Suite(arguments, protocols: protocols)
        suite.printDiagnostics()
        guard suite.isSound else { return .badInput }
        guard suite.identified.count == 1, let (id, scenario, plan) = suite.identified.first else {
            throw UsageError("story takes one scenario file")
        }
        let nodes = try arguments.all(node).last.map {
            NodeSet(try plan.node(named: $0, for: node, file: scenario.path))
        }
        let text = arguments.all(message).last
        let paths = RunFiles(id: id, plan).paths
        let folder = try ResultFolder.open(arguments, claiming: paths, adding: true)
        try Memory.admit([plan])
        Signals.watch()
        let subject = nodes == nil && text == nil ? nil : Story.Subject(nodes: nodes, text: text.map { Bytes($0) })
        let exhibit = try Exhibit(of: plan, about: subject, in: folder, as: id) { _ in try Signals.check() }
        if !isAboutResult(in: folder, scenario.path, digest: exhibit.outcome.digest) {
            try ResultFolder.replaceEarlierResult(in: folder, by: paths)
        }
        if case .invalid(let diagnostic) = exhibit.outcome.interruption {
            Terminal.errors.write(Terminal.errors.lines(diagnostic))
            return .badInput
        }
        let nothing = text.map { "No message or event holds '\(plan.secrets.masking($0))'." } ?? "Nothing happened."
        Terminal.output.write(
            ((exhibit.entries.isEmpty ? [nothing] : exhibit.entries.lines)
                + paths.map { "Wrote " + folder.path.appending($0).text }).map(\.printable))
        return exhibit.outcome.passed ? .passed : .failed
    }

    /// Whether the folder's report has this very run, or this file as one of its shrunk scenarios.
    private static func isAboutResult(in folder: OutputFolder, _ file: String, digest: Fingerprint) -> Bool {
        let path = folder.path.appending(Results.reportName).text
        guard let report = try? ReportFile.parse(ReportFile.read(path), from: path) else { return false }
        let points = report["sweep"]?["points"].list ?? []
        let digests = report["runs"].list.map { $0["digest"].words } + points.flatMap { $0["digests"].texts }
        let files = JSONReport.files(namedIn: report).compactMap { folder.path.appending($0).real?.text }
        return digests.contains(digest.hex) || files.contains(FilePath(file).real?.text ?? file)
    }
}

extension [StoryEntry] {
    var lines: [String] { map { $0.row.map(\.printable) }.aligned }
}
