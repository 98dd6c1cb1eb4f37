import Glibc
import SquallCore
import SquallKit
import SquallRunner
import SquallScenario
import SquallWorkers

extension Squall {
    static let commands: [Command] = [
        NewCommand.command, RunCommand.command, ExploreCommand.command, SweepCommand.command, MergeCommand.command,
        CompareCommand.command, CalibrateCommand.command,
        StoryCommand.command, CheckCommand.command,
        ValidateCommand.command,
        ServeCommand.command, ExplainCommand.command, WiresharkCommand.command, SchemaCommand.command,
        CompletionsCommand.command, ManualCommand.command,
    ]

    /// Runs the command line with these protocols, and exits.
    public static func main(protocols: [ProtocolDescription]) -> Never {
        // A reader that leaves early, such as `head`, must not stop the reports from being written.
        signal(SIGPIPE, SIG_IGN)
        // Past `ulimit -f`, a write is to fail as it does on a full disk.
        signal(SIGXFSZ, SIG_IGN)
        Terminal.reserveDescriptors()
        preferHugeHeap()
        let isWorker = CommandLine.arguments.dropFirst().first == WorkerLoop.name
        Memory.watch(exitingWith: isWorker ? WorkerLoop.outOfMemory : ExitStatus.badInput.rawValue)
        do {
            let status = try perform(CommandLine.arguments, protocols: protocols)
            try Terminal.checkOutput()
            exit(status.rawValue)
        } catch let interrupted as Signals.Interrupted {
            Terminal.errors.write(["", "squall: interrupted; \(interrupted.remains)"])
            // Dying of the signal tells a calling script to stop too.
            signal(interrupted.number, SIG_DFL)
            raise(interrupted.number)
            exit(128 + interrupted.number)
        } catch {
            Terminal.fail("\(error)")
            exit(ExitStatus.badInput.rawValue)
        }
    }

    private static func perform(_ words: [String], protocols: [ProtocolDescription]) throws -> ExitStatus {
        var words = words.dropFirst()
        if words.first == "help" { words = words.dropFirst() + ["--help"] }
        switch words.popFirst() {
        case nil:
            Terminal.errors.write(Help.overview(commands))
            return .badInput
        case "--help", "-h":
            Terminal.output.write(Help.overview(commands))
        case "--version":
            Terminal.output.write(["squall \(version)"])
        case WorkerLoop.name:
            return WorkerLoop.run(protocols) ? .passed : .badInput
        case let name?:
            guard let command = commands.first(where: { $0.name == name }) else {
                let advice = Spelling.advice(for: name, among: commands.map(\.name) + ["--help", "--version"])
                throw UsageError("unknown command '\(name)'; \(advice)")
            }
            let arguments = try Arguments(words, options: command.allOptions)
            guard !arguments.has(.version) else { return try perform(["", "--version"], protocols: protocols) }
            guard arguments.has(.help) else { return try perform(command, arguments, protocols) }
            Terminal.output.write(Help.page(command))
        }
        return .passed
    }

    private static func perform(_ command: Command, _ arguments: Arguments, _ protocols: [ProtocolDescription]) throws
        -> ExitStatus
    {
        if arguments.has(.quiet) { Terminal.hush() }
        var status = ExitStatus.badInput
        defer { if status != .passed { Terminal.speakUp() } }
        status = try ResultFolder.tidying(after: command, arguments) { try command.perform(arguments, protocols) }
        return status
    }
}
