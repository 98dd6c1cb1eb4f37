import SquallCore

/// Judges phones by what they hand to their radios, what those give them, and what they tell their applications.
struct BridgefyChecker: Checker, ~Copyable {
    /// One message, as its application sent it.
    struct Origin {
        let node: NodeID
        let mode: Mode
        let receiver: Identifier?
        let sent: Instant
        let expiry: Instant
        let mustBeSealed: Bool
        var isDelivered: Bool = false
    }

    private static var patience: Interval { .seconds(1) }

    var views: Table<PhoneView>
    /// By their keys: the ends of links that phones know of.
    var links: NumberMap<LinkView> = NumberMap()
    /// By the keys of their ids, messages are numbered as they are first seen.
    private var numbers: NumberMap<Int> = NumberMap()
    /// By those numbers. Nil for a message that no application was seen to send.
    private(set) var origins: Table<Origin?> = Table()

    init(nodeCount: Int) { views = Table(repeating: PhoneView(), count: nodeCount) }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {}
    mutating func finish(_ context: inout RuleContext) {}

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        if case .commanded = note { views[node.index].lastCommand = context.now }
    }

    mutating func watch(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        if fault == .skew { views[node.index].isSkewed = true }
        if fault == .crash {
            forgetLinks(of: node)
            if views[node.index].lastCommand == context.now { views[node.index].mayHaveForgotten = true }
        }
        if fault == .crash || fault.stopsProcess { views[node.index].owesSince = .never }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        let labels = event.labels
        switch event.kind {
        case .message:
            if let id = Identifier(parsing: symbols[labels.1]) { delivered(id, to: node, &context) }
        case PhoneEvent.didStart.kind:
            context.showsDeliveries = true
            views[node.index].user = Identifier(parsing: symbols[labels.0]) ?? .nobody
            views[node.index].profile = Profile(rawValue: symbols[labels.1].text) ?? .standard
            (views[node.index].limits, views[node.index].isPrompt) = (nil, context.party(node).isPrompt)
        case PhoneEvent.didStop.kind:
            forgetLinks(of: node)
            views[node.index].owesSince = .never
        case PhoneEvent.didDestroySession.kind:
            (views[node.index].heldMessages, views[node.index].secured) = (RowTable(), [])
        case PhoneEvent.didSecure.kind:
            if let user = Identifier(parsing: symbols[labels.0]) { views[node.index].secured.insert(user) }
        case PhoneEvent.queued.kind:
            guard let id = Identifier(parsing: symbols[labels.0]), let mode = Mode(rawValue: symbols[labels.1].text)
            else { break }
            queued(id, mode, for: Identifier(parsing: symbols[labels.2]), on: node, &context)
        case PhoneEvent.didSend.kind:
            guard let id = Identifier(parsing: symbols[labels.0]),
                let origin = numbers[id.key].flatMap({ origins[$0] }), origin.mode == .p2p
            else { break }
            context.check(
                origin.isDelivered, .p2pDelivered, on: node, "reported \(id.text) as sent before it was delivered")
        default: break
        }
    }

    mutating func remind(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {
        guard case let since = views[reminder.subject].owesSince, since + Self.patience <= context.now else { return }
        views[reminder.subject].owesSince = .never
        context.check(
            false, .prompt, on: NodeID(reminder.subject),
            "has sent nothing of what it was given at \(since), though a link is idle")
    }

    mutating func number(of id: Identifier) -> Int {
        numbers[id.key] ?? addNumber(for: id)
    }

    private mutating func addNumber(for id: Identifier) -> Int {
        numbers.set(origins.count, for: id.key)
        origins.append(nil)
        return origins.count - 1
    }

    mutating func limits(of node: NodeID, _ context: borrowing RuleContext) -> Limits {
        views[node.index].limits ?? lookUpLimits(of: node, context)
    }

    private mutating func lookUpLimits(of node: NodeID, _ context: borrowing RuleContext) -> Limits {
        let limits = LimitOptions(context.options(of: node)).limits(of: views[node.index].profile)
        views[node.index].limits = limits
        views[node.index].floods = Routing.name(in: context.options(of: node)) == Routing.flood
        views[node.index].trackLimit = max(views[node.index].trackLimit, limits.trackLength)
        return limits
    }

    private mutating func forgetLinks(of node: NodeID) {
        for link in exchange(&views[node.index].links, with: []) { links.remove(LinkView.key(of: link, at: node)) }
    }

    /// To a peer that has said who it is.
    private func hasIdleLink(_ node: NodeID) -> Bool {
        let own = views[node.index].user.tag
        return views[node.index].links.contains { link in
            links[LinkView.key(of: link, at: node)].map { $0.tag ?? own != own && $0.unconfirmed == 0 } ?? false
        }
    }

    private mutating func queued(
        _ id: Identifier, _ mode: Mode, for receiver: Identifier?, on node: NodeID, _ context: inout RuleContext
    ) {
        let (limits, isSecured) = (limits(of: node, context), views[node.index].secured.contains(receiver ?? .nobody))
        let message = number(of: id)
        origins[message] = Origin(
            node: node, mode: mode, receiver: receiver, sent: context.now, expiry: context.now + limits.ttl,
            mustBeSealed: isSecured)
        views[node.index].hold(message, hopsLeft: mode == .p2p ? 1 : limits.hops, at: context.now)
        guard mode != .p2p, views[node.index].floods, views[node.index].isPrompt, views[node.index].owesSince == .never,
            hasIdleLink(node)
        else { return }
        views[node.index].owesSince = context.now
        context.reminders.add(RuleContext.Reminder(topic: 0, subject: node.index), at: context.now + Self.patience)
    }

    private mutating func delivered(_ id: Identifier, to node: NodeID, _ context: inout RuleContext) {
        let message = number(of: id)
        origins[message]?.isDelivered = true
        guard !views[node.index].mayHaveForgotten else { return }
        let isRepeat = views[node.index].deliver(message)
        context.check(!isRepeat, .deliveredOnce, on: node, "gave its application \(id.text) a second time")
        guard let origin = origins[message] else { return }
        let isOwed = origin.receiver.map { $0 == views[node.index].user } ?? (origin.node != node)
        // One that has destroyed its session no longer knows what it sent.
        guard
            isOwed || origin.node != node || views[node.index].held(message)?.since ?? .start < origin.sent.next
        else { return }
        context.check(
            isOwed, .addressee, on: node,
            "gave its application \(id.text), which is \(origin.node == node ? "its own" : "another's")")
    }
}

extension RuleContext {
    mutating func check(_ holds: Bool, _ rule: BridgefyRule, on node: NodeID, _ complaint: @autoclosure () -> String) {
        if holds { exerciseBySimulatedNode(rule) } else { report(rule, on: node, complaint()) }
    }

    mutating func report(_ rule: BridgefyRule, on node: NodeID, _ complaint: String, packet: Bytes? = nil) {
        recordViolation(
            party(node), ofBreaking: rule.rawValue, complaint,
            wire: packet.map { [WireMessage(.bytes, $0, from: node, at: now)] } ?? [])
    }
}
