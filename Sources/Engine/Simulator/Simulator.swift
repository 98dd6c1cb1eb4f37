import SquallCore
import SquallModel

/// Owns time, the network, the air and the hosts, and tells what happens as a stream of records.
///
/// It calls nobody. Its driver has it ``advance(before:)``, empties ``records``, and acts on it in between.
package struct Simulator: ~Copyable {
    /// What the wheel holds: a kind, and an index into the table for that kind.
    enum Wakeup {
        /// The packet has crossed its sender's link, and is at that of the sender's network.
        case packetAtSharedUplink(Int32)
        case packetAtSharedDownlink(Int32)
        /// The packet has crossed the link of its receiver's network.
        case packetInNetwork(Int32)
        case packetAtDownlink(Int32)
        case packetArrived(Int32)
        case tcpTimer(Int32)
        case streamTimer(Int32)
        case keepAlive(Int32)
        case natTimer(Int32)
        case nodeTimer(Int32)
        case processor(node: Int32)
        case mobility
        case sighting(Int32)
        case connection(Int32)
        case strangers(node: Int32)
        case presence(node: Int32)
    }

    /// Records are handed over while they are still in the cache.
    static var batchSize: Int { 256 }

    package var records: RecordQueue = RecordQueue()
    /// Those for a capture, if the taps keep them out of the records.
    package var packets: PacketQueue = PacketQueue()
    package var context: Context

    let directory: NodeDirectory
    private(set) var taps: Taps
    /// The turns that one node may take in one instant: enough for every other node to talk to it at once.
    let turnLimit: Int
    package let isCrowd: Bool
    let watchesPackets: Bool

    var wheel: TimingWheel<Wakeup> = TimingWheel()
    /// How many of the wheel's next entries have had their state fetched.
    var eventsPrefetched: Int
    /// Jobs for this instant, which come before anything in the wheel.
    var ready: Queue<Job> = Queue()
    var frozen: [NodeID: [Job]] = [:]
    var turnIncarnation: UInt32 = 0
    var isPaused: Bool = false

    var groups: Table<MachineGroup> = Table()
    var hosts: Table<Host>
    /// Until when each node describes its messages. Empty if all do, or none.
    var describing: [Instant] = []
    var timers: Table<NodeTimer> = Table()
    var processors: Table<Processor> = Table()

    var network: Network
    var addresses: AddressTable = AddressTable()
    var transits: Slab<Transit> = Slab()
    var plainText: PlainTextView = PlainTextView()
    var sockets: SocketTable
    var tcp: TCPWorkspace = TCPWorkspace()
    var listeners: [Endpoint: Listener] = [:]
    var ports: [NodeID: [UInt16]] = [:]
    /// By slot, for the few sockets that have asked for it.
    var keepAlives: [Int32: KeepAliveTimer] = [:]
    var lifelines: Table<ServicePath>
    /// For a client whose path is whole again: the sequence numbers up to which the ends of each of its connections
    /// have yet to be acknowledged.
    var backlogs: [NodeID: [Flow: (own: Int, peer: Int)]] = [:]
    /// By the slot of a stream that a proxy has accepted: the stream that it passes the bytes to.
    var splices: NumberMap<StreamID> = NumberMap()
    var air: RadioNetwork

    /// `programs` holds the machines of the groups that programs play, by the group's index.
    package init(_ topology: Topology, seed: UInt64, taps: Taps = Taps(), programs: [Int: MachineGroup] = [:])
        throws(Diagnostic)
    {
        let count = topology.directory.count
        self.init(nodeCount: count, topology, taps)
        let random = RandomStream(seed: seed).named("nodes")
        for (entry, group) in zip(topology.directory.entries, topology.groups) {
            try add(group, count: entry.nodes.count, playedBy: programs[groups.count], random: random.named(entry.name))
        }
        if topology.world != nil { wheel.insert(.mobility, at: .start) }
    }

    private init(nodeCount: Int, _ topology: Topology, _ taps: Taps) {
        directory = topology.directory
        self.taps = taps
        watchesPackets = taps.journeys || taps.packets != .none
        turnLimit = 500_000 + 100 * nodeCount
        isCrowd = topology.isCrowd
        eventsPrefetched = isCrowd ? 1 : .max
        context = Context(directory: topology.directory, describesMessages: taps.messages)
        hosts = Table(capacity: nodeCount)
        network = Network(nodeCount: nodeCount, distances: topology.regions, traces: topology.linkTraces)
        sockets = SocketTable(nodeCount: nodeCount)
        lifelines = Table(repeating: ServicePath(), count: nodeCount)
        air = RadioNetwork(topology.world, nodeCount: nodeCount)
        guard !taps.messages, !taps.messagesOf.isEmpty else { return }
        describing = Array(repeating: .start, count: nodeCount)
        for (nodes, end) in taps.messagesOf {
            for node in nodes { describing[node.index] = max(describing[node.index], end) }
        }
    }

    package var now: Instant { context.now }

    /// In the place of CUBIC.
    package mutating func useCongestionControl(_ make: @escaping () -> any CongestionControl) {
        tcp.makeCongestionControl = make
    }

    @inline(__always) package func pausesAfter(_ kind: EventKind) -> Bool { taps.triggers.contains(kind) }

    /// From now on. It has every machine describe its messages if the kind is `sent` or `received`.
    package mutating func pause(after kind: EventKind) {
        taps.triggers.append(kind)
        if kind.describesMessage { context.describesMessages = true }
    }

    /// When there may next be something to do.
    package var nextDue: Instant { context.effects.isEmpty && ready.isEmpty ? wheel.nextDue : now }

    /// Runs all that is due before `limit`, and moves the clock there. Returns false if it stopped early, for its
    /// records to be read.
    package mutating func advance(before limit: Instant) throws(Outcome.Interruption) -> Bool {
        while !isPaused && records.count < Self.batchSize {
            if !context.effects.isEmpty {
                try applyEffects()
            } else if !ready.isEmpty {
                try doNextJob()
            } else if let (time, wakeup) = wheel.pop(before: limit) {
                context.now = time
                eventsPrefetched &-= 1
                if eventsPrefetched == 0 { prefetchForComingEvents() }
                try handle(wakeup)
            } else {
                context.now = limit
                ready.trim()
                return true
            }
        }
        isPaused = false
        return false
    }

    mutating func record(_ body: consuming Record.Body, on node: NodeID) { records.append(body, on: node, at: now) }

    @inline(always) private mutating func handle(_ wakeup: Wakeup) throws(Outcome.Interruption) {
        switch wakeup {
        case .packetAtDownlink(let slot), .packetArrived(let slot):
            guard isCurrent(slot) else { return }
            if case .packetAtDownlink = wakeup, !crossDownlink(slot) { return }
            try deliver(slot)
        case .tcpTimer(let slot):
            if Self.isDue(&sockets[Int(slot)].tcpAlarm, wakeup, at: now, &wheel) { expireTCP(on: Int(slot)) }
        default:
            handle(rarer: wakeup)
        }
    }

    @inline(never) private mutating func handle(rarer wakeup: Wakeup) {
        switch wakeup {
        case .packetAtDownlink, .packetArrived, .tcpTimer: break
        case .processor(let number):
            let node = NodeID(Int(number))
            let index = Int(hosts[node.index].processor)
            if Self.isDue(&processors[index].alarm, wakeup, at: now, &wheel) { post(.resume, to: node) }
        case .mobility: moveNodes()
        case .keepAlive(let slot): probe(slot)
        case .packetAtSharedUplink(let slot): if isCurrent(slot) { leaveNetwork(slot) }
        case .packetAtSharedDownlink(let slot): if isCurrent(slot) { crossSharedDownlink(slot) }
        case .packetInNetwork(let slot): if isCurrent(slot) { enterNetwork(slot) }
        case .natTimer(let index): expireMapping(index)
        case .sighting(let slot): sight(slot)
        case .connection(let slot): runConnection(slot)
        case .strangers(let node): lookForStranger(around: NodeID(Int(node)))
        case .presence(let node): accountForSeeking(of: NodeID(Int(node)))
        case .streamTimer(let slot):
            guard Self.isDue(&sockets[Int(slot)].streamAlarm, wakeup, at: now, &wheel),
                let stream = sockets[Int(slot)].stream
            else { break }
            post(.input(.expired(stream)), to: sockets[Int(slot)].node)
        case .nodeTimer(let index):
            guard Self.isDue(&timers[Int(index)].alarm, wakeup, at: now, &wheel) else { break }
            let node = timers[Int(index)].node
            post(.timer(UInt8(index - hosts[node.index].firstTimer)), to: node)
        }
    }

    @inline(__always) static func isDue(
        _ alarm: inout Alarm, _ wakeup: Wakeup, at now: Instant, _ wheel: inout TimingWheel<Wakeup>
    )
        -> Bool
    {
        let wake = alarm.wake(at: now)
        if wake == .later { wheel.insert(wakeup, at: alarm.deadline) }
        return wake == .due
    }

    private mutating func add(_ group: NodeGroup, count: Int, playedBy programs: MachineGroup?, random: RandomStream)
        throws(Diagnostic)
    {
        var options: [Settings] = []
        for member in 0..<(group.options.isConstant ? 1 : count) {
            options.append(try group.options.value(Bindings(index: member)))
        }
        let machines = programs ?? group.role.makeGroup(count, group.options.isConstant) { [options] in options[$0] }
        let groundRandom = random.named("ground")
        let sharedLink = network.index(of: group.link.sample)

        for member in 0..<count {
            let (node, bindings, random) = (NodeID(hosts.count), Bindings(index: member), random.numbered(member))
            network.attach(
                link: group.link.isConstant ? sharedLink : network.index(of: try group.link.value(bindings)),
                region: try group.region.value(bindings), random: random.numbered(0))
            if let gateway = try group.network.value(bindings) { network.move(node, into: gateway) }
            if let nat = group.nat { addresses.nats[node] = nat }
            hosts.append(
                Host(
                    group: Int32(groups.count), member: Int32(member),
                    processor: group.cpu == nil ? -1 : Int32(processors.count), machineRandom: random.numbered(1),
                    kernelRandom: random.numbered(2)))
            hosts[node.index].isReal = programs != nil
            hosts[node.index].isProgram = programs != nil
            hosts[node.index].isProxy = programs == nil && group.role.kind == .proxy
            if let movement = try group.movement?.value(bindings) {
                let settings = try group.bluetooth?.value(bindings)
                addRadio(to: node, moving: movement, settings: settings, member: member, random: groundRandom)
            }
            if let cpu = group.cpu { processors.append(Processor(cpu)) }
            post(.input(.started), to: node)
        }
        groups.append(machines)
    }
}
