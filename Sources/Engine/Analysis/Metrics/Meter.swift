import SquallCore
import SquallModel

/// Folds records into the common metrics, for each scope that someone will ask about. It stores no events.
struct Meter: ~Copyable {
    struct Node {
        /// One for a connected client, or a server's count of its clients.
        var connections: Int32 = 0
        /// Which of the node's applications its records are about.
        var seat: Int32 = 0
        var isServer: Bool = false
        /// Whether it has tried to connect as a client.
        var hasDialled: Bool = false
    }

    let topology: Topology
    let networks: NodeSet
    private(set) var tallies: Tallies = Tallies()
    private(set) var messages: MessageLog
    var outages: OutageLog
    private(set) var nodes: Table<Node>
    private var now: Instant = .start
    private var second: Int = 0
    private var longestRecentQueue: Int = 0
    /// The populations whose `connected` has changed since they were last taken.
    private var reconnected: [Int] = []
    /// Whether messages may come that nobody was seen to publish: from a script, or through a real server.
    private let hasUnseenPublishers: Bool

    init(_ topology: Topology) {
        self.topology = topology
        networks = topology.networks
        messages = MessageLog(topology)
        outages = OutageLog(topology)
        nodes = Table(repeating: Node(), count: topology.directory.count)
        hasUnseenPublishers = !topology.targets.isEmpty || topology.groups.contains { $0.role.isScripted }
    }

    /// Returns the index of the scope's tally. Call it before the first record.
    mutating func track(_ scope: Scope, for metrics: [Metric]) -> Int {
        tallies.track(scope, for: metrics, in: topology)
    }

    /// Call it before the first record.
    mutating func keepOutages(in tally: Int) {
        tallies[tally].looksBack = true
        tallies[populationOf: tally].outages = []
    }

    /// No record may follow.
    mutating func finish(at end: Instant) {
        outages.finish(at: end, &tallies)
        for index in tallies.populations.indices {
            if tallies.populations[index].outages != nil {
                tallies.populations[index].finalOutageHistory = outages.history(of: tallies.populations[index])
            }
            guard tallies.populations[index].accountReaders > 2 else { continue }
            var accounts: [Ledger.Account] = []
            messages.ledger.forEachAccount(of: tallies.populations[index].who) {
                if $0.owed > 0 { accounts.append($0) }
            }
            tallies.populations[index].finalAccounts = accounts.sorted { $0.due < $1.due }
        }
    }

    @inline(__always) mutating func advance(to time: Instant) { (now, second) = (time, time.sinceStart.wholeSeconds) }

    // MARK: The network

    @inline(always) mutating func sent(_ size: ByteCount, in packets: Int = 1, isRetransmission: Bool, by node: NodeID)
    {
        let second = second
        update(node, since: now) { tally in
            tally.counts[Metric.Counter.packets.rawValue].add(packets, inSecond: second)
            tally.counts[Metric.Counter.bytes.rawValue].add(size.bytes, inSecond: second)
        }
        if isRetransmission { count(.retransmits, on: node) }
    }

    mutating func queued(_ size: ByteCount, at node: NodeID) {
        update(node, since: now) { $0.longestQueue = max($0.longestQueue, size.bytes) }
        longestRecentQueue = max(longestRecentQueue, size.bytes)
    }

    /// In bytes, since it was last asked.
    mutating func takeLongestRecentQueue() -> Int {
        defer { longestRecentQueue = 0 }
        return longestRecentQueue
    }

    mutating func dropped(_ cause: DropCause, at node: NodeID) {
        count(.packetsDropped, on: node)
        if cause == .linkQueue || cause == .acceptQueue { count(.overflows, on: node) }
    }

    mutating func opened(_ flow: Flow) { messages.opened(flow) }

    // MARK: Processors

    @inline(never) mutating func add(busyCores change: Int, on node: NodeID) {
        let now = now
        tallies.forEachPopulation(of: node) { $0.add(busyCores: change, toPopulation: $1, at: now) }
    }

    // MARK: Applications

    /// For a delivery to the node.
    @inline(__always) func prefetch(_ node: NodeID) {
        nodes.prefetch(node.index)
        messages.ledger.prefetch(node)
    }

    @inline(never) mutating func delivered(
        _ message: borrowing Event, content: Fingerprint, to node: NodeID, _ symbols: borrowing SymbolTable
    ) {
        switch messages.deliver(message, content: content, to: app(on: node), symbols) {
        case .first(let due, let isReordered):
            let (latency, second, now) = (now - due, second, now)
            update(node, since: due) { tally in
                tally.counts[Metric.Counter.delivered.rawValue].add(1, inSecond: second)
                if latency > tally.latency.longest {
                    tally.examples.slowestDelivery = Examples.Example(
                        node: node, start: due, end: now, content: content)
                }
                tally.latency.add(latency)
            }
            if isReordered { count(mishap: .reordered, on: node, since: due, content: content) }
        case .duplicate(due: nil) where hasUnseenPublishers:
            count(.delivered, on: node)
            update(node, since: now) { $0.unmatched += 1 }
        case .duplicate(let due):
            count(mishap: .duplicated, on: node, since: due ?? now, content: content)
        }
    }

