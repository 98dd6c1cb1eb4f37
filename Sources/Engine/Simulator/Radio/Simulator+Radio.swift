import SquallCore
import SquallModel

/// Who is linked to whom, by either radio. The ideal one links at once and carries anything in no time.
extension Simulator {
    /// `random` is the group's. With no `settings`, it has the world's.
    mutating func addRadio(
        to node: NodeID, moving movement: Movement, settings: Bluetooth?, member: Int, random: RandomStream
    ) {
        var identity = random.named("identity").numbered(member)
        let itinerary = Itinerary(movement, member: member, random: random)
        air.radios[node.index].originalLink = network.interfaces[node.index].link
        air.mobility.add(node, on: itinerary, identity: identity.next())
        guard !air.isIdeal else { return }
        air.configure(node, as: settings ?? air.adapters[node.index].settings)
        air.adapters[node.index].scanPhase = identity.fraction()
        for time in [itinerary.presence.lowerBound, itinerary.presence.upperBound]
        where time != .start && time != .never {
            wheel.insert(.presence(node: Int32(node.index)), at: time)
        }
    }

    mutating func moveNodes() {
        while let change = air.mobility.nextChange(by: now) {
            if change.isNear { record(.note(.measured(.contacts)), on: change.first) }
            if !change.isNear, !air.isIdeal { air.lastLinked.remove(RadioNetwork.key(change.first, change.second)) }
            review(change.first, change.second, isNear: change.isNear)
        }
        if case let due = air.mobility.nextDue, due != .never { wheel.insert(.mobility, at: due) }
        guard let (a, b) = air.mobility.nextPair else { return }
        prefetch(a)
        prefetch(b)
    }

    private mutating func prefetch(_ node: NodeID) {
        air.radios.prefetch(node.index)
        prefetchTurn(of: node, size: 64)
    }

    // MARK: What machines ask for

    mutating func offer(_ service: Bytes, on node: NodeID) {
        guard air.hasRadio(node), air.radios[node.index].service != service else { return }
        air.radios[node.index].service = service
        closeLinks(of: node, politely: true, tellingMachine: false)
        reviewRadio(of: node)
    }

    mutating func transmit(_ message: Bytes, on link: RadioLink, by node: NodeID) {
        // A stored message has left the cache, and the digest will read all of it.
        message.span.withUnsafeBytes { bytes in
            if let start = bytes.baseAddress { SquallSupport.prefetch(start, size: min(bytes.count, 512)) }
        }
        record(.transmission(link, message), on: node)
        guard let side = air.side(of: node, on: link) else { return }
        guard air.isIdeal else { return queue(message, from: side, on: link.slot) }
        post(.radio(.received(RadioLink(slot: link.slot, serial: link.serial, peer: node), message)), to: link.peer)
        post(.radio(.confirmed(link)), to: node)
    }

    // MARK: Faults

    /// The node has gone offline, which switches its radio off too, or is back.
    mutating func switchRadio(of node: NodeID) {
        guard air.hasRadio(node) else { return }
        air.radios[node.index].isPowered = network.interfaces[node.index].offlineBy == nil
        if !isPowered(node) { closeLinks(of: node, politely: false, tellingMachine: true) }
        post(.radio(.power(isPowered(node))), to: node)
        reviewRadio(of: node)
    }

    /// Something has changed that bears on all of the node's neighbours.
    mutating func reviewRadio(of node: NodeID) {
        guard air.hasRadio(node) else { return }
        accountForSeeking(of: node)
        for other in air.mobility.neighbours[node] { review(node, other) }
    }

    mutating func closeLinks(of node: NodeID, politely: Bool, tellingMachine: Bool) {
        for link in air.radios[node.index].links {
            close(link.slot, at: node, politely: politely, tellingMachine: tellingMachine)
        }
    }

    mutating func close(_ slot: Int32, at node: NodeID, politely: Bool, tellingMachine: Bool) {
        let side = air.links[slot].side(of: node)
        closeEnd(side, of: slot, tellingMachine: tellingMachine)
        guard !air.isIdeal, air.links[slot][side.other].isOpen else { return endLink(slot) }
        hangUp(side, of: slot, politely: politely)
    }

