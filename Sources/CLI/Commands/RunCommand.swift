import Dispatch
import SquallCore
import SquallRealPeers
import SquallReport
import SquallRunner
import SquallScenario
import SquallWorkers
import Synchronization

/// `squall run`
enum RunCommand {
    private static let tag: Option = Option(
        name: "--tag", value: "TAG", help: "Run only scenarios with this tag; may be repeated")
    private static let jobs: Option = Option(name: "--jobs", value: "N", help: "Run this many scenarios at once (1)")
    private static let shard: Option = Shard.option(for: "scenario")

    static let command: Command = Command(
        name: "run", summary: "Run scenarios, and judge their expectations and the protocols' rules",
        output: .replaces,
        options: [Suite.seed, Suite.set, Suite.setFromEnvironment] + ProgramOptions.options + Results.options
            + RunOrder.options
            + [tag, jobs, shard, Slurm.option] + WiringOptions.ofTargets + [.quiet],
        perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        let workers = try arguments.count(jobs) ?? 1
        let suite = try Suite(arguments, protocols: protocols)
        suite.printDiagnostics()
        guard suite.isSound else { return .badInput }

        let orders = try orders(for: suite, arguments)
        guard orders.count <= 1 || !arguments.has(CaptureOptions.pipeOption) else {
            throw UsageError("--pcap-to takes one scenario at a time")
        }
        let results = try Results(arguments, orders: orders, ids: suite.identified.map(\.id), protocols: protocols)
        let work = try Work(command, arguments, of: suite, known: results.known)
        if let slurm = try Slurm(work, arguments, in: results.folder) { return try slurm.carryOut() }
        try Memory.admit(orders.map(\.plan))
        Signals.watch()
        let runs = try carryOut(orders, workers: workers, for: results)
        // A quiet command says nothing of what passed, but a pass that tried nothing must not go unremarked.
        for run in runs where Terminal.isQuiet && run.outcome.passed {
            Terminal.errors.write(run.outcome.warnings.flatMap(Terminal.errors.lines))
        }
        let status = try results.publish(runs)
        if orders.contains(where: \.takesRealTime) { try Signals.check(leaving: Signals.partialReports) }
        try FinishedShard.sign(
            work, arguments, in: results.folder, status: status, stale: results.known.stale(after: runs))
        return status
    }

    private static func orders(for suite: Suite, _ arguments: Arguments) throws(UsageError) -> [RunOrder] {
        let chosen = suite.identified.filter {
            !arguments.has(tag) || $0.plan.tags.contains(where: arguments.all(tag).contains)
        }
        if chosen.isEmpty, let wanted = arguments.all(tag).first {
            let known = Set(suite.identified.flatMap(\.plan.tags)).sorted()
            throw UsageError("no scenario has the tag '\(wanted)'; \(Spelling.advice(for: wanted, among: known))")
        }
        let orders = try chosen.map { id, scenario, plan throws(UsageError) in
            try RunOrder(command.name, id: id, scenario, plan, of: suite, arguments)
        }
        return orders.indices.filter(try Shard(arguments).owns).map { orders[$0] }
    }

    /// Runs share nothing, so each worker takes the next one until none is left or one cannot write its files.
    private static func carryOut(_ orders: [RunOrder], workers: Int, for results: Results) throws -> [RunReport] {
        let progress = Progress(total: orders.count)
        let next = Atomic(0)
        let deadServers = DeadServers()
        let runs = Mutex<[Int: Result<RunReport, any Error>]>([:])
        DispatchQueue.concurrentPerform(iterations: min(workers, orders.count)) { _ in
            while case let index = next.add(1, ordering: .relaxed).oldValue, index < orders.count {
                deadServers.awaitRestarts(of: orders[index].wiring)
                let (order, start) = (orders[index], ContinuousClock.now)
                let result = Result {
                    try order.carryOut(for: results, deadServers: deadServers) {
                        progress.update(index, id: order.id, at: $0, of: order.plan.end)
                    }
                }
                runs.withLock { $0[index] = result }
                progress.finish(index, lines: (try? Summary(run: result.get(), since: start).lines) ?? [])
                let isOver = (try? result.get()) == nil || order.takesRealTime && Signals.hasCome
                if isOver { next.store(orders.count, ordering: .relaxed) }
            }
        }
        return try runs.withLock { $0 }.sorted { $0.key < $1.key }.map { try $0.value.get() }
    }
}
