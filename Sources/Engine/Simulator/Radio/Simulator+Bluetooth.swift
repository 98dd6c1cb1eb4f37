import SquallCore
import SquallModel

/// Bluetooth LE: discovery, and the connection events of links that have something to send.
extension Simulator {
    // MARK: Discovery

    /// Both advertise and both scan, and the first to hear the other becomes the central.
    mutating func scheduleSighting(_ a: NodeID, _ b: NodeID) {
        guard let options = air.bluetooth else { return }
        var random = air.mobility.random(of: a, b).numbered(now.sinceStart.nanoseconds)
        let (forth, back) = (
            options.discovery(loss: loss(from: b, to: a), using: &random),
            options.discovery(loss: loss(from: a, to: b), using: &random)
        )
        let (scanner, advertiser, first) = forth.delay <= back.delay ? (a, b, forth) : (b, a, back)
        let slot = air.sightings.insert(
            RadioNetwork.Sighting(scanner: scanner, advertiser: advertiser, isHeard: first.isHeard))
        air.expected.set(slot, for: RadioNetwork.key(a, b))
        wheel.insert(.sighting(slot), at: now + first.delay)
    }

    mutating func sight(_ number: Int32) {
        let sighting = air.sightings.remove(number)
        let (central, peripheral) = (sighting.scanner, sighting.advertiser)
        guard let options = air.bluetooth, air.expected[RadioNetwork.key(central, peripheral)] == number else { return }
        air.expected.remove(RadioNetwork.key(central, peripheral))
        guard sighting.isHeard, air.hasRoom(central), air.hasRoom(peripheral) else {
            return review(central, peripheral)
        }

        let random = air.mobility.random(of: central, peripheral).named("link").numbered(now.sinceStart.nanoseconds)
        let connection = BluetoothConnection(sightedAt: now, options, random: random)
        let slot = makeLink(central: central, peripheral: peripheral, connection)
        for node in [central, peripheral] { accountForLink(of: node, count: 1) }
        let advertisement = LinkLayer.advertisement(of: air.radios[peripheral.index].service, by: peripheral)
        advertise(advertisement, from: peripheral, to: central, connection)
        wake(slot, connection, at: now + Bluetooth.airtime(ofPayload: advertisement.payload.count) + Bluetooth.gap)
    }

    // MARK: What changes a link

    mutating func queue(_ message: Bytes, from side: LinkLayer.Side, on slot: Int32) {
        guard let options = air.bluetooth else { return }
        change(slot) { $0.layer.add(LinkLayer.pdus(of: message, from: side, options), to: side) }
    }

    mutating func setReachable(_ isReachable: Bool, on slot: Int32) {
        // An end that has gone says goodbye at once or never.
        let isLeaving = !air.links[slot].central.isOpen || !air.links[slot].peripheral.isOpen
        change(slot) { $0.isReachable = isReachable && ($0.isReachable || !isLeaving) }
    }

    mutating func hangUp(_ side: LinkLayer.Side, of slot: Int32, politely: Bool) {
        change(slot) { connection in
            connection.layer.discardQueue(of: side)
            if politely {
                connection.layer.add([LinkLayer.termination], to: side)
            } else {
                connection.isReachable = false
            }
        }
    }

    private mutating func change(_ slot: Int32, _ edit: (BluetoothConnection) -> Void) {
        guard let connection = air.links[slot].connection else { return }
        if !connection.isSupervised { connection.lastHeard = now }
        edit(connection)
        if case .betweenEvents = connection.phase { rest(slot, connection) }
    }

    // MARK: Connection events

    mutating func runConnection(_ slot: Int32) {
        guard air.links.holds(slot), let connection = air.links[slot].connection, let options = air.bluetooth,
            Self.isDue(&connection.alarm, .connection(slot), at: now, &wheel)
        else { return }
        switch connection.phase {
        case .inviting:
            let link = air.links[slot]
            advertise(
                LinkLayer.invitation(to: link, connection, options), from: link.central.node, to: link.peripheral.node,
                connection)
        case .carrying(let packet, let arrives):
            guard !arrives || land(packet, on: slot, connection) else { return }
            if arrives, packet.sender == .central || connection.continuesEvent(at: now, options) {
                return send(from: packet.sender.other, on: slot, connection)
            }
            accountForEvent(on: slot, connection)
        case .betweenEvents:
            if beginEvent(on: slot, connection, options) { return send(from: .central, on: slot, connection) }
        }
        connection.phase = .betweenEvents
        if connection.isSupervised, now - connection.lastHeard >= options.supervisionTimeout { return endLink(slot) }
        if connection.isSetUp, now >= connection.readyAt, !air.links[slot].isInUse { putInUse(slot) }
        rest(slot, connection)
    }

