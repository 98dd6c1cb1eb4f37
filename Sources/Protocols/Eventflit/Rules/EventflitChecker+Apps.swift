import SquallCodecs
import SquallCore
import SquallWeb

/// The rules that follow one application from socket to socket, and through what it is told.
extension EventflitChecker {
    struct AppView {
        /// The public channels that it wants.
        var channels: ChannelList<Bytes> = ChannelList()
        var earlierSocketID: Boxed<Bytes> = Boxed()
        var socketID: SocketID = SocketID()
        /// When it last called its SDK, or a fault hit it. Either is reason enough to dial.
        var disturbed: Instant = .start
        /// That of its latest socket, or -1.
        var slot: Int32 = -1
        var isConnected: Bool = false
    }

    /// A close code that forbids a new socket, for ever or for a while.
    struct Ban {
        let code: Int
        let since: Instant
        let until: Instant
        let cause: WireMessage?
    }

    /// A client whose server has let go of its socket.
    struct Orphan {
        /// When it can last have heard from the server.
        var since: Instant
        let activityTimeout: Interval
        let cause: WireMessage?
        var nextCheck: Instant = .never
    }

    // MARK: What the application does and sees

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        switch note {
        case .commanded:
            disturb(node, context)
        case .subscribed(let symbol):
            let channel = symbols[symbol]
            guard ChannelKind(of: channel) == .public, apps[node.index].channels.count < SocketView.interestLimit,
                apps[node.index].channels.place(of: channel) == nil
            else { break }
            apps[node.index].channels.append(channel)
        case .unsubscribed(let symbol):
            let channel = symbols[symbol]
            if let place = apps[node.index].channels.place(of: channel) { apps[node.index].channels.remove(at: place) }
            guard let slot = slot(of: node) else { break }
            tracker.cancelReply(EventflitRule.resubscribes, of: .client, subject: channel, on: slot)
        case .connected:
            apps[node.index].isConnected = true
        case .disconnected:
            apps[node.index].isConnected = false
            if orphans.removeValue(forKey: node) != nil {
                context.exercise(EventflitRule.noticesDeadSocket, by: context.party(node))
            }
        case .script, .partner:
            tracker.watch(note, on: node)
        default:
            break
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        // What was on its way when the server let go may still come.
        if !orphans.isEmpty, [.message, EventType.memberAdded.kind, EventType.memberRemoved.kind].contains(event.kind) {
            orphans[node]?.since = context.now
        }
        context.showsDeliveries = !orphans.isEmpty
        guard event.kind != .message else { return }
        tracker.watch(event, on: node, symbols, &context)
        guard event.kind == ClientEvent.subscribed.kind, let shown = symbols[event.labels.1].unsigned(),
            let slot = slot(of: node)
        else { return }
        let channel = symbols[event.labels.0]
        let listed = usersListed(in: event.data, of: channel, on: slot)
        checkClient(
            shown == listed, .rosterReplaced,
            "shows \(shown.of("member")) in '\(channel)', where the server listed \(listed)", on: slot, &context)
    }

    mutating func judge(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        if fault == .crash {
            apps[node.index] = AppView()
            orphans[node] = nil
        }
        fleet.watch(fault, on: node, at: context.now)
        disturb(node, context)
    }

    private func slot(of node: NodeID) -> Int? {
        let slot = Int(apps[node.index].slot)
        return slot >= 0 && isSocket(slot) ? slot : nil
    }

    private mutating func disturb(_ node: NodeID, _ context: borrowing RuleContext) {
        apps[node.index].disturbed = context.now
        if !bans.isEmpty { bans[node] = nil }
    }

    // MARK: Its sockets

    mutating func clientDialled(on slot: Int, _ context: inout RuleContext) {
        let client = tracker.party(.client, on: slot)
        guard !bans.isEmpty, let ban = bans[client.node], tracker[slot].opened >= ban.since else { return }
        bans[client.node] = nil
        guard tracker[slot].opened < ban.until else {
            return context.exercise(EventflitRule.obeysCloseCodes, by: client)
        }
        let complaint = "dialled again \(tracker[slot].opened - ban.since) after close code \(ban.code)"
        tracker.recordViolation(
            .client, of: EventflitRule.obeysCloseCodes, complaint, after: ban.cause, on: slot, &context)
    }

    mutating func clientGreeted(on slot: Int, _ context: inout RuleContext) {
        let client = tracker.party(.client, on: slot)
        guard !client.isScripted else { return }
        if client.isPrompt {
            remindOfPing(on: slot, at: context.now + sockets[slot].activityTimeout + Connection.patience, &context)
        }
        guard client.isOneApp, !tracker.isWindingDown(slot) else { return }
        let (node, earlier) = (client.node.index, apps[client.node.index].socketID)
        apps[node].slot = Int32(slot)
        apps[node].socketID = sockets[slot].socketID
        apps[node].earlierSocketID.value = earlier.isEmpty ? nil : earlier.bytes
        guard !earlier.isEmpty else { return }
        for channel in apps[node].channels.all where sockets[slot].interests.place(of: channel) == nil {
            tracker.expectReply(
                EventflitRule.resubscribes, by: .client, subject: channel, "did not subscribe again", on: slot, &context
            )
        }
    }

