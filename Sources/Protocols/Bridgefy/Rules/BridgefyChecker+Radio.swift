import SquallCore

/// The five limits, and the rules of forwarding.
extension BridgefyChecker {
    mutating func watch(_ input: RadioInput, on node: NodeID, _ context: inout RuleContext) {
        switch input {
        case .linked(let link):
            views[node.index].links.append(PhoneView.Link(link: link, start: views[node.index].copies.count))
        case .unlinked(let link):
            if let index = index(of: link, at: node) { views[node.index].links.removeCompactly(at: index) }
            views[node.index].owesSince = .never
        case .confirmed(let link):
            if let index = index(of: link, at: node) { views[node.index].links[index].unconfirmed -= 1 }
        case .received(let link, let packet): received(packet, on: link, by: node, at: context.now)
        case .power: break
        }
    }

    mutating func watch(transmission packet: Bytes, on link: RadioLink, by node: NodeID, _ context: inout RuleContext) {
        let index = index(of: link, at: node)
        if let index { views[node.index].links[index].unconfirmed += 1 }
        guard let envelope = Envelope(packet: packet), let origin = origins[envelope.id.key] else { return }
        if exchange(&views[node.index].owesSince, with: .never) != .never {
            context.exerciseBySimulatedNode(BridgefyRule.prompt)
        }
        guard !views[node.index].mayHaveForgotten else { return }
        if origin.mustBeSealed, origin.node == node {
            context.check(
                envelope.isSealed, .sealed, on: node, "sent \(envelope.id.text) in plain text", packet: packet)
        }
        guard envelope.mode != .p2p, let index else { return }

        let (limits, now, seen) = (limits(of: node, context), context.now, views[node.index].links[index])
        guard let before = views[node.index].log(envelope, on: seen, limit: limits.propagation) else { return }
        func check(_ holds: Bool, _ rule: BridgefyRule, _ complaint: @autoclosure () -> String) {
            context.check(holds, rule, on: node, "sent \(envelope.id.text) \(complaint())", packet: packet)
        }

        var hops: String { "with \(envelope.hopsLeft.of("hop")) left, where its best copy had \(before.hopsLeft)" }
        check(envelope.hopsLeft < before.hopsLeft, .hops, hops)
        check(
            envelope.trackLength <= views[node.index].trackLimit, .trackList,
            "with \(envelope.trackLength) in its track list")
        if let tag = seen.tag { check(!envelope.isTracked(tag), .trackList, "to a peer in its track list") }
        check(before.earlier ?? -1 < envelope.hopsLeft, .forwardsOnce, "twice on one link")
        check(!before.isExcess, .propagation, "to more than \(limits.propagation.of("peer"))")
        // What a phone does in time goes by its own clock, and what it had decided before a freeze leaves after it.
        guard views[node.index].isPrompt, !views[node.index].isSkewed, now == .start || context.awakeSince(node) != now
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
        case .hello(let user, _): views[node.index].links[index].tag = user.tag
        case .message(let envelope):
            views[node.index].heldMessages.update(envelope.id.key, default: HeldMessage(since: now, hopsLeft: 0)) {
                $0.hopsLeft = max($0.hopsLeft, envelope.hopsLeft)
            }
        default: break
        }
    }

    @inline(__always) private func index(of link: RadioLink, at node: NodeID) -> Int? {
        views[node.index].links.firstIndex { $0.link == link }
    }
}
