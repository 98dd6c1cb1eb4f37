import SquallCore
import SquallModel

/// Bluetooth LE connections, and the connection events of those that have something to send.
extension Simulator {
    // MARK: What changes a link

    /// The central has heard an advertisement. If its answer is lost, it alone holds the link until it gives up.
    mutating func connect(_ central: NodeID, to peripheral: NodeID, isAnswered: Bool, random: RandomStream) {
        var terms = air.adapters[central.index].settings.agreed(with: air.adapters[peripheral.index].settings)
        terms.loss = air.ownLoss(between: central, peripheral)
        let holders = isAnswered ? [central, peripheral] : [central]
        for node in holders { makeRoom(node) }
        var connection = BluetoothConnection(sightedAt: now, terms: terms, random: random, &air.queues)
        connection.isReachable = isAnswered
        let slot = air.addLink(central: central, peripheral: peripheral, connection)
        air.setBusy(true, slot)
        for node in holders {
            accountForLink(slot, of: node, count: 1)
            air.medium.mostLinks = max(air.medium.mostLinks, air.linkCount(of: node))
            watchForStrangers(of: node)
        }
        let service = air.radios[peripheral.index].service
        let size = LinkLayer.advertisementSize(of: service)
        advertise(LinkLayer.advertisement(of: service, by: peripheral), ofSize: size, from: .peripheral, on: slot)
        wake(slot, at: now + Bluetooth.airtime(ofPayload: size) + Bluetooth.gap)
    }

    mutating func queue(_ message: Bytes, from side: LinkLayer.Side, on slot: Int32) {
        change(slot) { [now] connection, queues in
            connection.layer.add(.message(message), to: side, &queues)
            connection.lastUsed = now
        }
    }

    mutating func setReachable(_ isReachable: Bool, on slot: Int32) {
        // An end that has gone says goodbye at once or never.
        let isLeaving = !air.links[slot].central.isOpen || !air.links[slot].peripheral.isOpen
        change(slot) { connection, _ in connection.isReachable = isReachable && (connection.isReachable || !isLeaving) }
    }

    mutating func hangUp(_ side: LinkLayer.Side, of slot: Int32, politely: Bool) {
        change(slot) { connection, queues in
            connection.layer.discardQueue(of: side, &queues)
            if politely {
                connection.layer.add(.termination, to: side, &queues)
            } else {
                connection.isReachable = false
            }
        }
    }

    private mutating func change(_ slot: Int32, _ edit: (inout BluetoothConnection, inout LinkLayer.Queues) -> Void) {
        if !air.connections[slot].isSupervised { air.connections[slot].lastHeard = now }
        edit(&air.connections[slot], &air.queues)
        air.setBusy(air.connections[slot].layer.hasWork, slot)
        if case .betweenEvents = air.connections[slot].phase { rest(slot) }
    }

    // MARK: Connection events

    mutating func runConnection(_ slot: Int32) {
        if air.isCrowd { prefetchForComingSteps() }
        guard air.links.holds(slot), Self.isDue(&air.connections[slot].alarm, .connection(slot), at: now, &wheel)
        else { return }
        switch air.connections[slot].phase {
        case .inviting:
            let (link, connection) = (air.links[slot], air.connections[slot])
            advertise(
                LinkLayer.invitation(to: link, connection), ofSize: LinkLayer.invitationSize, from: .central, on: slot)
        case .carrying(let sender, let arrives):
            guard !arrives || land(from: sender, on: slot) else { return }
            if arrives, sender == .central || air.connections[slot].continuesEvent(at: now) {
                return send(from: sender.other, on: slot)
            }
            accountForEvent(on: slot)
        case .betweenEvents:
            let link = air.links[slot]
            let busyLinks = max(
                air.radios[link.central.node.index].busyLinks, air.radios[link.peripheral.node.index].busyLinks)
            if air.connections[slot].beginEvent(at: now, amongBusyLinks: Int(busyLinks)) {
                return send(from: .central, on: slot)
            }
        }
        air.connections[slot].phase = .betweenEvents
        if air.connections[slot].isSupervised, now >= air.connections[slot].deadline { return endLink(slot) }
        if !air.links[slot].isInUse, now >= air.connections[slot].readyAt { putInUse(slot) }
        rest(slot)
    }