    func isPowered(_ node: NodeID) -> Bool { air.radios[node.index].isPowered }

    // MARK: Pairs

    /// Makes, looks for or strains the pair's link, as things stand now.
    mutating func review(_ a: NodeID, _ b: NodeID, isNear: Bool = true) {
        let isWanted = air.wantLink(a, b)
        let isClear = isNear && isClear(a, b, countingDrop: isWanted)
        if let slot = air.link(between: a, b) {
            if !air.isIdeal { return setReachable(isClear, on: slot) }
            if !isClear { endLink(slot) }
        } else if air.isIdeal {
            if isClear, isWanted { putInUse(air.addLink(central: a, peripheral: b, nil)) }
        } else if !isClear || !isWanted {
            air.expected.remove(RadioNetwork.key(a, b))
        } else if air.hasRoom(a), air.hasRoom(b), air.expected[RadioNetwork.key(a, b)] == nil {
            scheduleSighting(a, b)
        }
    }

    /// Whether no fault parts them. One that does counts as a dropped packet, so that the report can tell that it hit.
    mutating func isClear(_ a: NodeID, _ b: NodeID, countingDrop: Bool) -> Bool {
        let flow = Flow(from: Endpoint(a), to: Endpoint(b))
        guard !isPowered(a) || !isPowered(b) || !network.partitions.isEmpty,
            let step = network.step(blocking: flow, at: a) ?? network.step(blocking: flow.reversed, at: b)
        else { return air.isIdeal || loss(from: a, to: b) < 1 && loss(from: b, to: a) < 1 }
        if countingDrop { record(.dropped(.fault(step: step)), on: a) }
        return false
    }

    // MARK: Links

    mutating func putInUse(_ slot: Int32) {
        let (central, peripheral) = (air.links[slot].central.node, air.links[slot].peripheral.node)
        air.links[slot].isInUse = true
        if !air.isIdeal, air.connections[slot].isReachable {
            air.lastLinked.set(now, for: RadioNetwork.key(central, peripheral))
        }
        record(.note(.measured(.links)), on: central)
        tell(.central, of: slot) { .linked($0) }
        tell(.peripheral, of: slot) { .linked($0) }
    }

    mutating func tell(_ side: LinkLayer.Side, of slot: Int32, _ news: (RadioLink) -> RadioInput) {
        guard air.links[slot][side].isOpen, air.links[slot].isInUse else { return }
        post(.radio(news(air.handle(of: slot, at: side))), to: air.links[slot][side].node)
    }

    mutating func endLink(_ slot: Int32) {
        let (central, peripheral) = (air.links[slot].central, air.links[slot].peripheral)
        let wasFull = air.isIdeal ? [] : [central, peripheral].filter { $0.isOpen && !air.hasRoom($0.node) }
        closeEnd(.central, of: slot, tellingMachine: true)
        closeEnd(.peripheral, of: slot, tellingMachine: true)
        let link = air.removeLink(slot)
        guard !air.isIdeal else { return }
        if !link.isInUse { record(.note(.measured(.failedLinks)), on: central.node) }
        if air.mobility.neighbours.contain(central.node, peripheral.node) { review(central.node, peripheral.node) }
        for end in wasFull {
            for other in air.mobility.neighbours[end.node] where air.hasRoom(other) { review(end.node, other) }
        }
    }

    private mutating func closeEnd(_ side: LinkLayer.Side, of slot: Int32, tellingMachine: Bool) {
        guard case let end = air.links[slot][side], end.isOpen else { return }
        if tellingMachine { tell(side, of: slot) { .unlinked($0) } }
        air.links[slot][side].isOpen = false
        if air.links[slot].isBusy { air.radios[end.node.index].busyLinks -= 1 }
        if let index = air.index(of: slot, at: end.node) {
            air.radios[end.node.index].links.removeCompactly(at: index)
        }
        if !air.isIdeal { accountForLink(slot, of: end.node, count: -1) }
    }
}
