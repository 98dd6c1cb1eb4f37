import SquallCore
import SquallModel

/// Shows each record to the checker of its node's protocol, and sums up what the checkers find.
struct RuleLog: ~Copyable {
    /// A `violates` expectation, and the violations that met it.
    struct Demand {
        let expectation: Expectation
        let rule: String
        var first: Violation?
        var count: Int = 0

        func isMet(by violation: Violation) -> Bool {
            violation.rule.id == rule && expectation.who?.contains(violation.party.node) != false
                && expectation.period.window.contains(violation.time)
        }
    }

    /// Those found since it was last emptied. Nil if nobody asks.
    var fresh: [Violation]?
    private let directory: NodeDirectory
    private var protocolCheckers: Table<ProtocolChecker> = Table()
    /// For each node, its protocol's protocol checker or -1.
    private var checkerIndices: Table<Int8>
    /// That of the rules for all programs, if there are any.
    private var programIndex: Int?
    private let hasPlainPrograms: Bool
    private var results: [RuleResult] = []
    /// For each protocol checker, where each of its rules is among the results.
    private var places: [[Int]] = []
    private var demands: [Demand] = []

    init(_ topology: Topology) {
        directory = topology.directory
        hasPlainPrograms = topology.groups.contains(where: \.role.isPlainProgram)
        checkerIndices = Table(repeating: -1, count: directory.count)
        var indices: [String: Int8] = [:]
        for (entry, group) in zip(directory.entries, topology.groups) {
            guard let ruleChecking = group.protocol.ruleChecking else { continue }
            let index = indices[group.protocol.name] ?? Int8(add(ruleChecking, topology))
            indices[group.protocol.name] = index
            for node in entry.nodes { checkerIndices[node] = index }
        }
        if !topology.programs.isEmpty, topology.capture == nil {
            programIndex = add(ProgramChecker.ruleChecking, topology)
        }
    }

    /// Returns the index of its protocol checker.
    private mutating func add(_ ruleChecking: RuleChecking, _ topology: Topology) -> Int {
        protocolCheckers.append(ProtocolChecker(ruleChecking, topology))
        // Protocols share the rules of HTTP and WebSocket.
        let known = results.count
        var own: [Int] = []
        for (_, rule) in ruleChecking.entries {
            let place = results[..<known].firstIndex { $0.rule.id == rule.id }
            if place == nil { results.append(RuleResult(rule)) }
            own.append(place ?? results.count - 1)
        }
        places.append(own)
        return protocolCheckers.count - 1
    }

    /// Returns the index to ask for its verdict by.
    mutating func expect(_ expectation: Expectation, rule: String) -> Int {
        demands.append(Demand(expectation: expectation, rule: rule))
        return demands.count - 1
    }

    @inline(__always) mutating func advance(to time: Instant) {
        for index in protocolCheckers.indices { hear(index) { $0.advance(to: time) } }
    }

    /// Gives the protocol checker of the node's protocol a record to look at.
    @inline(__always) mutating func show(_ node: NodeID, _ show: (inout ProtocolChecker) -> Void) {
        if checkerIndices[node.index] >= 0 { hear(Int(checkerIndices[node.index]), show) }
    }

    /// A program with no role may speak anything, so its connections are not judged.
    @inline(__always) mutating func show(_ change: StreamChange, on flow: Flow, from node: NodeID) {
        if hasPlainPrograms, checkerIndices[flow.destination.node.index] < 0 { return }
        show(node) { $0.checker.watch(change, on: flow, &$0.context) }
    }

    mutating func show(copiesOf bytes: Bytes, on flows: borrowing Table<Flow>, from node: NodeID) {
        guard hasPlainPrograms else { return show(node) { $0.checker.watch(copiesOf: bytes, on: flows, &$0.context) } }
        for index in flows.indices { show(.data(bytes), on: flows[index], from: node) }
    }

    mutating func show(settled flows: borrowing Table<Flow>, from node: NodeID) {
        guard hasPlainPrograms else { return show(node) { $0.checker.watch(settled: flows, &$0.context) } }
        for index in flows.indices { show(.settled, on: flows[index], from: node) }
    }

    mutating func show(_ note: ProgramNote, from node: NodeID, _ symbols: borrowing SymbolTable) {
        guard let programIndex else { return }
        hear(programIndex) { $0.checker.watch(.program(note), on: node, symbols, &$0.context) }
    }

