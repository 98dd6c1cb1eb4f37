import SquallCore
import SquallExplore
import SquallKit
import SquallReport
import SquallRunner
import SquallScenario
import SquallWorkers

/// `squall explore`
enum ExploreCommand {
    private static let seeds: Option = Option(
        name: "--seeds", value: "N", help: "Run this many seeds of each scenario (1000)")
    private static let budget: Option = Option(
        name: "--budget", value: "TIME", help: "Run seeds for this long in all, such as 10m")
    private static let seed: Option = Option(
        name: Suite.seed.name, value: "N", help: "Start with this seed in place of the scenario's")
    private static let first: Option = Option(name: "--first", help: "Stop each scenario at its first finding")
    private static let shrink: Option = Option(
        name: "--shrink", value: "TIME", help: "Shrink each finding for at most this long (25s, or 2m with programs)")
    private static let shard: Option = Shard.option(for: "seed")

    static let command: Command = Command(
        name: "explore", summary: "Search seeds and random faults for failures, and shrink each to a short scenario",
        output: .replaces,
        options: [
            seeds, budget, seed, first, shrink, WorkerPool.jobs, shard, Slurm.option, Suite.set,
            Suite.setFromEnvironment, ProgramOptions.program, ProgramOptions.allow,
            Results.out, .quiet,
        ],
        perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        let time = try arguments.value(budget, "a time above zero, such as 10m") {
            Interval(spelt: $0).flatMap { $0 > .zero ? $0 : nil }
        }
        let count = try arguments.count(seeds) ?? (time == nil ? 1000 : .max)
        let pool = try WorkerPool(arguments)
        let shrinkTime = try arguments.value(shrink, "a time, such as 30s", Interval.init(spelt:))
        let share = try Shard(arguments)
        let suite = try Suite(arguments, protocols: protocols)
        suite.printDiagnostics()
        guard suite.isSound else { return .badInput }

        let folder = try ResultFolder.open(arguments, claiming: ReportFiles.names)
        let work = try Work(command, arguments, of: suite)
        if let slurm = try Slurm(work, arguments, in: folder) { return try slurm.carryOut() }
        let scenarios = suite.identified
        try Memory.admit(scenarios.map(\.plan))
        let progress = Progress(total: scenarios.count)
        let explorer = Explorer(
            protocols, pool: pool, folder: folder, shrinkTime: shrinkTime, stopsAtFirst: arguments.has(first),
            producer: Squall.version,
            supervisor: TerminalSupervisor(progress: progress, remains: Signals.partialReports))
        Signals.watch()
        for (index, (id, scenario, plan)) in scenarios.enumerated() {
            let deadline = time.map { ContinuousClock.now + .nanoseconds($0.nanoseconds / scenarios.count) }
            let order = Search.Order(first: plan.seed, count: count, shard: share, deadline: deadline)
            try explorer.explore(scenario, plan, id: id, order) {
                progress.finish(index, lines: ExplorationSummary($0, in: folder).lines)
            }
        }
        let failed = explorer.explorations.count { !$0.passed }
        Terminal.output.write(
            ["\(scenarios.count - failed) passed, \(failed) failed"] + ReportFiles.mainNames.map(folder.note))
        Terminal.output.annotate(Problem.all(in: explorer.report))
        let isUnplayable = explorer.explorations.contains {
            $0.hasPrograms && $0.findings.contains { $0.symptom.kind == .invalid }
        }
        let status: ExitStatus = isUnplayable ? .badInput : failed > 0 ? .failed : .passed
        try FinishedShard.sign(work, arguments, in: folder, status: status)
        return status
    }
}