    /// A radio serves one link at a time, so those with work share each interval equally.
    private mutating func beginEvent(on slot: Int32, _ connection: BluetoothConnection, _ options: Bluetooth) -> Bool {
        let event = connection.nextEvent(from: now, every: options.connectionInterval)
        guard event.time == now, connection.layer.hasWork else { return false }
        func busyLinks(of side: LinkLayer.Side) -> Int {
            air.radios[air.links[slot][side].node.index].links.count { air.links[$0].connection?.layer.hasWork == true }
        }
        let share = options.connectionInterval / max(1, busyLinks(of: .central), busyLinks(of: .peripheral))
        (connection.event, connection.exchanges, connection.credit) = (
            event.number, 0, min(connection.credit, .zero) + share
        )
        // One that sits an event out still exchanges empty packets.
        if connection.credit <= .zero, connection.isReachable { connection.lastHeard = now }
        return connection.credit > .zero && now - connection.lastHeard < options.supervisionTimeout
    }

    private mutating func send(from side: LinkLayer.Side, on slot: Int32, _ connection: BluetoothConnection) {
        let (sender, receiver) = (air.links[slot][side].node, air.links[slot][side.other].node)
        let packet = connection.layer.nextPacket(from: side)
        let (size, airtime) = (
            Bluetooth.size(ofPayload: packet.pdu.payload.count), Bluetooth.airtime(ofPayload: packet.pdu.payload.count)
        )
        let arrives = connection.isReachable && !connection.random.chance(loss(from: sender, to: receiver))
        // The first empty packet of each side is in the link's idle cost.
        if side == .central { connection.exchanges += 1 }
        let extra = airtime - (connection.exchanges == 1 ? Bluetooth.airtime(ofPayload: 0) : .zero)
        if side == .central { connection.airtimes.central += extra } else { connection.airtimes.peripheral += extra }
        connection.credit -= max(airtime + Bluetooth.gap, throttledTime(toSend: size, from: sender, to: receiver))

        if taps.traffic { record(.traffic(size, isRetransmission: packet.isRepeat), on: sender) }
        if isCaptured(sender, arrives ? receiver : sender) {
            let captured = RadioPacket(
                side == .central ? .fromCentral : .fromPeripheral, connection.access, channel: connection.channel,
                signal: air.mobility.signal(from: sender, to: receiver, at: now), header: packet.header,
                payload: packet.pdu.payload)
            record(.radioPacket(captured), on: sender)
        }
        if !arrives { record(.dropped(.loss), on: sender) }
        connection.phase = .carrying(packet, arrives: arrives)
        wake(slot, connection, at: now + airtime + Bluetooth.gap)
    }

    /// Returns false if that was the end of the link.
    private mutating func land(_ packet: LinkLayer.Packet, on slot: Int32, _ connection: BluetoothConnection) -> Bool {
        let (side, (acknowledged, new)) = (packet.sender.other, connection.layer.receive(packet))
        if side == .central { connection.lastHeard = now }
        if case .message = acknowledged?.outcome { tell(side, of: slot) { .confirmed($0) } }
        switch new?.outcome {
        case .message(let message): tell(side, of: slot) { .received($0, message) }
        case .setup: connection.isSetUp = true
        case .termination:
            accountForEvent(on: slot, connection)
            endLink(slot)
            return false
        case .nothing, nil: break
        }
        return true
    }

    /// Sleeps until there is something to do.
    private mutating func rest(_ slot: Int32, _ connection: BluetoothConnection) {
        guard let options = air.bluetooth else { return }
        var due = connection.isSupervised ? connection.lastHeard + options.supervisionTimeout : .never
        if connection.layer.hasWork {
            due = min(due, connection.nextEvent(from: now, every: options.connectionInterval).time)
        }
        if connection.isSetUp, !air.links[slot].isInUse { due = min(due, connection.readyAt) }
        wake(slot, connection, at: max(due, now))
    }

    private mutating func wake(_ slot: Int32, _ connection: BluetoothConnection, at time: Instant) {
        if connection.alarm.set(time) { wheel.insert(.connection(slot), at: time) }
    }

    private mutating func advertise(
        _ pdu: (header: UInt8, payload: Bytes), from sender: NodeID, to receiver: NodeID,
        _ connection: BluetoothConnection
    ) {
        if taps.traffic {
            record(.traffic(Bluetooth.size(ofPayload: pdu.payload.count), isRetransmission: false), on: sender)
        }
        guard isCaptured(sender, receiver) else { return }
        let packet = RadioPacket(
            .advertising, .advertising, channel: 37 + connection.hop % 3,
            signal: air.mobility.signal(from: sender, to: receiver, at: now), header: pdu.header, payload: pdu.payload)
        record(.radioPacket(packet), on: sender)
    }

    private func isCaptured(_ sender: NodeID, _ receiver: NodeID) -> Bool {
        taps.packets.includesDepartures(from: sender) || taps.packets == .at(receiver)
    }
}
