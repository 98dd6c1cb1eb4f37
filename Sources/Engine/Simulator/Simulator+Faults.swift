import SquallCore
import SquallModel

/// What faults do. Each is recorded under the step that caused it, unless it changes nothing.
extension Simulator {
    package func isCrashed(_ node: NodeID) -> Bool { hosts[node.index].condition == .crashed }

    package func link(of node: NodeID) -> Link { network.link(of: node) }

    // MARK: Links

    package mutating func takeOffline(_ node: NodeID, noticed: Bool, step: Int) {
        let wasOnline = network.interfaces[node.index].offlineBy == nil
        network.interfaces[node.index].offlineBy = Int32(step)
        if wasOnline {
            record(.offline, on: node, step: step)
            switchRadio(of: node)
            reviewService(around: node)
        }
        guard noticed, !hosts[node.index].knowsOffline else { return }
        hosts[node.index].knowsOffline = true
        post(.input(.reachability(false)), to: node)
    }

    /// A node that was told of the outage is told of its end.
    package mutating func bringOnline(_ node: NodeID, noticed: Bool, step: Int) {
        guard network.interfaces[node.index].offlineBy.take() != nil else { return }
        record(.online, on: node, step: step)
        switchRadio(of: node)
        reviewService(around: node)
        if noticed || hosts[node.index].knowsOffline { post(.input(.reachability(true)), to: node) }
        hosts[node.index].knowsOffline = false
    }

    /// `kind` tells a change from its undoing.
    package mutating func setLink(of node: NodeID, to link: Link, as kind: FaultKind, step: Int) {
        let index = network.index(of: link)
        guard index != network.interfaces[node.index].link else { return }
        let old = network.link(of: node)
        network.setLink(of: node, to: index)
        air.mayBeDegraded = true
        retimeBacklogs(of: node, from: old, to: link)
        record(kind, on: node, step: step)
        reviewRadio(of: node)
        if [old.up, old.down, link.up, link.down].contains(where: { $0.loss >= 1 }) { reviewService(around: node) }
    }

    /// `id` is the caller's name for this partition, to end it by.
    package mutating func partition(_ node: NodeID, from far: NodeSet, oneWay: Bool, id: Int, step: Int) {
        guard far.count > (far.contains(node) ? 1 : 0) else { return }
        network.partitions.cut(node, from: far, oneWay: oneWay, id: id, step: step)
        record(.partition, on: node, step: step)
        reviewRadio(of: node)
        reviewService(between: node, and: far)
    }

    package mutating func endPartition(id: Int, of node: NodeID, step: Int) {
        if let far = network.partitions.end(id: id) { didHeal(node, from: far, step: step) }
    }

    package mutating func heal(_ near: NodeSet, from far: NodeSet, step: Int) {
        for node in network.partitions.join(near, to: far) {
            didHeal(node, from: near.contains(node) && !far.contains(node) ? far : directory.everyone, step: step)
        }
    }

    private mutating func didHeal(_ node: NodeID, from far: NodeSet, step: Int) {
        record(.heal, on: node, step: step)
        reviewRadio(of: node)
        reviewService(between: node, and: far)
    }

    /// The node gets a new address, on this link and in this network.
    package mutating func handOver(_ node: NodeID, to link: Link, in gateway: NodeID?, noticed: Bool, step: Int) {
        let slots = heldSlots(of: node).filter { sockets[$0].tcp.state != .closed }
        record(.handover, on: node, step: step, connections: slots.count)
        addresses.handOver(node, step: step)
        network.move(node, into: gateway)
        network.setLink(of: node, to: network.index(of: link))
        air.mayBeDegraded = true
        network.interfaces[node.index].up.clear()
        network.interfaces[node.index].down.clear()
        reviewService(around: node)
        guard noticed else { return }
        // The system closes the sockets of the address that is gone. Their resets reach nobody.
        let isTold = !hosts[node.index].knowsOffline
        if isTold { post(.input(.reachability(false)), to: node) }
        reset(slots)
        if isTold { post(.input(.reachability(true)), to: node) }
    }

    // MARK: Processes