    /// The connection that the flow probably belongs to. Mutating only so that it copies nothing.
    @inline(__always) mutating func prefetch(_ flow: Flow, carriesData: Bool) {
        let (sender, receiver) = (flow.source.node.index, flow.destination.node.index)
        guard case let index = Int(checkerIndices[sender]), index >= 0 else { return }
        let slot = max(
            protocolCheckers[index].context.usualConnections[receiver],
            protocolCheckers[index].context.usualConnections[sender])
        protocolCheckers[index].context.connectionMemory?.prefetch(Int(slot), size: carriesData ? .max : 128)
        if carriesData { protocolCheckers[index].context.viewMemory?.prefetch(Int(slot), size: 128) }
    }

    /// Passes on what the checkers have found of levels.
    @inline(__always) mutating func moveLevels(of meter: inout Meter) {
        for index in protocolCheckers.indices where !protocolCheckers[index].context.shifts.isEmpty {
            for shift in protocolCheckers[index].context.shifts { meter.add(shift) }
            protocolCheckers[index].context.shifts.removeAll(keepingCapacity: true)
        }
    }

    var unreadable: Int { protocolCheckers.indices.reduce(0) { $0 + protocolCheckers[$1].context.unreadable } }

    var hasSeenOwnKey: Bool { protocolCheckers.indices.contains { protocolCheckers[$0].context.hasSeenOwnKey } }

    /// Of a metric that a checker keeps.
    mutating func caveat(about metric: Metric, among nodes: NodeSet?) -> Caveat? {
        guard case .own(let measure) = metric else { return nil }
        for index in protocolCheckers.indices {
            let caveat = protocolCheckers[index].caveat(about: measure.gauge, among: nodes)
            if caveat != nil { return caveat }
        }
        return nil
    }

    mutating func checkOverdue() {
        for index in protocolCheckers.indices { hear(index) { $0.checker.checkOverdue(&$0.context) } }
    }

    mutating func finish() -> [RuleResult] {
        checkOverdue()
        for index in protocolCheckers.indices {
            hear(index) { $0.checker.finish(&$0.context) }
            for ((number, _), result) in zip(protocolCheckers[index].entries, places[index]) {
                let real = protocolCheckers[index].context.exercised(number, byRealPeers: true)
                results[result].real.exercised += real
                results[result].all.exercised +=
                    real + protocolCheckers[index].context.exercised(number, byRealPeers: false)
            }
        }
        return results
    }

    /// Call it after ``finish()``. Nil if the violation was up to a script that a partner's failure stopped.
    func verdict(_ index: Int) -> Verdict? {
        let demand = demands[index]
        guard let first = demand.first else {
            let stopped = protocolCheckers.indices.flatMap { protocolCheckers[$0].context.stoppedScripts }
            if stopped.contains(where: { demand.expectation.who?.contains($0) == true }) { return nil }
            let tally = results.first { $0.rule.id == demand.rule }?.all ?? RuleResult.Tally()
            let seen =
                switch tally.verdict {
                case .idle, .unjudged: "it was never exercised"
                case .held: "it held in \(tally.exercised.of("exercise"))"
                case .broken, .expected: "it was broken only by other nodes or at other times"
                }
            return Verdict(demand.expectation, seen: seen, passed: false)
        }
        let seen = "\(demand.count.of("violation")), the first by \(directory.name(of: first.party.node))"
        return Verdict(demand.expectation, seen: "\(seen) at \(first.time): \(first.message)", passed: true)
    }

    @inline(__always) private mutating func hear(_ index: Int, _ body: (inout ProtocolChecker) -> Void) {
        body(&protocolCheckers[index])
        if !protocolCheckers[index].context.violations.isEmpty { collect(from: index) }
    }

    @inline(never) private mutating func collect(from protocolChecker: Int) {
        for violation in protocolCheckers[protocolChecker].context.violations {
            guard let result = results.firstIndex(where: { $0.rule.id == violation.rule.id }) else { continue }
            let met = demands.indices.filter { demands[$0].isMet(by: violation) }
            for index in met {
                demands[index].count += 1
                demands[index].first = demands[index].first ?? violation
            }
            var tally = RuleResult.Tally()
            if met.isEmpty { tally.violations = 1 } else { tally.expected = 1 }
            results[result].all += tally
            if violation.party.isReal { results[result].real += tally }
            if met.isEmpty, results[result].examples.count < RuleResult.exampleLimit {
                results[result].examples.append(violation)
            }
        }
        let violations = protocolCheckers[protocolChecker].context.violations
        fresh? += violations
        protocolCheckers[protocolChecker].context.violations = []
    }
}
