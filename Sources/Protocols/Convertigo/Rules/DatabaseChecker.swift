import SquallCore
import SquallWeb

/// Follows what nodes say of their databases and replications.
struct DatabaseChecker {
    private struct Address: Hashable, QuickHashable {
        let server: NodeID
        let name: Bytes
    }

    /// A replication that is under way.
    private struct Run {
        struct Key: Hashable {
            let database: Bytes
            let direction: Direction
        }

        let set: ReplicaSet
        let direction: Direction
        /// When it began, or was last idle.
        var mark: Instant
        var isIdle: Bool = false
        /// How many reports came before its last.
        var order: Int = 0
    }

    private struct Device {
        /// Itself, if it has none.
        let server: NodeID
        var user: Bytes?
        var hasDatabase: Bool = false
        var runs: [Run.Key: Run] = [:]
    }

    private var sets: OrderedTable<Address, ReplicaSet> = OrderedTable()
    private var devices: OrderedTable<NodeID, Device> = OrderedTable()
    private var hasCensus: Bool = false
    private var reports: Int = 0
    /// Writes come in batches, which are all to one replica.
    private var lastStore: (database: Symbol, set: ReplicaSet, replica: Replica)?

    mutating func set(named name: Bytes, at server: NodeID, _ context: inout RuleContext) -> ReplicaSet {
        let address = Address(server: server, name: name)
        if let set = sets[address] { return set }
        takeCensus(context)
        let set = ReplicaSet(name.compacted, at: server)
        sets.set(set, for: address)
        // Until a client opens a database, it is taken to want all of its server's.
        for (node, device) in zip(devices.keys, devices.values) where device.server == server && !device.hasDatabase {
            set.enrol(node, user: device.user, &context)
        }
        return set
    }

    /// Nil unless some node has that database.
    func knownSet(named name: Bytes, at server: NodeID) -> ReplicaSet? { sets[Address(server: server, name: name)] }

    mutating func login(_ user: Bytes, on node: NodeID, _ context: inout RuleContext) {
        takeCensus(context)
        guard let index = devices.position(of: node), devices.values[index].user != user else { return }
        devices.values[index].user = user
        for set in sets.values { if let copy = set.copies[node] { set.set(user: user, of: copy, &context) } }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        switch event.kind {
        case Stored.event.kind:
            if lastStore?.replica.node != node || lastStore?.database != event.labels.0 {
                let (set, replica) = replica(named: symbols[event.labels.0], on: node, &context)
                lastStore = (event.labels.0, set, replica)
            }
            guard let (_, set, replica) = lastStore else { return }
            set.store(event.data, as: symbols[event.labels.1], readers: symbols[event.labels.3], in: replica, &context)
        case Stored.opened.kind:
            lastStore = nil
            let (set, known) = replica(named: symbols[event.labels.0], on: node, &context)
            // A crash may have cut off the event that said that the last one was destroyed.
            if known.number ?? event.labels.1 != event.labels.1 { set.dismiss(node, &context) }
            let fresh = replica(named: symbols[event.labels.0], on: node, &context).replica
            (fresh.number, fresh.untold, fresh.life) = (event.labels.1, event.data.unsigned() ?? 0, fresh.life + 1)
            if fresh.untold == 0 { set.checkInventory(of: fresh, &context) }
        case Stored.destroyed.kind:
            lastStore = nil
            replica(named: symbols[event.labels.0], on: node, &context).set.dismiss(node, &context)
        case Progress.event.kind:
            guard let direction = Direction(rawValue: symbols[event.labels.1].text),
                let status = Progress.Status(rawValue: symbols[event.labels.2].text)
            else { return }
            let (set, copy) = replica(named: symbols[event.labels.0], on: node, &context)
            watch(direction, of: copy, in: set, status, isDone: Progress.phase(in: event.data) == .done, &context)
        default: break
        }
    }

    func server(of client: NodeID) -> NodeID? { devices[client]?.server }

    func hasDocuments(for clients: [NodeID]) -> Bool {
        sets.values.contains { set in set.hasDocuments && clients.contains { set.copies[$0] != nil } }
    }

    /// Whether the device has no user yet, and the database has documents that are only for users.
    func hidesDocuments(from node: NodeID, in name: Bytes) -> Bool {
        guard let device = devices[node], device.user == nil else { return false }
        return knownSet(named: name, at: device.server)?.hasOwnedDocuments == true
    }

    func databaseWithUnlistedWrites(among clients: [NodeID]) -> Bytes? {
        sets.values.first { set in set.hasUnlistedWrites && clients.contains { set.copies[$0] != nil } }?.name
    }

    mutating func crashed(_ node: NodeID) {
        if let index = devices.position(of: node) { devices.values[index].runs = [:] }
    }

    /// A replication that has been idle for longer than it puts up with silence has missed nothing before that.
    func checkIdleReplications(_ context: inout RuleContext) {
        for (node, device) in zip(devices.keys, devices.values) where context.party(node).isPrompt {
            let idle = device.runs.values.filter(\.isIdle).sorted { $0.order < $1.order }
            guard !idle.isEmpty else { continue }
            let options = ClientOptions(context.options(of: node))
            let time = Instant(context.now.sinceStart - (options.silence + options.heartbeat) * 3)
            for run in idle {
                guard max(run.mark, context.awakeSince(node)) < time, let copy = run.set.copies[node] else { continue }
                run.set.checkAgreement(of: copy, after: run.direction, asOf: time, &context)
            }
        }
    }

    private mutating func watch(
        _ direction: Direction, of copy: Replica, in set: ReplicaSet, _ status: Progress.Status, isDone: Bool,
        _ context: inout RuleContext
    ) {
        guard let index = devices.position(of: copy.node) else { return }
        let key = Run.Key(database: set.name, direction: direction)
        var run = devices.values[index].runs[key] ?? Run(set: set, direction: direction, mark: context.now)
        run.order = reports
        reports += 1
        run.isIdle = status == .idle
        if run.isIdle || isDone {
            set.checkAgreement(of: copy, after: direction, asOf: run.mark, &context)
            run.mark = context.now
        }
        devices.values[index].runs[key] = status == .stopped ? nil : run
    }

    private mutating func replica(named name: Bytes, on node: NodeID, _ context: inout RuleContext) -> (
        set: ReplicaSet, replica: Replica
    ) {
        takeCensus(context)
        guard let index = devices.position(of: node) else {
            let set = set(named: name, at: node, &context)
            return (set, set.source)
        }
        if !devices.values[index].hasDatabase {
            devices.values[index].hasDatabase = true
            for other in sets.values where other.name != name { other.dismiss(node, &context) }
        }
        let set = set(named: name, at: devices.values[index].server, &context)
        return (set, set.enrol(node, user: devices.values[index].user, &context))
    }

    private mutating func takeCensus(_ context: borrowing RuleContext) {
        guard !hasCensus else { return }
        hasCensus = true
        for node in context.nodes(Client.role.name, of: Convertigo.description.name) where !context.party(node).isReal {
            let server = context.options(of: node)[ClientOptions.server] ?? node
            devices.set(Device(server: context.server(at: server)), for: node)
        }
    }
}