    mutating func socketEnded(on slot: Int, isOrphaned: Bool, _ context: inout RuleContext) {
        let client = tracker.party(.client, on: slot)
        guard apps[client.node.index].slot == slot else { return }
        apps[client.node.index].slot = -1
        guard isOrphaned, client.isPrompt, apps[client.node.index].isConnected else { return }
        let isProgram = client.isReal && context.isProgram(client.node)
        guard !client.isReal || isProgram else { return }
        // Heeding the greeting is only a should, so a real SDK may take the usual two minutes.
        let activityTimeout = max(sockets[slot].activityTimeout, isProgram ? .seconds(120) : .zero)
        context.showsDeliveries = true
        orphans[client.node] = Orphan(
            since: context.now, activityTimeout: activityTimeout, cause: tracker.lastMessage(on: slot))
        remindOfOrphan(client.node, at: context.now + Connection.patience, &context)
    }

    // MARK: Close codes

    /// A simulated client shows by its echo that it has the code. A real one may never echo, and is taken to have it.
    mutating func noteBan(
        after code: Int?, from side: ConnectionTracker.Side, on slot: Int, _ context: borrowing RuleContext
    ) {
        let client = tracker.party(.client, on: slot)
        if side == .server { (sockets[slot].closeCode, sockets[slot].closed) = (code.map(UInt16.init), context.now) }
        let closed = sockets[slot].closed
        guard let code, code == sockets[slot].closeCode.map(Int.init), code != ErrorCode.tlsRequired.rawValue,
            (side == .server) == client.isReal, client.isOneApp, !client.isScripted,
            apps[client.node.index].disturbed <= closed,
            let advice = ErrorCode.Advice(code), advice != .retryAtOnce
        else { return }
        // A real client times its second by the wall clock, which the run's may lag behind.
        let wait: Interval = client.isReal ? .milliseconds(900) : .seconds(1)
        bans[client.node] = Ban(
            code: code, since: closed, until: advice == .giveUp ? .never : closed + wait,
            cause: tracker.lastMessage(on: slot))
    }

    func finishBans(_ context: inout RuleContext) {
        for (node, ban) in bans where ban.since + .seconds(1) <= context.now {
            context.exercise(EventflitRule.obeysCloseCodes, by: context.party(node))
        }
    }

    // MARK: Silence

    mutating func checkForPing(on slot: Int, _ context: inout RuleContext) {
        guard sockets[slot].idleCheck == context.now, !tracker.isWindingDown(slot) else { return }
        guard !sockets[slot].awaitsPong else {
            return remindOfPing(on: slot, at: context.nextLook(every: sockets[slot].activityTimeout), &context)
        }
        let client = tracker.party(.client, on: slot)
        let own = client.isReal ? nil : context.options(of: client.node)[ClientOptions.activityTimeout]
        let limit = (own ?? sockets[slot].activityTimeout) + Connection.patience
        let due = max(tracker.quietSince(on: slot), context.awakeSince(client.node)) + limit
        guard due <= context.now else {
            return remindOfPing(on: slot, at: min(due, context.nextLook(every: limit)), &context)
        }
        checkClient(false, .pingsWhenIdle, "sent no ping in \(limit) of silence", on: slot, &context)
    }

    mutating func checkOrphan(_ node: NodeID, _ context: inout RuleContext) {
        guard let orphan = orphans[node], orphan.nextCheck == context.now else { return }
        let options = context.options(of: node)
        let silence = options[ClientOptions.activityTimeout] ?? orphan.activityTimeout
        let limit = silence + options[ClientOptions.pongTimeout] + Connection.patience
        let due = max(orphan.since, context.awakeSince(node)) + limit
        guard due <= context.now else {
            return remindOfOrphan(node, at: min(due, context.nextLook(every: limit)), &context)
        }
        orphans[node] = nil
        context.recordViolation(
            context.party(node), ofBreaking: EventflitRule.noticesDeadSocket.rawValue,
            "is still connected, \(context.now - orphan.since) after the server let go of its socket",
            wire: orphan.cause.map { [$0] } ?? [])
    }

    private mutating func remindOfPing(on slot: Int, at time: Instant, _ context: inout RuleContext) {
        sockets[slot].idleCheck = time
        context.reminders.add(RuleContext.Reminder(topic: Topic.idleClient.rawValue, subject: slot), at: time)
    }

    private mutating func remindOfOrphan(_ node: NodeID, at time: Instant, _ context: inout RuleContext) {
        orphans[node]?.nextCheck = time
        context.reminders.add(RuleContext.Reminder(topic: Topic.deadSocket.rawValue, subject: node.index), at: time)
    }
}
