import SquallCore
import SquallModel

/// Every client's outages: the source of `recovery`, `detection` and `unrecovered`, and of each fault's time to recover.
struct OutageLog: ~Copyable {
    /// A real client does not say when it is ready, so that is once it holds again all the channels that it held.
    private struct RealClient {
        var held: Set<Symbol> = []
        var missing: Set<Symbol> = []
    }

    /// Only for a run that someone will look at.
    var causes: OutageCauses?
    private var services: Table<Service>
    private var realClients: [NodeID: RealClient]

    init(_ topology: Topology) {
        services = Table(repeating: Service(), count: topology.directory.count)
        realClients = Dictionary(uniqueKeysWithValues: topology.callers.map { ($0, RealClient()) })
    }

    subscript(node: NodeID) -> Service { services[node.index] }

    mutating func add(_ note: Note, from node: NodeID, at now: Instant, _ tallies: inout Tallies) {
        guard let note = realClients.isEmpty ? note : translate(note, of: node) else { return }
        checkWait(of: node, at: now, &tallies)
        change(node, &tallies) { $0.add(note, at: now) }
    }

    mutating func crashed(_ node: NodeID, at now: Instant, _ tallies: inout Tallies) {
        checkWait(of: node, at: now, &tallies)
        change(node, &tallies) { $0.crash(at: now) }
    }

    /// The run is over: who has waited too long is out, and who has crashed will not be back.
    mutating func finish(at end: Instant, _ tallies: inout Tallies) {
        for node in services.indices.lazy.map(NodeID.init) {
            checkWait(of: node, at: end, &tallies)
            if services[node.index].isCrashed { change(node, &tallies) { $0.leave(at: end) } }
        }
    }

    /// Each value that `unrecovered` has had in the population, with the time from which it had it.
    func history(of population: borrowing Population) -> [(time: Instant, count: Int)] {
        let open = nodes(population.who).map(\.index).filter { services[$0].isOut }
        let ended = population.outages ?? []
        let starts = (ended.map(\.lowerBound) + open.map { services[$0].since }).map { (time: $0, change: 1) }
        var history: [(time: Instant, count: Int)] = [(.start, 0)]
        for (time, change) in (starts + ended.map { ($0.upperBound, -1) }).sorted(by: { $0.time < $1.time }) {
            let last = history[history.count - 1]
            if last.time == time { history.removeLast() }
            history.append((time, last.count + change))
        }
        return history
    }

    /// The clients in the scope whose outages began in its window, and that meet the condition.
    func count(in scope: Scope, where condition: (Service) -> Bool) -> Int {
        nodes(scope.who).count { condition(self[$0]) && scope.window.contains(self[$0].since) }
    }

    /// By the index of the step. Clients that are not back are its endless samples.
    var recoveriesByStep: [Histogram] { causes?.recoveries { services[$0.index].isOut } ?? [] }

    private func nodes(_ who: NodeSet?) -> NodeSet { who ?? NodeSet(services.indices) }

    private mutating func checkWait(of node: NodeID, at now: Instant, _ tallies: inout Tallies) {
        guard services[node.index].hasWaitedTooLong(at: now) else { return }
        change(node, &tallies) {
            $0.giveUpWaiting(at: now)
            return nil
        }
    }

    private mutating func change(
        _ node: NodeID, _ tallies: inout Tallies, by step: (inout Service) -> Service.Ending?
    ) {
        let before = services[node.index]
        let ending = step(&services[node.index])
        let after = services[node.index]
        guard ending != nil || before.isOut != after.isOut || after.isCrashed else { return }

        tallies.forEachPopulation(of: node) { tallies, index in
            tallies.populations[index].unrecovered += (after.isOut ? 1 : 0) - (before.isOut ? 1 : 0)
            if let ending, ending.isOfOutage { tallies.populations[index].outages?.append(ending.period) }
        }
        if let ending { tallies.update(node, at: ending.period.lowerBound) { $0.add(ending, of: node) } }
        if !before.isOut, !before.isCrashed {
            causes?.began(node, servedSince: before.isServed ? before.since : .start)
        }
        if let ending, ending.isOfOutage { causes?.ended(node, after: ending.length) }
    }

    private mutating func translate(_ note: Note, of node: NodeID) -> Note? {
        guard var client = realClients.removeValue(forKey: node) else { return note }
        defer { realClients[node] = client }
        switch note {
        case .connected: client.missing = client.held
        case .inService: return client.missing.isEmpty ? note : nil
        case .joined(let channel):
            client.held.insert(channel)
            return client.missing.remove(channel) != nil && client.missing.isEmpty ? .inService : nil
        case .unsubscribed(let channel):
            client.held.remove(channel)
            return client.missing.remove(channel) != nil && client.missing.isEmpty ? .inService : nil
        case .leaving, .disconnected(deliberately: true): client = RealClient()
        default: break
        }
        return note
    }
}
