import SquallCore
import SquallModel

/// A packet on its way, with the sockets that it probably runs between, to save a look-up.
struct Transit {
    let segment: Segment
    let flow: Flow
    let senderSlot: Int32
    let receiverSlot: Int32
    /// The packet before it on the link that it is crossing.
    var ahead: LinkQueue.Place = LinkQueue.Place()
    /// Whether the packet has gone on in another slot, at another time.
    var isSuperseded: Bool = false

    var packet: Packet { Packet(segment, on: flow) }
}

/// A packet's journey: the sender's uplink, the distance between regions, then the receiver's downlink. The link of
/// each one's network, if it is in one, lies next to its own.
///
/// A leg that takes no time takes no event either, but a packet never arrives within the call that sent it.
extension Simulator {
    /// Where a packet comes to after an uplink.
    enum Stop {
        case sharedUplink, sharedDownlink, downlink

        @inline(always) func wakeup(for slot: Int32) -> Wakeup {
            switch self {
            case .sharedUplink: .packetAtSharedUplink(slot)
            case .sharedDownlink: .packetAtSharedDownlink(slot)
            case .downlink: .packetAtDownlink(slot)
            }
        }
    }

    @inline(always) mutating func launch(
        _ segment: consuming Segment, on flow: Flow, from sender: Int32, to receiver: Int32
    ) {
        launch(transits.insert(Transit(segment: segment, flow: flow, senderSlot: sender, receiverSlot: receiver)))
    }

    /// Sends the packet in this slot of `transits`.
    @inline(never) private mutating func launch(_ slot: Int32) {
        let (flow, size) = (transits[slot].flow, transits[slot].segment.wireSize)
        let sender = flow.source.node
        if taps.traffic {
            record(.traffic(size, isRetransmission: transits[slot].segment.isRetransmission), on: sender)
        }
        if taps.packets.includesDepartures(from: sender) { recordPacket(slot, on: sender) }
        if let step = network.step(blocking: flow, at: sender) { return drop(slot, .fault(step: step), at: sender) }

        guard network.isFlat else { return launchAmongNetworks(slot) }
        crossUplink(slot, size: size, of: sender, to: .downlink, after: network.distance(along: flow))
    }

    /// `node` is the sender, or its gateway.
    @inline(always) mutating func crossUplink(
        _ slot: Int32, size: ByteCount, of node: NodeID, to stop: Stop, after distance: Interval
    ) {
        var queued: ByteCount?
        let passage = network.carry(size, upFrom: node, at: now, queued: &queued)
        if let queued, taps.traffic { record(.queued(queued), on: node) }
        switch passage {
        case .dropped(let cause):
            if transits[slot].flow.source.node == node {
                drop(slot, cause, at: node)
            } else {
                dropOnWay(slot, cause, at: node)
            }
        case .immediate where distance == .zero && stop == .downlink:
            if crossDownlink(slot) { wheel.insert(.packetArrived(slot), at: now) }
        case .immediate:
            wheel.insert(stop.wakeup(for: slot), at: now + distance)
        case .arrives(let time):
            transits[slot].ahead = network.interfaces[node.index].up.line(up: slot, arriving: time)
            wheel.insert(stop.wakeup(for: slot), at: time + distance)
        }
    }

    /// Returns true if the packet is through at once, and so is the caller's to deliver.
    mutating func crossDownlink(_ slot: Int32) -> Bool {
        guard network.isFlat || hasAddresses(slot) else { return false }
        return crossDownlink(slot, of: transits[slot].flow.destination.node, until: .packetArrived(slot))
    }

    /// `node` is the receiver, or its gateway.
    @inline(always) mutating func crossDownlink(_ slot: Int32, of node: NodeID, until next: Wakeup) -> Bool {
        var queued: ByteCount?
        let passage = network.carry(transits[slot].segment.wireSize, downTo: node, at: now, queued: &queued)
        if let queued, taps.traffic { record(.queued(queued), on: node) }
        switch passage {
        case .immediate:
            return true
        case .arrives(let time):
            transits[slot].ahead = network.interfaces[node.index].down.line(up: slot, arriving: time)
            wheel.insert(next, at: time)
        case .dropped(let cause):
            dropOnWay(slot, cause, at: node)
        }
        return false
    }