    private mutating func send(from side: LinkLayer.Side, on slot: Int32) {
        let (sender, receiver) = (air.links[slot][side].node, air.links[slot][side.other].node)
        let packet = air.connections[slot].layer.send(from: side)
        let (size, airtime) = (Bluetooth.size(ofPayload: packet.size), Bluetooth.airtime(ofPayload: packet.size))
        let reception = RadioNetwork.Reception(sender: sender, receiver: receiver, time: now, airtime: airtime)
        var random = air.connections[slot].random
        let arrives =
            air.connections[slot].isReachable
            && !random.chance(loss(from: sender, to: receiver, own: air.connections[slot].loss))
            && !air.losesData(reception, opensEvent: air.connections[slot].exchanges == 0, using: &random)
        air.connections[slot].random = random
        let cost = max(airtime + Bluetooth.gap, throttledTime(toSend: size, from: sender, to: receiver))
        air.connections[slot].carry(from: side, airtime: airtime, cost: cost, arrives: arrives)

        if taps.traffic { records.append(packet: size, isRetransmission: packet.isRepeat, by: sender, at: now) }
        if isCaptured(sender, arrives ? receiver : sender) { capturePacket(from: side, on: slot) }
        if !arrives { record(.dropped(.loss), on: sender) }
        wake(slot, at: now + airtime + Bluetooth.gap)
    }

    /// Returns false if that was the end of the link.
    private mutating func land(from sender: LinkLayer.Side, on slot: Int32) -> Bool {
        let (side, packet) = (sender.other, air.connections[slot].layer.receive(from: sender, &air.queues))
        air.setBusy(air.connections[slot].layer.hasWork, slot)
        if side == .central {
            air.connections[slot].lastHeard = now
            air.connections[slot].isEstablished = true
        }
        if packet.confirms { tell(side, of: slot) { .confirmed($0) } }
        switch packet.completes {
        case .message(let message): tell(side, of: slot) { .received($0, message) }
        case .subscription: if side == .central { air.connections[slot].finishSetup() }
        case .termination:
            accountForEvent(on: slot)
            endLink(slot)
            return false
        case .dataLength, .mtu, nil: break
        }
        return true
    }

    /// Sleeps until there is something to do.
    private mutating func rest(_ slot: Int32) {
        var due = air.connections[slot].isSupervised ? air.connections[slot].deadline : .never
        if air.connections[slot].layer.hasWork { due = min(due, air.connections[slot].nextEvent(from: now).time) }
        if !air.links[slot].isInUse { due = min(due, air.connections[slot].readyAt) }
        wake(slot, at: max(due, now))
    }

    private mutating func wake(_ slot: Int32, at time: Instant) {
        if air.connections[slot].alarm.set(time) { wheel.insert(.connection(slot), at: time) }
    }

    // MARK: Captures

    private mutating func capturePacket(from side: LinkLayer.Side, on slot: Int32) {
        let (sender, receiver) = (air.links[slot][side].node, air.links[slot][side.other].node)
        let connection = air.connections[slot]
        let pdu = connection.layer.pdu(from: side, air.queues)
        let packet = RadioPacket(
            side == .central ? .fromCentral : .fromPeripheral, connection.access, channel: connection.channel,
            signal: signal(from: sender, to: receiver), header: pdu.header, payload: pdu.payload)
        record(.radioPacket(packet), on: sender)
    }

    private mutating func advertise(
        _ pdu: @autoclosure () -> LinkLayer.PDU, ofSize size: Int, from side: LinkLayer.Side, on slot: Int32
    ) {
        let (sender, receiver) = (air.links[slot][side].node, air.links[slot][side.other].node)
        if taps.traffic { record(.traffic(Bluetooth.size(ofPayload: size), isRetransmission: false), on: sender) }
        guard isCaptured(sender, receiver) else { return }
        let pdu = pdu()
        let packet = RadioPacket(
            .advertising, .advertising, channel: 37 + Int(air.connections[slot].hop) % 3,
            signal: signal(from: sender, to: receiver), header: pdu.header, payload: pdu.payload)
        record(.radioPacket(packet), on: sender)
    }

    /// In dBm. A trace of contacts does not say.
    private func signal(from sender: NodeID, to receiver: NodeID) -> Double? {
        air.mobility.shareOfRange(between: sender, receiver, at: now).map { air.medium.signal(at: $0) }
    }

    private func isCaptured(_ sender: NodeID, _ receiver: NodeID) -> Bool {
        taps.packets.includesDepartures(from: sender) || taps.packets == .at(receiver)
    }
}
