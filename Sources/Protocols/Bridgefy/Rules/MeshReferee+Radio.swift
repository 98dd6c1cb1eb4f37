import SquallCore

/// The five limits, and the rules of forwarding.
extension MeshReferee {
    mutating func watch(_ input: borrowing RadioInput, on node: NodeID, _ court: inout Court) {
        switch input {
        case .linked(let link):
            views[node.index].links.append(View.Link(link: link, since: views[node.index].copiesSent))
        case .unlinked(let link):
            if let index = index(of: link, at: node) { views[node.index].links.remove(at: index) }
            views[node.index].owesSince = .never
        case .confirmed(let link):
            if let index = index(of: link, at: node) { views[node.index].links[index].unconfirmed -= 1 }
        case .received(let link, let packet): received(packet, on: link, by: node, at: court.now)
        case .power: break
        }
    }

    mutating func watch(transmission packet: Bytes, on link: RadioLink, by node: NodeID, _ court: inout Court) {
        let index = index(of: link, at: node)
        if let index { views[node.index].links[index].unconfirmed += 1 }
        guard let envelope = Envelope(packet: packet), let origin = origins[envelope.id.key] else { return }
        if exchange(&views[node.index].owesSince, with: .never) != .never {
            court.exerciseBySimulatedNode(MeshRule.prompt)
        }
        if origin.mustBeSealed, origin.node == node {
            court.check(envelope.isSealed, .sealed, on: node, "sent \(envelope.id.text) in plain text", packet: packet)
        }
        guard envelope.mode != .p2p, let index else { return }

        views[node.index].copiesSent += 1
        let (limits, now, seen) = (limits(of: node, court), court.now, views[node.index].links[index])
        let copy = Holding.Copy(
            peer: link.peer, number: views[node.index].copiesSent, hopsLeft: Int16(envelope.hopsLeft))
        let before = views[node.index].holdings.update(envelope.id.key) { holding in
            let (earlier, isExcess) = holding.add(copy, linkedSince: seen.since, limit: limits.propagation)
            return (since: holding.since, hopsLeft: holding.hopsLeft, earlier: earlier, isExcess: isExcess)
        }
        guard let before else { return }
        func check(_ holds: Bool, _ rule: MeshRule, _ complaint: @autoclosure () -> String) {
            court.check(holds, rule, on: node, "sent \(envelope.id.text) \(complaint())", packet: packet)
        }

        var hops: String { "with \(envelope.hopsLeft.of("hop")) left, where its best copy had \(before.hopsLeft)" }
        check(envelope.hopsLeft < before.hopsLeft, .hops, hops)
        check(
            envelope.trackLength <= views[node.index].trackLimit, .trackList,
            "with \(envelope.trackLength) in its track list")
        if let tag = seen.tag { check(!envelope.isTracked(tag), .trackList, "to a peer in its track list") }
        check(before.earlier ?? -1 < copy.hopsLeft, .forwardsOnce, "twice on one link")
        check(!before.isExcess, .propagation, "to more than \(limits.propagation.of("peer"))")
        // What a phone does in time goes by its own clock, and what it had decided before a freeze leaves after it.
        guard views[node.index].isPrompt, !views[node.index].isSkewed, now == .start || court.awakeSince(node) != now
        else { return }
        check(envelope.hopsLeft >= before.hopsLeft - 1, .bestCopy, hops)
        check(now - before.since < limits.sharingTime, .sharingTime, "\(now - before.since) after it came")
        if !views[origin.node.index].isSkewed {
            check(now < origin.expiry, .ttl, "\(now - origin.expiry) after its time to live")
        }
    }

    private mutating func received(_ packet: Bytes, on link: RadioLink, by node: NodeID, at now: Instant) {
        guard let index = index(of: link, at: node) else { return }
        switch MeshPacket(packet) {
        case .hello(let user): views[node.index].links[index].tag = user.tag
        case .message(let envelope):
            views[node.index].holdings.update(envelope.id.key, default: Holding(since: now, hopsLeft: 0)) {
                $0.hopsLeft = max($0.hopsLeft, envelope.hopsLeft)
            }
        default: break
        }
    }

    @inline(__always) private func index(of link: RadioLink, at node: NodeID) -> Int? {
        views[node.index].links.firstIndex { $0.link == link }
    }
}
