import SquallCore
import SquallModel
import SquallReport
import SquallRunner

/// `squall story`
enum StoryCommand {
    private static let node: Option = Option(name: "--node", value: "NODE", help: "Tell of this node")
    private static let message: Option = Option(
        name: "--message", value: "TEXT", help: "Tell of the messages that hold this text")

    static let command: Command = Command(
        name: "story", summary: "Tell what happened to one node or one message, with frame numbers", operands: "FILE",
        note: "Without --node or --message, it tells what led to the failure.",
        output: .adds,
        options: [node, message, Suite.seed, Suite.set, Suite.setFromEnvironment] + ProgramOptions.options + [
            Results.out
        ]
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
        try Memory.admit([plan])
        Signals.watch()
        let place = try Self.place(for: id, plan, in: FilePath(ResultFolder.path(arguments)))
        let paths = RunFiles(id: place, plan).paths
        let folder = try ResultFolder.open(arguments, claiming: paths)
        let subject = nodes == nil && text == nil ? nil : Story.Subject(nodes: nodes, text: text.map { Bytes($0) })
        let artifacts = try RunArtifacts(of: plan, about: subject, in: folder, as: place) { _ in try Signals.check() }
        if case .invalid(let diagnostic) = artifacts.outcome.interruption {
            Terminal.errors.write(Terminal.errors.lines(diagnostic))
            return .badInput
        }
        let nothing = text.map { "No message or event holds '\(plan.secrets.masking($0))'." } ?? "Nothing happened."
        Terminal.output.write(
            ((artifacts.entries.isEmpty ? [nothing] : artifacts.entries.lines)
                + paths.map { "Wrote " + folder.path.appending($0).text }).map(\.printable))
        return artifacts.outcome.passed ? .passed : .failed
    }

    /// The folder for the story's files. Those that the report has of another run under this id are not to be replaced.
    private static func place(for id: String, _ plan: Plan, in folder: FilePath) throws -> String {
        let path = folder.appending(ReportFiles.reportName).text
        let runs = (try? ReportReader.report(at: path))?.runs ?? []
        let files = RunFiles(id: id, plan).paths
        guard let run = runs.first(where: { $0.files.contains(where: files.contains) }) else { return id }
        let digest = try Run.outcome(of: plan) { _ in try Signals.check() }.digest
        return run.digest == digest.hex ? id : id + "/story"
    }
}
