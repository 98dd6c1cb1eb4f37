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
        let flow = sockets[slot].flow.reversed
        if lifelines[flow.source.node.index].flow == flow { reviewService(of: flow.source.node, since: now) }
    }

    /// After a fault on the node has begun or ended.
    mutating func reviewService(around node: NodeID) {
        reviewService(of: node, since: now)
        let clients = lifelines[node.index].clients.filter { lifelines[$0.index].flow?.destination.node == node }
        lifelines[node.index].clients = clients
        for client in clients { reviewService(of: client, since: now) }
    }

    /// After the socket's TCP has stalled, or may have got going again.
    @inline(never) mutating func reviewService(over slot: Int) {
        sockets[slot].isStalled = false
        let since = sockets[slot].tcp.timeouts > 0 ? sockets[slot].tcp.waitingSince : now
        for flow in [sockets[slot].flow, sockets[slot].flow.reversed]
        where lifelines[flow.source.node.index].flow == flow {
            reviewService(of: flow.source.node, since: since)
        }
    }

    /// A real server may have hung at any time since its last word, so a client that gives up has been cut off since then.
    @inline(never) mutating func backdateLoss(of client: NodeID) {
        guard let flow = lifelines[client.index].flow, !lifelines[client.index].isCut,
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

    /// After a cut, a connection works again only once each end has got across what it had sent by then.
    private mutating func isWorking(_ flow: Flow, afterCut: Bool) -> Bool {
        let client = flow.source.node
        let backlog = backlogs.isEmpty ? nil : backlogs.removeValue(forKey: client)
        guard hosts[client.index].condition == .running, hosts[flow.destination.node.index].condition == .running,
            network.carries(flow), network.carries(flow.reversed)
        else { return false }
        guard flow.source.port != 0 else { return true }
        guard let own = sockets.slot(sendingOn: flow, hint: -1) else { return false }
        guard sockets[own].tcp.state != .synSent else { return true }
        guard let peer = sockets.slot(sendingOn: flow.reversed, hint: sockets[own].peerSlot), !sockets[peer].hasHungUp
        else { return false }
        guard afterCut || max(sockets[own].tcp.timeouts, sockets[peer].tcp.timeouts) >= Self.timeoutsOfAStall else {
            return true
        }
        let ends = backlog ?? (sockets[own].tcp.inFlight.upperBound, sockets[peer].tcp.inFlight.upperBound)
        sockets[own].isStalled = sockets[own].tcp.inFlight.lowerBound < ends.own
        sockets[peer].isStalled = sockets[peer].tcp.inFlight.lowerBound < ends.peer
        guard sockets[own].isStalled || sockets[peer].isStalled else { return true }
        backlogs[client] = ends
        return false
    }
}
