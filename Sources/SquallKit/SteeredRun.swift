import SquallCore
import SquallModel
import SquallRunner
import SquallScenario
import SquallSimulator

/// A run that is given its steps as it goes, and stops at each event for a ``World`` to hear of it.
final class SteeredRun {
    private final class Inbox: RunListener {
        let topology: Topology
        var events: [(node: NodeID, event: NodeEvent)] = []
        var broken: [String] = []
        /// What has been found overdue, which is found again each time that the world stops.
        var overdue: Set<[String]> = []
        var isCheckingOverdue: Bool = false
        private var counts: [String: Int] = [:]

        init(_ topology: Topology) { self.topology = topology }

        func tap(_ taps: inout Taps) {
            (taps.messages, taps.violations) = (true, true)
            taps.triggers = topology.groups.flatMap(\.role.events).map(\.kind).distinct
        }

        func add(_ record: Record, _ symbols: borrowing SymbolTable) {
            guard case .event(let event) = record.body,
                let type = topology.role(of: record.node).events.first(where: { $0.kind == event.kind })
            else { return }
            events.append((record.node, NodeEvent(event, of: type, symbols)))
        }

        func add(_ violation: Violation) {
            let identity = [violation.rule.id, String(violation.party.node.index), violation.message]
            guard !overdue.contains(identity) else { return }
            if isCheckingOverdue { overdue.insert(identity) }
            counts[violation.rule.id, default: 0] += 1
            guard violation.rule.level == .must, counts[violation.rule.id, default: 0] <= RuleResult.exampleLimit else {
                return
            }
            broken.append(violation.problem(among: topology.directory))
        }

        func takeBroken() -> [String] {
            defer { (broken, counts) = ([], [:]) }
            return broken
        }
    }

    private(set) var run: Run
    private let scenario: Scenario
    private let inbox: Inbox
    private var stepCount: Int = 0

    init(_ scenario: Scenario) throws(SquallError) {
        guard let plan = scenario.plan else { throw Self.error(scenario.diagnostics) }
        scenario.diagnostics.printWarnings()
        let inbox = Inbox(plan.topology)
        do {
            run = try Run(steering: plan, listener: inbox)
        } catch {
            throw Self.error([error])
        }
        (self.scenario, self.inbox) = (scenario, inbox)
    }

    var nodeCount: Int { inbox.topology.directory.count }

    func masking(_ problems: [String]) -> [String] { problems.map { scenario.secrets.masking($0) } }

    /// The step is due now.
    func add(_ keys: [String: Literal], for node: String) throws(SquallError) {
        stepCount += 1
        let timed = keys.adding(["at": Literal(run.now.sinceStart.duration), "name": "call \(stepCount)"])
        let (step, diagnostics) = scenario.step(timed, of: node)
        guard let step else { throw Self.error(diagnostics) }
        diagnostics.printWarnings()
        if case .stop = step.operation { throw SquallError(["\(node): it cannot 'stop', and a world has no end"]) }
        run.add(step)
    }

    /// Goes on to the next events, and returns them. Returns none once it is at `goal` with no step left to take.
    func events(before goal: Instant) throws(SquallError) -> [(node: NodeID, event: NodeEvent)] {
        do {
            while try !run.approach(goal), inbox.events.isEmpty {}
        } catch {
            throw SquallError([error.message])
        }
        defer { inbox.events = [] }
        return inbox.events
    }

    /// The first few violations of each rule, since this was last asked.
    func takeBrokenRules() -> [String] {
        inbox.isCheckingOverdue = true
        run.checkOverdue()
        inbox.isCheckingOverdue = false
        return inbox.takeBroken()
    }

    private static func error(_ diagnostics: [Diagnostic]) -> SquallError {
        SquallError(diagnostics.filter { $0.severity == .error }.map { "\($0.position.file): \($0.message)" })
    }
}
