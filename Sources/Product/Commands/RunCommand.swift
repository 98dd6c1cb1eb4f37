import Dispatch
import SquallCore
import SquallKit
import SquallReport
import SquallScenario
import Synchronization

/// `squall run`
enum RunCommand {
    static let reportName: String = "report.json"
    private static let junitName: String = "junit.xml"

    private static let out: Option = Option(
        name: "--out", value: "DIR", help: "Where report.json and junit.xml go (Reports/latest)")
    private static let pcap: Option = Option(name: "--pcap", help: "Capture every packet to DIR/SCENARIO/capture.pcap")
    private static let pcapAt: Option = Option(
        name: "--pcap-at", value: "NODE", help: "Capture only what this node sends and receives")
    private static let trace: Option = Option(name: "--trace", help: "Write every event to DIR/SCENARIO/trace.jsonl")
    private static let tag: Option = Option(
        name: "--tag", value: "TAG", help: "Run only scenarios with this tag; may be repeated")
    private static let jobs: Option = Option(name: "--jobs", value: "N", help: "Run this many scenarios at once (1)")
    private static let shard: Option = Option(
        name: "--shard", value: "I/N", help: "Run every Nth scenario, starting with the Ith")

    static let command: Command = Command(
        name: "run", summary: "Run scenarios and judge their expectations",
        options: [Suite.seed, Suite.set, out, pcap, pcapAt, trace, tag, jobs, shard], perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        let workers = try arguments.value(jobs, "a whole number from 1") { Int($0).flatMap { $0 > 0 ? $0 : nil } } ?? 1
        let suite = try Suite(arguments, protocols: protocols)
        suite.printDiagnostics()
        guard suite.isSound else { return .badInput }

        let orders = try orders(for: suite, arguments)
        let folder = try OutputFolder(
            arguments.all(out).last ?? "Reports/latest", claiming: [reportName, junitName] + orders.flatMap(\.files))
        Signals.watch()
        let runs = try carryOut(orders, workers: workers, in: folder)
        try folder.write(JSONReport.encode(runs, producer: Squall.version), to: reportName)
        try folder.write(JUnitReport.encode(runs), to: junitName)

        let failed = runs.count { !$0.outcome.passed }
        let files = runs.count == 1 ? runs[0].files + [reportName] : [reportName]
        Terminal.output.write(
            ["\(runs.count - failed) passed, \(failed) failed"]
                + files.map { "Wrote " + folder.path.appending($0).text.printable })
        let isInvalid = runs.contains { if case .invalid = $0.outcome.interruption { true } else { false } }
        return isInvalid ? .badInput : failed > 0 ? .failed : .passed
    }

    /// Ids are given out before any scenario is left out, so that shards agree on them.
    private static func orders(for suite: Suite, _ arguments: Arguments) throws(UsageError) -> [RunOrder] {
        var taken: Set<String> = [reportName, junitName]
        var orders: [RunOrder] = []
        for scenario in suite.scenarios {
            guard let plan = scenario.plan else { continue }
            let stem = FilePath(scenario.path).stem
            var (id, number) = (stem, 1)
            while !taken.insert(id.lowercased()).inserted { (id, number) = ("\(stem)-\(number + 1)", number + 1) }
            guard !arguments.has(tag) || plan.tags.contains(where: arguments.all(tag).contains) else { continue }

            var order = RunOrder(id: id, file: scenario.path, plan: plan, isTraced: arguments.has(trace))
            order.parameters = suite.parameters.filter { scenario.parameters.contains($0.key) }
            if arguments.has(pcap) { order.capture = .everywhere }
            if let name = arguments.all(pcapAt).last {
                order.capture = .at(try node(name, in: plan, file: scenario.path))
            }
            orders.append(order)
        }
        if orders.isEmpty, let wanted = arguments.all(tag).first {
            let known = Set(suite.scenarios.flatMap { $0.plan?.tags ?? [] }).sorted()
            throw UsageError("no scenario has the tag '\(wanted)'; \(Spelling.advice(for: wanted, among: known))")
        }
        let share = try arguments.value(shard, "I/N with I from 1 to N") { text -> (index: Int, count: Int)? in
            let parts = text.split(separator: "/", omittingEmptySubsequences: false).map { Int($0) ?? 0 }
            return parts.count == 2 && parts[0] >= 1 && parts[0] <= parts[1] ? (parts[0] - 1, parts[1]) : nil
        }
        let (index, count) = share ?? (0, 1)
        return orders.indices.filter { $0 % count == index }.map { orders[$0] }
    }

    private static func node(_ name: String, in plan: Plan, file: String) throws(UsageError) -> NodeID {
        let directory = plan.topology.directory
        guard let node = directory.node(named: name) else {
            let examples = directory.entries.map { directory.name(of: NodeID($0.nodes.lowerBound)) }
            throw UsageError(
                "--pcap-at takes one node, and \(file) has no '\(name)'; \(Spelling.advice(for: name, among: examples))"
            )
        }
        return node
    }

    /// Runs share nothing, so each worker takes the next one until none is left or one cannot write its files.
    private static func carryOut(_ orders: [RunOrder], workers: Int, in folder: OutputFolder) throws -> [RunReport] {
        let progress = Progress(total: orders.count)
        let next = Atomic(0)
        let results = Mutex<[Int: Result<RunReport, any Error>]>([:])
        DispatchQueue.concurrentPerform(iterations: min(workers, orders.count)) { _ in
            while case let index = next.add(1, ordering: .relaxed).oldValue, index < orders.count {
                let (order, start) = (orders[index], ContinuousClock.now)
                let result = Result {
                    try order.carryOut(in: folder) { progress.update(index, id: order.id, at: $0, of: order.plan.end) }
                }
                results.withLock { $0[index] = result }
                let elapsed = Interval(seconds: (ContinuousClock.now - start) / .seconds(1))
                progress.finish(index, lines: (try? Summary(run: result.get(), elapsed: elapsed).lines) ?? [])
                if case .failure = result { next.store(orders.count, ordering: .relaxed) }
            }
        }
        return try results.withLock { $0 }.sorted { $0.key < $1.key }.map { try $0.value.get() }
    }
}
