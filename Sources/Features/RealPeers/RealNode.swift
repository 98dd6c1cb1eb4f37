import SquallCore

/// What the bridge and one real peer's machine share. It outlives a crash, which that machine does not.
final class RealNode {
    /// What all real nodes share.
    final class Exchange {
        let poller: Poller
        let drain: Drain = Drain()
        var pace: Pace = Pace()
        /// The real nodes that have something to do.
        var busy: [NodeID] = []
        /// From then on, a socket that is dropped is closed and not reset.
        var isOver: Bool = false

        init(_ poller: Poller) { self.poller = poller }
    }

    let node: NodeID
    let peer: RealPeer
    let ruleChecking: RuleChecking?
    /// Nil for a node that real clients play.
    let target: Target?
    let exchange: Exchange

    /// Real clients that are yet to be joined to the node that they dialled.
    var arrivals: [(connection: RealConnection, server: Endpoint)] = []
    /// The descriptors of connections that may have something to do.
    private var stirred: [Int32] = []
    private var isListed: Bool = false
    /// Those of its connections, by descriptor.
    fileprivate(set) var sockets: [Int32: RealSocket] = [:]

    init(_ node: NodeID, as peer: RealPeer, ruleChecking: RuleChecking?, target: Target?, exchange: Exchange) {
        self.node = node
        self.peer = peer
        self.ruleChecking = ruleChecking
        self.target = target
        self.exchange = exchange
    }

    /// How many real connections it has.
    var load: Int { sockets.count }

    /// Asks for a turn, in which the connection is looked at.
    func stir(_ descriptor: Int32) {
        if stirred.last != descriptor { stirred.append(descriptor) }
        if !isListed { exchange.busy.append(node) }
        isListed = true
    }

    /// A frozen machine takes nothing for a long time, so repeats are dropped as they pile up.
    func compact() { if stirred.count > 1024 + 2 * load { stirred = Set(stirred).sorted() } }

    func takeStirred() -> [Int32] {
        defer { (stirred, isListed) = ([], false) }
        return stirred
    }
}

/// A real connection. Dropping it, as a crash of its node does, resets it.
final class RealConnection {
    /// Nil once it has been handed on.
    var socket: RealSocket?
    /// Where a target's other addresses start, for a connection that is still dialling.
    var nextCandidate: Int = 1
    /// Whether its simulated connection is open, and whether the real peer's end has been passed on.
    var isOpen: Bool = false
    var hasPassedEnd: Bool = false
    /// On a connection to a target: the start of what was written, until the target has answered.
    var request: Bytes?
    var seat: Int = 0
    var interpreter: (any Interpreter)?
    private let realNode: RealNode
    private let descriptor: Int32

    init(_ socket: RealSocket, at realNode: RealNode) {
        self.socket = socket
        self.realNode = realNode
        interpreter = realNode.ruleChecking?.makeInterpreter?(realNode.peer)
        descriptor = socket.descriptor
        realNode.sockets[descriptor] = socket
        realNode.exchange.poller.watch(descriptor, for: Int32(realNode.node.index))
    }

    deinit {
        realNode.sockets[descriptor] = nil
        socket?.flush()
        if !realNode.exchange.isOver { socket?.abandon() }
    }
}
