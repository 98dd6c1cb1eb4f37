import SquallCore
import SquallModel

/// A packet's way out of a shared network and into one. The NAT lies on the members' side of the shared link.
///
/// A member that has moved on meanwhile has no gateway here any more, and its packet is dropped at the next stop.
extension Simulator {
    /// Drops the packet if a handover has taken one of its addresses away.
    @inline(never) mutating func hasAddresses(_ slot: Int32) -> Bool {
        guard let cause = lostAddress(of: transits[slot].flow) else { return true }
        dropOnWay(slot, cause, at: transits[slot].flow.destination.node)
        return false
    }

    func stop(of slot: Int32, afterUplinkOf node: NodeID) -> (stop: Stop, distance: Interval) {
        let flow = transits[slot].flow
        let (outward, inward) = network.gateways(of: flow)
        if outward != nil, node == flow.source.node { return (.sharedUplink, .zero) }
        return (inward == nil ? .downlink : .sharedDownlink, network.distance(along: flow))
    }

    @inline(never) mutating func leaveNetwork(_ slot: Int32) {
        guard let gateway = network.gateways(of: transits[slot].flow).outward else { return passOn(slot) }
        if passesNAT(slot, at: gateway, isOutward: true) { crossSharedUplink(slot, of: gateway) }
    }

    @inline(never) mutating func crossSharedDownlink(_ slot: Int32) {
        guard let gateway = network.gateways(of: transits[slot].flow).inward else { return passOn(slot) }
        if passesFaults(slot, at: gateway), crossDownlink(slot, of: gateway, until: .packetInNetwork(slot)) {
            enterNetwork(slot)
        }
    }

    @inline(never) mutating func enterNetwork(_ slot: Int32) {
        guard let gateway = network.gateways(of: transits[slot].flow).inward else { return passOn(slot) }
        if passesFaults(slot, at: gateway), passesNAT(slot, at: gateway, isOutward: false) { passOn(slot) }
    }

    private mutating func crossSharedUplink(_ slot: Int32, of gateway: NodeID) {
        if passesFaults(slot, at: gateway) { crossUplink(slot, of: gateway) }
    }

    /// Returns false if a fault has dropped the packet.
    private mutating func passesFaults(_ slot: Int32, at gateway: NodeID) -> Bool {
        guard let step = network.step(blocking: transits[slot].flow, through: gateway) else { return true }
        dropOnWay(slot, .fault(step: step), at: gateway)
        return false
    }

    mutating func crossUplink(_ slot: Int32, of node: NodeID) {
        let (stop, distance) = stop(of: slot, afterUplinkOf: node)
        crossUplink(slot, size: transits[slot].size, of: node, to: stop, after: distance)
    }

    /// Returns false if the NAT has dropped the packet.
    private mutating func passesNAT(_ slot: Int32, at gateway: NodeID, isOutward: Bool) -> Bool {
        guard let nat = addresses.nats[gateway] else { return true }
        let packet = transits[slot].packet
        // A SYN that is sent again opens the way anew.
        if isOutward, packet.segment.flags == .syn, let entry = addresses.slot(of: packet.flow) {
            addresses.entries[entry].mapping?.isForgotten = false
        }
        if let entry = mapping(of: packet.flow, at: gateway) {
            setTimer(ofMapping: entry, to: now + nat.idleTimeout)
            return true
        }
        dropOnWay(slot, .nat, at: gateway)
        if nat.expiry == .reset, !packet.segment.flags.contains(.reset) {
            answerWithReset(packet, at: gateway, isOutward: isOutward)
        }
        return false
    }

    private mutating func answerWithReset(_ packet: Packet, at gateway: NodeID, isOutward: Bool) {
        let reset = Transit(
            segment: .reset(answering: packet.segment), flow: packet.flow.reversed, senderSlot: -1, receiverSlot: -1)
        let slot = transits.insert(reset)
        if taps.packets == .all { recordPacket(slot, on: reset.flow.source.node) }
        if isOutward { passOn(slot) } else { crossSharedUplink(slot, of: gateway) }
    }
}