    /// The packets that wait on a link leave at its new bandwidth.
    mutating func retimeBacklogs(of node: NodeID, from old: Link, to new: Link) {
        let now = now
        // A trace has no rate, so what waits already keeps its time.
        let (up, down) = (
            new.up.trace == nil ? new.up.bandwidth : old.up.bandwidth,
            new.down.trace == nil ? new.down.bandwidth : old.down.bandwidth
        )
        for place in network.interfaces[node.index].up.changeRate(from: old.up.bandwidth, to: up, at: now, &transits) {
            let (next, distance) = stop(of: place.slot, afterUplinkOf: node)
            wheel.insert(next.wakeup(for: place.slot), at: place.arrival + distance)
        }
        for place in network.interfaces[node.index].down.changeRate(
            from: old.down.bandwidth, to: down, at: now, &transits)
        {
            let isOwn = transits[place.slot].flow.destination.node == node
            wheel.insert(isOwn ? .packetArrived(place.slot) : .packetInNetwork(place.slot), at: place.arrival)
        }
    }

    /// False for a superseded packet, whose slot this frees.
    @inline(__always) mutating func isCurrent(_ slot: Int32) -> Bool {
        guard transits[slot].isSuperseded else { return true }
        discard(slot)
        return false
    }

    mutating func deliver(_ slot: Int32) throws(Outcome.Interruption) {
        guard network.isFlat || hasAddresses(slot) else { return }
        let flow = transits[slot].flow
        let receiver = flow.destination.node
        if taps.journeys { recordJourneyEnd(slot, on: receiver) }
        if let step = network.step(blocking: flow, at: receiver) { return drop(slot, .fault(step: step), at: receiver) }
        if taps.packets.includesArrivals(at: receiver) { recordPacket(slot, on: receiver) }
        let (from, to) = (transits[slot].senderSlot, transits[slot].receiverSlot)
        try receive(transits.remove(slot).segment, on: flow.reversed, from: from, to: to)
    }

    // What is rare stays out of line, so that the usual way copies no packet.

    @inline(never) mutating func recordPacket(_ slot: Int32, on node: NodeID) {
        let flow = transits[slot].flow
        let addresses = network.isFlat ? flow : shownAddresses(of: flow)
        // An acknowledgement, or one more copy of a broadcast, is not copied whole.
        if taps.keepsPacketsApart, !flow.hasSecurePort, transits[slot].segment.sackCount == 0,
            packets.holds(transits[slot].segment.payload)
        {
            return packets.append(PacketHeaders(withoutSACK: transits[slot].segment, between: addresses), at: now)
        }
        guard var packet = captured(transits[slot].packet) else { return }
        packet.addresses = addresses
        if taps.keepsPacketsApart { packets.append(packet, at: now) } else { record(.packet(packet), on: node) }
    }

    @inline(never) private mutating func recordJourneyEnd(_ slot: Int32, on node: NodeID) {
        record(.journeyEnded(captured(transits[slot].packet) ?? transits[slot].packet), on: node)
    }

    private mutating func captured(_ packet: Packet) -> Packet? {
        let (flow, flags) = (packet.flow, packet.segment.flags)
        guard flow.hasSecurePort else { return packet }
        let dialled = flags.contains(.ack) ? flow.reversed : flow
        if flags.contains(.syn), usesTLS(from: dialled.source, to: dialled.destination) { plainText.add(syn: packet) }
        return plainText.show(packet)
    }

    @inline(never) mutating func dropOnWay(_ slot: Int32, _ cause: DropCause, at node: NodeID) {
        if taps.journeys { recordJourneyEnd(slot, on: transits[slot].flow.destination.node) }
        drop(slot, cause, at: node)
    }

    @inline(never) mutating func drop(_ slot: Int32, _ cause: DropCause, at node: NodeID) {
        discard(slot)
        record(.dropped(cause), on: node)
    }

    @inline(never) private mutating func discard(_ slot: Int32) { _ = transits.remove(slot) }
}

extension Flow {
    fileprivate var hasSecurePort: Bool {
        source.port == Endpoint.securePort || destination.port == Endpoint.securePort
    }
}
