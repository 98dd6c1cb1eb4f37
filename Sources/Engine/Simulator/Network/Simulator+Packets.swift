import SquallCore
import SquallModel

/// A packet on its way, with the sockets that it probably runs between, to save a look-up.
struct Transit {
    var segment: Segment
    let flow: Flow
    let senderSlot: Int32
    let receiverSlot: Int32
    /// On a link, where it is asked for at each step.
    private let bytes: UInt16
    /// Whether the packet has gone on in another slot, at another time.
    var isSuperseded: Bool = false
    /// The packet before it on the link that it is crossing.
    var ahead: LinkQueue.Place = LinkQueue.Place()

    @inline(always) init(segment: consuming Segment, flow: Flow, senderSlot: Int32, receiverSlot: Int32) {
        bytes = UInt16(truncatingIfNeeded: segment.wireSize.bytes)
        self.segment = segment
        self.flow = flow
        self.senderSlot = senderSlot
        self.receiverSlot = receiverSlot
    }

    var size: ByteCount { ByteCount(Int(bytes)) }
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

    /// Sends the packet in this slot of `transits`.
    @inline(always) mutating func launch(_ slot: Int32) {
        let (flow, size) = (transits[slot].flow, transits[slot].size)
        let sender = flow.source.node
        if taps.traffic {
            records.append(packet: size, isRetransmission: transits[slot].segment.isRetransmission, by: sender, at: now)
        }
        guard isPlain(at: sender) else { return launchWithCare(slot) }
        let distance = network.distance(along: flow)
        guard distance == .zero, network.interfaces[sender.index].up.isClear(at: now) else {
            return crossUplink(slot, size: size, of: sender, to: .downlink, after: distance)
        }
        passOn(slot)
    }

    /// Whether nobody looks at packets, and nothing but links stands in the way of this node's.
    @inline(always) private mutating func isPlain(at node: NodeID) -> Bool {
        !watchesPackets && network.isFlat && network.partitions.isEmpty
            && network.interfaces[node.index].offlineBy == nil
    }

    @inline(never) private mutating func launchWithCare(_ slot: Int32) {
        let flow = transits[slot].flow
        let sender = flow.source.node
        if taps.packets.includesDepartures(from: sender) { recordPacket(slot, on: sender) }
        if let step = network.step(blocking: flow, at: sender) { return drop(slot, .fault(step: step), at: sender) }
        if !network.isFlat, let cause = lostAddress(of: flow) { return drop(slot, cause, at: sender) }
        crossUplink(slot, of: sender)
    }

    /// The packet is at its receiver's link.
    @inline(always) mutating func passOn(_ slot: Int32) {
        if crossDownlink(slot) { wheel.insert(.packetArrived(slot), at: now) }
    }

    /// `node` is the sender, or its gateway.
    @inline(never) mutating func crossUplink(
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
            passOn(slot)
        case .immediate:
            wheel.insert(stop.wakeup(for: slot), at: now + distance)
        case .arrives(let time):
            transits[slot].ahead = network.interfaces[node.index].up.line(up: slot, arriving: time)
            wheel.insert(stop.wakeup(for: slot), at: time + distance)
        }
    }

    /// Returns true if the packet is through at once, and so is the caller's to deliver.
    @inline(always) mutating func crossDownlink(_ slot: Int32) -> Bool {
        guard network.isFlat || hasAddresses(slot) else { return false }
        let receiver = transits[slot].flow.destination.node
        return network.interfaces[receiver.index].down.isClear(at: now)
            || crossDownlink(slot, of: receiver, until: .packetArrived(slot))
    }

    /// `node` is the receiver, or its gateway.
    @inline(never) mutating func crossDownlink(_ slot: Int32, of node: NodeID, until next: Wakeup) -> Bool {
        var queued: ByteCount?
        let passage = network.carry(transits[slot].size, downTo: node, at: now, queued: &queued)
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

    @inline(always) mutating func deliver(_ slot: Int32) throws(Outcome.Interruption) {
        if isPlain(at: transits[slot].flow.destination.node) || arrivesWithCare(slot) { try receive(slot) }
    }

    // What is rare stays out of line, so that the usual way copies no packet.

    /// Returns false if the packet is dropped.
    @inline(never) private mutating func arrivesWithCare(_ slot: Int32) -> Bool {
        guard network.isFlat || hasAddresses(slot) else { return false }
        let flow = transits[slot].flow
        let receiver = flow.destination.node
        if taps.journeys { recordJourneyEnd(slot, on: receiver) }
        if let step = network.step(blocking: flow, at: receiver) {
            drop(slot, .fault(step: step), at: receiver)
            return false
        }
        if taps.packets.includesArrivals(at: receiver) { recordPacket(slot, on: receiver) }
        return true
    }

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
