import SquallCore

/// A packet on its way, with the sockets that it probably runs between, to save a look-up.
struct Transit {
    let packet: Packet
    let senderSlot: Int32
    let receiverSlot: Int32
    /// The packet before it on the link that it is crossing.
    var ahead: Channel.Place = Channel.Place()
    /// Whether the packet has gone on in another slot, at another time.
    var isSuperseded: Bool = false
}

/// A packet's journey: the sender's uplink, the distance between regions, then the receiver's downlink.
///
/// A leg that takes no time takes no event either, but a packet never arrives within the call that sent it.
extension Simulator {
    mutating func launch(_ transit: consuming Transit) {
        let flow = transit.packet.flow
        let sender = flow.source.node
        let size = transit.packet.segment.frameSize
        record(.traffic(size, isRetransmission: transit.packet.segment.isRetransmission), on: sender)
        if taps.packets.includesDepartures(from: sender) { record(.packet(transit.packet), on: sender) }
        if let step = network.step(blocking: flow, at: sender) {
            return record(.dropped(.fault(step: step)), on: sender)
        }

        var queued: ByteCount?
        let passage = network.carry(size, upFrom: sender, at: now, queued: &queued)
        if let queued { record(.queued(queued), on: sender) }
        let distance = network.distance(along: flow)
        switch passage {
        case .dropped(let cause):
            record(.dropped(cause), on: sender)
        case .immediate where distance == .zero:
            let slot = transits.insert(transit)
            if crossDownlink(slot) { wheel.insert(.packetArrived(slot), at: now) }
        case .immediate:
            wheel.insert(.packetAtDownlink(transits.insert(transit)), at: now + distance)
        case .arrives(let time):
            let slot = transits.insert(transit)
            transits[slot].ahead = network.interfaces[sender.index].up.line(up: slot, arriving: time)
            wheel.insert(.packetAtDownlink(slot), at: time + distance)
        }
    }

    /// Returns true if the packet is through at once, and so is the caller's to deliver.
    mutating func crossDownlink(_ slot: Int32) -> Bool {
        let receiver = transits[slot].packet.flow.destination.node
        var queued: ByteCount?
        let passage = network.carry(transits[slot].packet.segment.frameSize, downTo: receiver, at: now, queued: &queued)
        if let queued { record(.queued(queued), on: receiver) }
        switch passage {
        case .immediate:
            return true
        case .arrives(let time):
            transits[slot].ahead = network.interfaces[receiver.index].down.line(up: slot, arriving: time)
            wheel.insert(.packetArrived(slot), at: time)
        case .dropped(let cause):
            let transit = transits.remove(slot)
            if taps.journeys { record(.journeyEnded(transit.packet), on: receiver) }
            record(.dropped(cause), on: receiver)
        }
        return false
    }

    /// The packets that wait on a link leave at its new bandwidth.
    mutating func retimeBacklogs(of node: NodeID, from old: Link, to new: Link) {
        let now = now
        for place in network.interfaces[node.index].up.changeRate(
            from: old.up.bandwidth, to: new.up.bandwidth, at: now, &transits)
        {
            wheel.insert(
                .packetAtDownlink(place.slot),
                at: place.arrival + network.distance(along: transits[place.slot].packet.flow))
        }
        for place in network.interfaces[node.index].down.changeRate(
            from: old.down.bandwidth, to: new.down.bandwidth, at: now, &transits)
        {
            wheel.insert(.packetArrived(place.slot), at: place.arrival)
        }
    }

    /// False for a superseded packet, whose slot this frees.
    @inline(__always) mutating func isCurrent(_ slot: Int32) -> Bool {
        guard transits[slot].isSuperseded else { return true }
        _ = transits.remove(slot)
        return false
    }

    mutating func deliver(_ slot: Int32) {
        let transit = transits.remove(slot)
        let receiver = transit.packet.flow.destination.node
        if taps.journeys { record(.journeyEnded(transit.packet), on: receiver) }
        if let step = network.step(blocking: transit.packet.flow, at: receiver) {
            return record(.dropped(.fault(step: step)), on: receiver)
        }
        if taps.packets == .at(receiver) { record(.packet(transit.packet), on: receiver) }
        receive(transit)
    }
}
