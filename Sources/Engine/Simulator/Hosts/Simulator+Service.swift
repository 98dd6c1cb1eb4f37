import SquallCore

/// What one client's service depends on.
struct ServicePath {
    /// From the client to its server. The ports are zero if no one connection carries the service.
    var flow: Flow?
    var isCut: Bool = false
    /// The clients that have relied on this node. Some may have moved on since.
    var clients: [NodeID] = []
}

/// Tells the metrics when a client is really cut off from its server, which neither of them may know.
extension Simulator {
    /// RFC 1122's R1: after so many timeouts in a row, TCP takes the path for broken.
    static var timeoutsOfAStall: Int { 3 }

    @inline(never) mutating func rely(_ client: NodeID, on server: NodeID?, through stream: StreamID?) {
        let carrier = stream.flatMap { context.streams.exists($0) ? sockets[$0.slot].flow : nil }
        let path = server.map { Flow(from: Endpoint(client, port: 0), to: Endpoint($0, port: 0)) }
        guard let flow = carrier ?? path else { return }
        let old = lifelines[client.index].flow
        if old?.destination.node != flow.destination.node {
            lifelines[flow.destination.node.index].clients.append(client)
        }
        if old != flow, !backlogs.isEmpty { backlogs[client] = nil }
        let isCut = !isWorking(flow, afterCut: lifelines[client.index].isCut && old == flow)
        lifelines[client.index].flow = flow
        lifelines[client.index].isCut = isCut
        note(.wantsService(isCutOff: isCut), on: client)
    }

    /// The socket's process will send nothing more of use.
    @inline(never) mutating func hangUp(_ slot: Int) {
        guard !sockets[slot].hasHungUp else { return }
        sockets[slot].hasHungUp = true
        let flow = context.streams.origins[slot] ?? sockets[slot].flow.reversed
        if lifelines[flow.source.node.index].flow == flow { reviewService(of: flow.source.node, since: now) }
    }

    /// The socket has opened. If a proxy has dialled it for a client, that client relies on its server too.
    @inline(never) mutating func followOrigin(of slot: Int) {
        guard let origin = context.streams.origins[slot] else { return }
        let client = origin.source.node
        lifelines[sockets[slot].flow.destination.node.index].clients.append(client)
        if lifelines[client.index].flow == origin { reviewService(of: client, since: now) }
    }

    /// After a fault on the node has begun or ended.
    mutating func reviewService(around node: NodeID) {
        reviewService(of: node, since: now)
        var clients: [NodeID] = []
        for client in lifelines[node.index].clients {
            guard let flow = lifelines[client.index].flow else { continue }
            if flow.destination.node == node || path(from: flow).contains(where: { $0.destination.node == node }) {
                clients.append(client)
            }
        }
        lifelines[node.index].clients = clients
        for client in clients { reviewService(of: client, since: now) }
        for member in network.members(of: node) { reviewService(around: member) }
    }

    /// After a partition has begun or ended. Each path that it touches has an end on both sides, so one side is enough.
    mutating func reviewService(between node: NodeID, and far: NodeSet) {
        guard far.count < lifelines[node.index].clients.count else { return reviewService(around: node) }
        reviewService(of: node, since: now)
        for other in far { reviewService(around: other) }
    }

    /// After something has happened to this connection alone.
    mutating func reviewService(on flow: Flow) {
        for end in [flow, flow.reversed] {
            if let slot = sockets.slot(sendingOn: end, hint: -1) { reviewService(over: slot, since: now) }
        }
    }

    /// After the socket's TCP has stalled, or may have got going again.
    @inline(never) mutating func reviewService(over slot: Int) {
        sockets[slot].isStalled = false
        reviewService(over: slot, since: sockets[slot].tcp.timeouts > 0 ? sockets[slot].tcp.waitingSince : now)
    }

    private mutating func reviewService(over slot: Int, since: Instant) {
        for flow in [context.streams.origins[slot] ?? sockets[slot].flow, sockets[slot].flow.reversed]
        where lifelines[flow.source.node.index].flow == flow {
            reviewService(of: flow.source.node, since: since)
        }
    }

    /// A real server may have hung at any time since its last word, so a client that gives up has been cut off since then.
    @inline(never) mutating func backdateLoss(of client: NodeID) {
        guard let own = lifelines[client.index].flow, !lifelines[client.index].isCut, let flow = path(from: own).last,
            hosts[flow.destination.node.index].isReal, let slot = sockets.slot(sendingOn: flow.reversed, hint: -1)
        else { return }
        lifelines[client.index].isCut = true
        note(.cutOff(since: sockets[slot].tcp.lastSent), on: client)
    }

    private mutating func reviewService(of client: NodeID, since: Instant) {
        guard let flow = lifelines[client.index].flow else { return }
        let wasCut = lifelines[client.index].isCut
        guard isWorking(flow, afterCut: wasCut) == wasCut else { return }
        lifelines[client.index].isCut = !wasCut
        note(wasCut ? .reachable : .cutOff(since: since), on: client)
    }

    /// Whether the client's own connection works, and each that continues it.
    private mutating func isWorking(_ flow: Flow, afterCut: Bool) -> Bool {
        let client = flow.source.node
        let backlog = backlogs.isEmpty ? nil : backlogs.removeValue(forKey: client)
        var (leg, isWhole) = (Optional(flow), true)
        var marks: [Flow: (own: Int, peer: Int)] = [:]
        while let flow = leg {
            switch condition(of: flow, afterCut: afterCut, backlog: backlog?[flow]) {
            case .working: break
            case .broken: return false
            case .recovering(let own, let peer, let isThrough):
                // Another leg may take longer, and this one is not to start counting again meanwhile.
                marks[flow] = (own, peer)
                isWhole = isWhole && isThrough
            }
            leg = onwardFlow(from: flow)
        }
        if !isWhole { backlogs[client] = marks }
        return isWhole
    }

    /// After a cut, a connection works again only once each end has got across what it had sent by then.
    private mutating func condition(of flow: Flow, afterCut: Bool, backlog: (own: Int, peer: Int)?) -> PathCondition {
        guard hosts[flow.source.node.index].condition == .running,
            hosts[flow.destination.node.index].condition == .running, network.carries(flow),
            network.carries(flow.reversed)
        else { return .broken }
        guard flow.source.port != 0 else { return .working }
        guard let own = sockets.slot(sendingOn: flow, hint: -1), network.isFlat || isRoutable(flow) else {
            return .broken
        }
        guard sockets[own].tcp.state != .synSent else { return .working }
        guard let peer = sockets.slot(sendingOn: flow.reversed, hint: sockets[own].peerSlot), !sockets[peer].hasHungUp
        else { return .broken }
        guard afterCut || max(sockets[own].tcp.timeouts, sockets[peer].tcp.timeouts) >= Self.timeoutsOfAStall else {
            return .working
        }
        let ends = backlog ?? (sockets[own].tcp.inFlight.upperBound, sockets[peer].tcp.inFlight.upperBound)
        sockets[own].isStalled = sockets[own].tcp.inFlight.lowerBound < ends.own
        sockets[peer].isStalled = sockets[peer].tcp.inFlight.lowerBound < ends.peer
        return .recovering(
            own: ends.own, peer: ends.peer, isThrough: !sockets[own].isStalled && !sockets[peer].isStalled)
    }
}

private enum PathCondition {
    case working, broken
    /// With the sequence numbers up to which each end has to be acknowledged.
    case recovering(own: Int, peer: Int, isThrough: Bool)
}
