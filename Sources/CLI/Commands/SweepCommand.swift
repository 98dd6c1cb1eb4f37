import SquallCore
import SquallKit
import SquallModel
import SquallReport
import SquallRunner
import SquallSweep
import SquallWorkers

/// `squall sweep`
enum SweepCommand {
    private static let seed: Option = Option(
        name: Suite.seed.name, value: "N", help: "Start with this seed in place of the scenario's")
    static let dryRun: Option = Option(name: "--dry-run", help: "Check the grid and count its runs")
    private static let metric: Option = Option(
        name: "--metric", value: "NAME", help: "Show this metric in place of those expected; may be repeated")
    private static let tableName: String = "sweep.csv"
    static let files: [String] = ReportFiles.names + [tableName]

    static let command: Command = Command(
        name: "sweep", summary: "Run a scenario over a grid of values and seeds, and say how sure each figure is",
        operands: "FILE", note: "A NAME is a parameter, or a path such as hub.options.send_buffer or viewer.link.loss.",
        output: .replaces,
        options: Grid.options + [
            seed, Suite.set, Suite.setFromEnvironment, ProgramOptions.program, ProgramOptions.allow, metric, dryRun,
            WorkerPool.jobs,
            Shard.option(for: "run"),
            Slurm.option, Results.out,
            .quiet,
        ] + WiringOptions.ofTargets, perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        let (shard, pool) = (try Shard(arguments), try WorkerPool(arguments))
        let loaded = try LoadedExperiment(arguments, of: command, protocols: protocols) { try Grid(arguments, for: $0) }
        guard let loaded else { return .badInput }
        let (experiment, targets) = (loaded.experiment, try targets(arguments, for: loaded))
        Terminal.errors.write(experiment.warnings.flatMap(Terminal.errors.lines))
        let words =
            ["squall", "run"] + loaded.suite.words(for: loaded.scenario, seed: nil) + WiringOptions.words(arguments)
        var sweep = try experiment.emptySweep(id: loaded.id, command: words.shellLine, showing: arguments.all(metric))
        let schedule = Schedule(experiment.grid, shard)
        guard !arguments.has(dryRun) else {
            Terminal.output.write(outline(of: experiment, runs: schedule.runCount))
            return .passed
        }

        let folder = try ResultFolder.open(arguments, claiming: files)
        let work = try Work(command, arguments, inputs: experiment.fingerprint)
        if let slurm = try Slurm(work, arguments, in: folder) { return try slurm.carryOut() }
        // A search need not come near its far end.
        if experiment.grid.searched == nil { try Memory.admit([experiment.largest]) }
        // Nothing tells whether a program or a real server has been changed since, so its earlier runs are not used.
        let resumes = experiment.largest.topology.programs.isEmpty && targets == nil
        let journal = try Journal(inputs: work.inputs, shard, in: folder, resumes: resumes)
        var sweeper = Sweeper(experiment, id: sweep.id, schedule, journal)
        if sweeper.finishedCount > 0 { Terminal.output.write(["Resuming after \(sweeper.finishedCount.of("run"))"]) }
        Signals.watch()
        let progress = Progress(total: 1)
        let supervisor = TerminalSupervisor(
            progress: progress, remains: resumes ? "the same command resumes the sweep" : "no report was written")
        sweep.points = try LoadedExperiment.showingErrors {
            guard let targets else { return try sweeper.finish(with: pool, under: supervisor) }
            return try sweeper.finish(under: supervisor) { try targets.outcome(of: $0, listeners: []) }
        }
        progress.clear()
        if let reason = sweeper.whyStopped {
            if !sweep.points.isEmpty { _ = try publish(sweep, to: folder) }
            journal.remove()
            Terminal.fail("the sweep stopped early: \(reason)")
            return .failed
        }
        let status = try publish(sweep, to: folder)
        // The journal stays, so that with more memory only the runs that lacked it are made again.
        if let error = sweeper.outOfMemory { throw error }
        try FinishedShard.sign(work, arguments, in: folder, status: status)
        journal.remove()
        return status
    }

    /// Nil if all nodes are simulated.
    private static func targets(_ arguments: Arguments, for loaded: LoadedExperiment) throws(UsageError) -> Targets? {
        let targets = try Targets(arguments, for: loaded)
        guard arguments.has(WiringOptions.target) else { return nil }
        if let option = [WorkerPool.jobs, Shard.option(), Slurm.option].first(where: arguments.has) {
            throw UsageError(
                "runs against a real server go one at a time, or they would load it together; remove \(option.name)")
        }
        return targets
    }

    static func publish(_ sweep: Sweep, to folder: OutputFolder) throws -> ExitStatus {
        let report = JSONReport.document(sweep, producer: Squall.version)
        try ReportFiles.write(report, junit: JUnitReport.encode(sweep), beside: [(tableName, sweep.csv)], to: folder)
        let runs = sweep.points.flatMap(\.runs)
        Terminal.output.write(
            SweepSummary(sweep).lines + ["\(runs.count(where: \.passed)) of \(runs.count.of("run")) passed"]
                + [tableName, ReportFiles.pageName].map(folder.note))
        for warning in sweep.warnings { Terminal.warn(warning) }
        Terminal.output.annotate(Problem.all(in: report))
        return runs.flatMap(\.failures).contains { $0.kind == .invalid } ? .badInput : sweep.passed ? .passed : .failed
    }

    private static func outline(of experiment: Experiment, runs: Int) -> [String] {
        let grid = experiment.maskedGrid
        let axes = grid.axes.map { axis in
            let values = axis.coordinates.map(\.value.printable)
            let listed = values.count <= 8 ? values : values.prefix(3) + ["..."] + values.suffix(1)
            return [axis.name.printable, String(values.count), listed.joined(separator: ", ")]
        }
        return (axes + [["seeds", String(grid.seedCount), "from \(experiment.firstSeed)"]]).aligned
            + [(grid.searched == nil ? "" : "At most ") + runs.of("run")]
    }
}