    mutating func add(_ note: Note, from node: NodeID, _ symbols: borrowing SymbolTable) {
        let app = app(on: node)
        messages.add(note, from: app, at: now, symbols)
        // One of the real applications that share a node does not speak for that node.
        if app.seat == 0, note.concernsService { outages.add(note, from: node, at: now, &tallies) }
        switch note {
        case .published(_, _, _, let due, _, _): count(.published, on: node, since: due)
        case .settled(let ticket, let accepted):
            guard let due = messages.settle(ticket, of: app, accepted: accepted, at: now) else { break }
            guard accepted else { return count(mishap: .publishedFailed, on: node, since: due) }
            count(.publishedAcked, on: node, since: due)
        case .connectAttempted:
            nodes[node.index].hasDialled = true
            count(.connectAttempts, on: node)
        case .connected:
            count(.connects, on: node)
            setConnections(of: node, to: app.seat == 0 ? 1 : Int(nodes[node.index].connections) + 1)
        case .disconnected:
            setConnections(of: node, to: app.seat == 0 ? 0 : Int(nodes[node.index].connections) - 1)
        case .sessionsChanged(let change):
            nodes[node.index].isServer = true
            setConnections(of: node, to: Int(nodes[node.index].connections) + change)
        case .presence(let channel, let present):
            for index in tallies.withPresence {
                let isSelected = tallies.populations[index].who?.contains(node) ?? true
                tallies.populations[index].presence?.server(node, holds: present, in: channel, isSelected: isSelected)
            }
        case .roster(let channel, let server, let membership):
            tallies.forEachPopulation(of: node) {
                $0.populations[$1].presence?.subscriber(node, believes: membership.map { (server, $0) }, of: channel)
            }
        case .rosterWithheld(let channel, let subscriber):
            for index in tallies.withPresence {
                tallies.populations[index].presence?.server(node, withholds: channel, from: subscriber)
            }
        case .callStarted: count(.calls, on: node)
        case .callEnded(_, let started, let succeeded):
            guard succeeded else { return count(mishap: .callsFailed, on: node, since: started) }
            let (latency, call) = (now - started, Examples.Example(node: node, start: started, end: now))
            count(.callsOK, on: node, since: started)
            update(node, since: started) { tally in
                if latency > tally.callLatency.longest { tally.examples.slowestCall = call }
                tally.callLatency.add(latency)
            }
        case .overflowed: count(.overflows, on: node)
        case .measured(let gauge, let amount): measure(gauge, amount, on: node)
        case .accruing(let gauge, let rate): measure(gauge, 0, rate: rate, on: node)
        case .seat(let seat): nodes[node.index].seat = Int32(seat)
        default: break
        }
    }

    private func app(on node: NodeID) -> App { App(node: node, seat: nodes[node.index].seat) }

    /// All that the process held is gone, and it cannot say so itself.
    mutating func crashed(_ node: NodeID) {
        messages.crashed(node)
        outages.crashed(node, at: now, &tallies)
        setConnections(of: node, to: 0)
        for index in tallies.withPresence { tallies.populations[index].presence?.forget(node) }
    }

    /// Servers count only where they are named, or the whole scenario would count each connection twice.
    private mutating func setConnections(of node: NodeID, to count: Int) {
        let before = nodes[node.index]
        nodes[node.index].connections = Int32(count)
        tallies.forEachPopulation(of: node) { tallies, index in
            guard index > 0 || !before.isServer else { return }
            tallies.populations[index].connected += count - Int(before.connections)
            if !tallies.populations[index].isReconnected { reconnected.append(index) }
            tallies.populations[index].isReconnected = true
        }
    }

    /// Those whose `connected` has changed since it was last asked.
    mutating func takeReconnectedPopulations() -> [Int] {
        for index in reconnected { tallies.populations[index].isReconnected = false }
        defer { reconnected = [] }
        return reconnected
    }

    // MARK: Scopes

    mutating func add(_ shift: RuleContext.Shift) {
        let now = now
        tallies.forEachPopulation(of: shift.node) { tallies, population in
            for index in tallies.populations[population].tallies {
                tallies[index].sums.update(shift.gauge.key, default: GaugeSum()) {
                    $0.add(Double(shift.amount), rate: 0, from: nil, at: now)
                }
            }
        }
    }

    /// A rate counts in a window even if it began before it.
    @inline(never) mutating func measure(_ gauge: Gauge, _ amount: Double, rate: Double = 0, on node: NodeID) {
        let now = now
        func add(to tally: inout Tally, at time: Instant) {
            tally.sums.update(gauge.key, default: GaugeSum()) {
                $0.add(amount, rate: rate, from: gauge.isByNode ? node : nil, at: time)
            }
        }
        guard rate != 0 else { return update(node, since: now) { add(to: &$0, at: now) } }
        tallies.forEachPopulation(of: node) { tallies, population in
            for index in tallies.populations[population].tallies {
                let time = tallies[index].clamp(now)
                if tallies[index].includes(node, at: time) { add(to: &tallies[index], at: time) }
            }
        }
    }

    /// `since` is the time that the thing belongs to, if that is not now.
    @inline(__always)
    private mutating func count(_ counter: Metric.Counter, on node: NodeID, since: Instant? = nil) {
        let second = second
        update(node, since: since ?? now) { $0.counts[counter.rawValue].add(1, inSecond: second) }
    }

    /// Keeps the first as an example.
    @inline(never)
    private mutating func count(mishap: Metric.Counter, on node: NodeID, since: Instant, content: Fingerprint? = nil) {
        let example = Examples.Example(node: node, start: since, end: now, content: content)
        update(node, since: since) { if $0.counts[mishap.rawValue].total == 0 { $0.examples.first[mishap] = example } }
        count(mishap, on: node, since: since)
    }

    @inline(always) private mutating func update(_ node: NodeID, since time: Instant, _ change: (inout Tally) -> Void) {
        tallies.update(node, at: time, change)
    }
}
