import SquallCore
import SquallModel
import SquallRunner
import SquallScenario
import SquallSweep

/// The one scenario file of a command that runs it at each point of a grid.
struct LoadedExperiment {
    let id: String
    let scenario: Scenario
    let suite: Suite
    let experiment: Experiment

    /// Nil after printing the errors in the file.
    init?(
        _ arguments: Arguments, of command: Command, protocols: [ProtocolDescription],
        grid: (Scenario) throws -> Grid
    ) throws {
        guard arguments.paths.count == 1, !Disk.isFolder(arguments.paths[0]) else {
            throw UsageError("\(command.name) takes one scenario file; see squall \(command.name) --help")
        }
        let read = Disk.remembering()
        let suite = try Suite(arguments, protocols: protocols, read: read)
        if !suite.isSound { suite.printDiagnostics() }
        guard let (id, scenario, plan) = suite.identified.first else { return nil }
        let source = Experiment.Source(path: scenario.path, loader: suite.loader, read: read)
        self.id = id
        self.scenario = scenario
        self.suite = suite
        experiment = try Self.showingErrors {
            try Experiment(source, plan, over: grid(scenario), masking: KnownSecrets.masking)
        }
    }

    /// Prints the errors of a point at which the scenario does not load.
    static func showingErrors<Value>(of work: () throws -> Value) throws -> Value {
        do {
            return try work()
        } catch let point as Experiment.InvalidPoint {
            Terminal.errors.write(point.errors.flatMap(Terminal.errors.lines))
            ResultFolder.noteFailureToLoad()
            throw point
        }
    }
}
