import SquallCore

/// A connection, and how its host and process stand to it.
struct Socket {
    enum Owner {
        /// Nobody: the slot is vacant.
        case none
        /// The handshake with a listener is under way.
        case listener
        case process
        /// The process let go, and TCP is finishing by itself.
        case kernel
    }

    var flow: Flow = Flow(from: Endpoint(NodeID(0), port: 0), to: Endpoint(NodeID(0), port: 0))
    var stream: StreamID?
    var owner: Owner = .none
    /// Whether its process has closed it, or has begun a closing handshake.
    var hasHungUp: Bool = false
    /// Whether a client's service waits for this end to be acknowledged.
    var isStalled: Bool = false
    /// False while its process leaves what arrives in TCP's buffer.
    var isReading: Bool = true
    /// How much of its peer's TLS handshake has arrived.
    var handshakeRead: UInt16 = 0
    /// Where the peer's socket was last heard from, or -1.
    var peerSlot: Int32 = -1
    var tcpAlarm: Alarm = Alarm()
    var streamAlarm: Alarm = Alarm()
    var tcp: TCPConnection = TCPConnection()
    fileprivate var previous: Int32 = -1
    fileprivate var next: Int32 = -1

    var node: NodeID { flow.source.node }
}

/// All sockets, by their stream's slot, by their addresses and by their host.
struct SocketTable: ~Copyable {
    /// Linux's ephemeral ports.
    private static var ports: ClosedRange<UInt16> { 32_768...60_999 }
    private static var longestSearch: Int { 64 }

    private var sockets: Table<Socket> = Table()
    /// Of the sockets whose connections have not ended, by flow.
    private var slots: HashIndex = HashIndex()
    private var firstOfHost: Table<Int32>
    private var nextPort: Table<UInt16>
    /// The unused ports from a host to one endpoint, kept once so many are in use that searching would be slow.
    private var freePorts: [Flow: Fifo<UInt16>] = [:]

    init(nodeCount: Int) {
        firstOfHost = Table(repeating: -1, count: nodeCount)
        nextPort = Table(repeating: Self.ports.lowerBound, count: nodeCount)
    }

    subscript(slot: Int) -> Socket {
        @inline(__always) unsafeAddress { UnsafePointer(sockets.address(of: slot)) }
        @inline(__always) unsafeMutableAddress { sockets.address(of: slot) }
    }

    /// Good until a socket is added.
    @inline(always) func address(of slot: Int) -> UnsafeMutablePointer<Socket> { sockets.address(of: slot) }

    /// May be false for a stream that a machine has dialled, until that takes effect.
    @inline(__always) func hasRoom(for stream: StreamID) -> Bool { stream.slot < sockets.count }

    @inline(__always) func prefetch(_ slot: Int) { sockets.prefetch(slot, size: .max) }

    @inline(__always) func prefetchAlarms(of slot: Int) { sockets.prefetch(slot) }

    /// The live socket that sends on this flow.
    @inline(__always) func slot(sendingOn flow: Flow, hint: Int32) -> Int? {
        if hint >= 0, sockets[Int(hint)].flow == flow, sockets[Int(hint)].tcp.state != .closed { return Int(hint) }
        return slot(sendingOn: flow)
    }

    @inline(never) private func slot(sendingOn flow: Flow) -> Int? {
        slots.place(hash: flow.key) { sockets[$0].flow == flow }
    }

    /// Oldest first.
    func slots(of node: NodeID) -> [Int] {
        var found: [Int] = []
        var slot = Int(firstOfHost[node.index])
        while slot >= 0 {
            found.append(slot)
            slot = Int(sockets[slot].next)
        }
        return found.reversed()
    }

    /// A flow from an unused port, or nil if all are taken.
    mutating func freeFlow(from node: NodeID, to remote: Endpoint) -> Flow? {
        func flow(from port: UInt16) -> Flow { Flow(from: Endpoint(node, port: port), to: remote) }
        let route = flow(from: 0)
        if freePorts.isEmpty || freePorts[route] == nil {
            for _ in 0..<Self.longestSearch {
                let port = nextPort[node.index]
                nextPort[node.index] = port == Self.ports.upperBound ? Self.ports.lowerBound : port + 1
                if slot(sendingOn: flow(from: port)) == nil { return flow(from: port) }
            }
            var free = Fifo<UInt16>()
            for port in Self.ports where slot(sendingOn: flow(from: port)) == nil { free.append(port) }
            freePorts[route] = free
        }
        return freePorts[route]?.popFirst().map(flow)
    }

    /// The slot's alarms carry over, since the wheel may still hold their entries.
    mutating func add(_ stream: StreamID, on flow: Flow, owner: Socket.Owner, initialSequence: Int) {
        let slot = stream.slot
        while sockets.count <= slot { sockets.append(Socket()) }
        let next = firstOfHost[flow.source.node.index]
        sockets[slot] = Socket(
            flow: flow, stream: stream, owner: owner, tcpAlarm: sockets[slot].tcpAlarm,
            streamAlarm: sockets[slot].streamAlarm, tcp: TCPConnection(initialSequence: initialSequence), next: next)
        if next >= 0 { sockets[Int(next)].previous = Int32(slot) }
        firstOfHost[flow.source.node.index] = Int32(slot)
        if let earlier = self.slot(sendingOn: flow) { slots.remove(earlier, hash: flow.key) }
        slots.insert(slot, hash: flow.key)
    }

    /// Frees the addresses of a connection that has ended, and returns false if that was done already.
    mutating func unbind(_ slot: Int) -> Bool {
        guard slots.remove(slot, hash: sockets[slot].flow.key) else { return false }
        if !freePorts.isEmpty, case let flow = sockets[slot].flow, Self.ports.contains(flow.source.port) {
            freePorts[Flow(from: Endpoint(flow.source.node, port: 0), to: flow.destination)]?.append(flow.source.port)
        }
        return true
    }

    mutating func remove(_ slot: Int) {
        let (previous, next) = (sockets[slot].previous, sockets[slot].next)
        if previous >= 0 { sockets[Int(previous)].next = next } else { firstOfHost[sockets[slot].node.index] = next }
        if next >= 0 { sockets[Int(next)].previous = previous }
        sockets[slot].owner = .none
        sockets[slot].streamAlarm.cancel()
    }
}
