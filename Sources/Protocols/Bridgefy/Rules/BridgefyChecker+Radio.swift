import SquallCore

/// The five limits, and the rules of forwarding.
extension BridgefyChecker {
    mutating func watch(_ input: RadioInput, on node: NodeID, _ context: inout RuleContext) {
        switch input {
        case .linked(let link):
            views[node.index].links.append(link)
            links.set(LinkView(start: Int32(views[node.index].copies.count)), for: LinkView.key(of: link, at: node))
        case .unlinked(let link):
            if let index = views[node.index].links.index(of: link) {
                views[node.index].links.removeCompactly(at: index)
            }
            links.remove(LinkView.key(of: link, at: node))
            views[node.index].owesSince = .never
        case .confirmed(let link): links.update(LinkView.key(of: link, at: node)) { $0.unconfirmed -= 1 }
        case .received(let link, let packet): received(packet, on: link, by: node, at: context.now)
        case .power: break
        }
    }

    mutating func watch(transmission packet: Bytes, on link: RadioLink, by node: NodeID, _ context: inout RuleContext) {
        let seen = links.update(LinkView.key(of: link, at: node)) { seen in
            seen.unconfirmed += 1
            return seen
        }
        guard Envelope.isWellFormed(packet.span) else { return }
        let envelope = Envelope(wellFormed: packet)
        guard case let message = number(of: envelope.id), let origin = origins[message] else { return }
        if exchange(&views[node.index].owesSince, with: .never) != .never {
            context.exerciseBySimulatedNode(BridgefyRule.prompt)
        }
        guard !views[node.index].mayHaveForgotten else { return }
        func report(_ rule: BridgefyRule, _ complaint: String) {
            context.report(rule, on: node, "sent \(envelope.id.text) \(complaint)", packet: packet)
        }
        func check(_ holds: Bool, _ rule: BridgefyRule, _ complaint: @autoclosure () -> String) {
            if holds { context.exerciseBySimulatedNode(rule) } else { report(rule, complaint()) }
        }
        if origin.mustBeSealed, origin.node == node { check(envelope.isSealed, .sealed, "in plain text") }
        guard envelope.mode != .p2p, let seen else { return }

        let (limits, now) = (limits(of: node, context), context.now)
        guard
            let before = views[node.index].log(
                message, hopsLeft: envelope.hopsLeft, to: link.peer, linkStart: Int(seen.start),
                limit: limits.propagation)
        else { return }
        var hops: String { "with \(envelope.hopsLeft.of("hop")) left, where its best copy had \(before.hopsLeft)" }
        check(envelope.hopsLeft < before.hopsLeft, .hops, hops)
        check(
            envelope.trackLength <= views[node.index].trackLimit, .trackList,
            "with \(envelope.trackLength) in its track list")
        if let tag = seen.tag {
            check(envelope.hopsLeft(ofForwarder: tag) == nil, .trackList, "to a peer in its track list")
        }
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
        guard case let key = LinkView.key(of: link, at: node), links[key] != nil else { return }
        if Envelope.isWellFormed(packet.span) {
            let envelope = Envelope(wellFormed: packet)
            let message = number(of: envelope.id)
            views[node.index].hold(message, hopsLeft: envelope.hopsLeft, at: now)
        } else if case .hello(let user, _) = MeshPacket(packet) {
            links.update(key) { $0.tag = user.tag }
        }
    }
}
