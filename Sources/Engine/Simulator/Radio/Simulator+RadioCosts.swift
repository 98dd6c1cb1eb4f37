import SquallCore
import SquallModel

/// What `degrade` does to a Bluetooth radio, and what its work costs in airtime and energy.
extension Simulator {
    func loss(from sender: NodeID, to receiver: NodeID) -> Double {
        loss(from: sender, to: receiver, own: air.ownLoss(between: sender, receiver))
    }

    func loss(from sender: NodeID, to receiver: NodeID, own: Double) -> Double {
        guard air.mayBeDegraded else { return own }
        let (up, down) = (degraded(\.up.loss, of: sender) ?? 0, degraded(\.down.loss, of: receiver) ?? 0)
        return 1 - (1 - own) * (1 - up) * (1 - down)
    }

    func throttledTime(toSend size: ByteCount, from sender: NodeID, to receiver: NodeID) -> Interval {
        guard air.mayBeDegraded else { return .zero }
        let (up, down) = (degraded(\.up.bandwidth, of: sender), degraded(\.down.bandwidth, of: receiver))
        return max(up??.time(toSend: size) ?? .zero, down??.time(toSend: size) ?? .zero)
    }

    /// A node's own link is its way to the Internet, so only what a fault has changed of it reaches the radio.
    private func degraded<Value: Equatable>(_ key: (Link) -> Value, of node: NodeID) -> Value? {
        let original = air.radios[node.index].originalLink
        guard network.interfaces[node.index].link != original, case let value = key(network.link(of: node)) else {
            return nil
        }
        return value == key(network.link(at: original)) ? nil : value
    }

    // MARK: Airtime and energy

    mutating func accountForSeeking(of node: NodeID) {
        guard !air.isIdeal else { return }
        let isOn = !air.radios[node.index].service.isEmpty && isPowered(node)
        setSeeking(isOn && air.mobility.isPresent(node, at: now), of: node)
    }

    mutating func setSeeking(_ isSeeking: Bool, of node: NodeID) {
        guard isSeeking != air.radios[node.index].isSeeking else { return }
        air.radios[node.index].isSeeking = isSeeking
        let (duty, sign) = (air.adapters[node.index].settings.seekingDuty, isSeeking ? 1.0 : -1)
        account(sending: sign * duty.sending, listening: sign * duty.listening, on: node, Note.accruing)
    }

    mutating func accountForLink(_ slot: Int32, of node: NodeID, count: Double) {
        let duty = air.connections[slot].idleDuty
        account(sending: count * duty, listening: count * duty, on: node, Note.accruing)
    }

    mutating func accountForEvent(on slot: Int32) {
        let (link, airtimes) = (air.links[slot], air.connections[slot].endEvent())
        accountForEvent(on: slot, at: link.central.node, sending: airtimes.central, listening: airtimes.peripheral)
        guard link.peripheral.isOpen || air.connections[slot].isEstablished else { return }
        accountForEvent(on: slot, at: link.peripheral.node, sending: airtimes.peripheral, listening: airtimes.central)
    }

    private mutating func accountForEvent(on slot: Int32, at node: NodeID, sending: Interval, listening: Interval) {
        if let index = air.index(of: slot, at: node) {
            let gaps = Bluetooth.gap * Int(air.connections[slot].exchanges - 1)
            let expiry = now + air.connections[slot].interval
            air.radios[node.index].links[index].record(excess: sending + gaps, until: expiry)
        }
        account(sending: sending.seconds, listening: listening.seconds, on: node) { .measured($0, $1) }
    }

    private mutating func account(sending: Double, listening: Double, on node: NodeID, _ note: (Gauge, Double) -> Note)
    {
        guard sending != 0 || listening != 0 else { return }
        let energy = sending * air.radios[node.index].transmitPower + listening * air.radios[node.index].receivePower
        record(.note(note(.airtime, sending)), on: node)
        record(.note(note(.energy, energy)), on: node)
    }
}
