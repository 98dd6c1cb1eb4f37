import SquallCore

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

    mutating func add(_ note: Note, from node: NodeID, at now: Instant, _ tallies: inout Table<Tally>) {
        guard let note = realClients.isEmpty ? note : realClients[node] == nil ? note : translate(note, ofReal: node)
        else { return }
        change(node, at: now, &tallies) { $0.add(note, at: now) }
    }

    mutating func crashed(_ node: NodeID, at now: Instant, _ tallies: inout Table<Tally>) {
        change(node, at: now, &tallies) { $0.crash(at: now) }
    }

    /// The clients in the scope whose outages began in its window, and that meet the condition.
    func count(in scope: Scope, where condition: (Service) -> Bool) -> Int {
        services.indices.count {
            condition(services[$0]) && scope.window.contains(services[$0].since) && scope.includes(NodeID($0))
        }
    }

    /// By the index of the step. Clients that are not back are its endless samples.
    var recoveriesByStep: [Histogram] { causes?.recoveries { services[$0.index].isOut } ?? [] }

    private mutating func change(
        _ node: NodeID, at now: Instant, _ tallies: inout Table<Tally>, by step: (inout Service) -> Service.Ending?
    ) {
        let before = services[node.index]
        let ending = step(&services[node.index])
        let after = services[node.index]
        guard ending != nil || before.isOut != after.isOut || after.isCrashed else { return }

        for index in tallies.indices where tallies[index].scope.includes(node) {
            tallies[index].unrecovered += (after.isOut ? 1 : 0) - (before.isOut ? 1 : 0)
            guard let ending, tallies[index].scope.window.contains(ending.start) else { continue }
            if ending.isOfOutage { tallies[index].recovery.add(now - ending.start) }
            if ending.isOfUnawareness { tallies[index].detection.add(now - ending.start) }
        }
        if let ending, ending.isOfOutage {
            causes?.ended(node, after: now - ending.start)
        } else if !before.isOut, !before.isCrashed {
            causes?.began(node, servedSince: before.isServed ? before.since : .start)
        }
    }

    private mutating func translate(_ note: Note, ofReal node: NodeID) -> Note? {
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
