import SquallCore

/// In a large crowd, each step of a connection is about one whose state has left the cache, as has that of its radios.
/// Fetching for a few dozen steps at once lets those waits overlap. Nothing here changes what happens.
extension Simulator {
    /// Call it for each step. Each pass reads what the one before it fetched.
    @inline(never) mutating func prefetchForComingSteps() {
        air.stepsPrefetched -= 1
        guard air.stepsPrefetched <= 0 else { return }
        var (slots, count) = (InlineArray<64, Int32>(repeating: 0), 0)
        wheel.preview(about: 24) { wakeup in
            guard case .connection(let slot) = wakeup, count < slots.count else { return }
            air.links.prefetch(slot)
            air.connections.prefetch(slot)
            slots[count] = slot
            count += 1
        }
        for index in 0..<count where air.links.holds(slots[index]) { prefetchEnds(of: slots[index]) }
        for index in 0..<count where air.links.holds(slots[index]) { prefetchLists(of: slots[index]) }
        air.stepsPrefetched = count
    }

    private mutating func prefetchEnds(of slot: Int32) {
        let link = air.links[slot]
        air.radios.prefetch(link.central.node.index)
        air.radios.prefetch(link.peripheral.node.index)
        air.mobility.prefetch(link.central.node)
        air.mobility.prefetch(link.peripheral.node)
        guard case .carrying(let sender, arrives: true) = air.connections[slot].phase else { return }
        let (arriving, confirmed) = (
            air.connections[slot].layer.endingEntry(at: sender),
            air.connections[slot].layer.endingEntry(at: sender.other)
        )
        if let arriving { air.queues.prefetch(arriving) }
        if let confirmed { air.queues.prefetch(confirmed) }
        if arriving != nil || confirmed != nil { prefetchTurn(of: link[sender.other].node, size: 256) }
    }

    /// The next packet needs its receiver's neighbours, and the end of an event both radios' links.
    private mutating func prefetchLists(of slot: Int32) {
        let link = air.links[slot]
        if case .carrying(let sender, let arrives) = air.connections[slot].phase {
            if arrives { air.mobility.prefetchNeighbours(of: link[sender].node) }
            guard sender == .peripheral || !arrives else { return }
            air.radios[link.central.node.index].linksAddress.prefetch(size: 256)
            air.radios[link.peripheral.node.index].linksAddress.prefetch(size: 256)
        } else {
            air.mobility.prefetchNeighbours(of: link.peripheral.node)
        }
    }

    mutating func prefetchTurn(of node: NodeID, size: Int) {
        let (group, member) = directory.locate(node)
        hosts.prefetch(node.index)
        groups[group].prefetch(member, size: size)
    }
}
