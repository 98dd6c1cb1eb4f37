import SquallCore

/// Among many nodes, each event is about one whose state has left the cache. Fetching for a few dozen at once lets those
/// waits overlap. Nothing here changes what happens: functions mutate only so that they copy nothing.
extension Simulator {
    /// Each pass reads what the one before it fetched.
    @inline(never) mutating func prefetchForComingEvents() {
        var (packets, packetCount, count) = (InlineArray<96, Int32>(repeating: 0), 0, 0)
        wheel.preview(about: 32) { wakeup in
            count &+= 1
            switch wakeup {
            case .packetAtDownlink(let slot), .packetArrived(let slot):
                transits.prefetch(slot)
                packets[packetCount] = slot
                packetCount &+= 1
            case .tcpTimer(let slot), .streamTimer(let slot): sockets.prefetchAlarms(of: Int(slot))
            case .keepAlive, .natTimer, .packetAtSharedUplink, .packetAtSharedDownlink, .packetInNetwork, .nodeTimer,
                .processor, .mobility, .sighting, .connection, .strangers, .presence:
                break
            }
        }
        for index in 0..<packetCount { prefetchReceiver(of: packets[index]) }
        for index in 0..<packetCount { prefetchTurn(after: packets[index]) }
        eventsPrefetched = max(count, 1)
    }

    /// For a broadcast: a socket that is far ahead, and the links of one that has come by now.
    @inline(never) mutating func prefetchForComingSends() {
        let (far, near) = (context.effects.heads[16].stream, context.effects.heads[8].stream)
        if sockets.hasRoom(for: far) { sockets.prefetch(far.slot) }
        if sockets.hasRoom(for: near) {
            network.interfaces.prefetch(sockets[near.slot].flow.destination.node.index, size: .max)
        }
        transits.prefetchVacancy()
        tcp.chunks.prefetchVacancy()
    }

    @inline(__always) private func prefetchReceiver(of transit: Int32) {
        let (node, socket) = (transits[transit].flow.destination.node, Int(transits[transit].receiverSlot))
        network.interfaces.prefetch(node.index, size: .max)
        hosts.prefetch(node.index)
        guard socket >= 0 else { return }
        sockets.prefetch(socket)
        context.streams.prefetch(socket)
    }

    /// Data is for the machine, and an acknowledgement frees what was sent.
    @inline(__always) private mutating func prefetchTurn(after transit: Int32) {
        let (node, socket) = (transits[transit].flow.destination.node, Int(transits[transit].receiverSlot))
        if transits[transit].segment.payload.count > 0 {
            groups[Int(hosts[node.index].group)].prefetch(Int(hosts[node.index].member), size: 320)
        } else if socket >= 0 {
            sockets[socket].tcp.prefetchOldestInFlight(tcp.chunks)
        }
    }
}