    /// A network's NAT forgets the connections through it.
    package mutating func resetConnections(of node: NodeID, step: Int) {
        if addresses.nats[node] != nil, case let count = forgetMappings(at: node), count > 0 {
            record(.reset, on: node, step: step, connections: count)
        }
        let slots = heldSlots(of: node).filter { sockets[$0].tcp.state != .closed }
        let links = air.linkCount(of: node)
        if slots.count + links > 0 { record(.reset, on: node, step: step, connections: slots.count + links) }
        if links > 0 {
            closeLinks(of: node, politely: true, tellingMachine: true)
            reviewRadio(of: node)
        }
        reset(slots)
        reviewService(around: node)
    }

    /// The system takes the sockets of a process that it has suspended. Its radio links stay.
    package mutating func reclaimSockets(of node: NodeID, step: Int) {
        let slots = heldSlots(of: node).filter { sockets[$0].tcp.state != .closed }
        if !slots.isEmpty { record(.reset, on: node, step: step, connections: slots.count) }
        reset(slots)
        reviewService(around: node)
    }

    private mutating func reset(_ slots: [Int]) {
        for slot in slots {
            sockets[slot].tcp.abort(&tcp)
            tcp.signals.append(.ended(.reset))
            flush(slot)
        }
    }

    package mutating func crash(_ node: NodeID, step: Int) {
        guard !isCrashed(node) else { return }
        let host = hosts[node.index]
        let slots = heldSlots(of: node)
        record(.crash, on: node, step: step, connections: slots.count + air.linkCount(of: node))
        hosts[node.index].condition = .crashed
        hosts[node.index].incarnation += 1

        for slot in slots { letGo(of: slot, aborting: true) }
        offer(Bytes(), on: node)
        moveRadio(of: node, toBackground: false)
        for port in ports.removeValue(forKey: node) ?? [] { listeners[Endpoint(node, port: port)] = nil }
        for job in frozen.removeValue(forKey: node) ?? [] { discard(job) }
        for number in 0..<groups[Int(host.group)].timerCount where host.firstTimer >= 0 {
            timers[Int(host.firstTimer) + number].alarm.cancel()
        }
        updateProcessor(of: node)
        groups[Int(host.group)].wipe(Int(host.member))
        lifelines[node.index].flow = nil
        reviewService(around: node)
    }

    package mutating func restart(_ node: NodeID, step: Int) {
        guard isCrashed(node) else { return }
        record(.restart, on: node, step: step)
        hosts[node.index].condition = .running
        post(.input(.started), to: node)
        reviewService(around: node)
        if network.interfaces[node.index].offlineBy != nil { switchRadio(of: node) }
    }

    /// `kind` tells a freeze from a suspension.
    package mutating func freeze(_ node: NodeID, as kind: FaultKind = .freeze, step: Int) {
        if kind == .suspend { moveRadio(of: node, toBackground: true) }
        guard hosts[node.index].condition == .running else { return }
        record(kind, on: node, step: step)
        hosts[node.index].condition = .frozen
        updateProcessor(of: node)
        reviewService(around: node)
    }

    package mutating func thaw(_ node: NodeID, step: Int) {
        guard hosts[node.index].condition == .frozen else { return }
        record(.thaw, on: node, step: step)
        moveRadio(of: node, toBackground: false)
        hosts[node.index].condition = .running
        updateProcessor(of: node)
        reviewService(around: node)
        // What waited is older than anything that is ready.
        for job in (frozen.removeValue(forKey: node) ?? []).reversed() { ready.prepend(job) }
    }

    package mutating func skew(_ node: NodeID, by shift: Interval, as kind: FaultKind, step: Int) {
        guard shift != .zero else { return }
        record(kind, on: node, step: step)
        hosts[node.index].skew = max(.zero - .longest, min(.longest, hosts[node.index].skew + shift))
        // A program may be waiting for a date. Its one timer gives it a turn.
        if hosts[node.index].isProgram, !isCrashed(node) { apply(.setTimer(0, now), for: node) }
    }

    package mutating func record(_ kind: FaultKind, on node: NodeID, step: Int, connections: Int = 0) {
        record(.fault(FaultRecord(kind, step: step, connections: connections)), on: node)
    }

    private func heldSlots(of node: NodeID) -> [Int] { sockets.slots(of: node).filter { sockets[$0].owner != .kernel } }
}
