import SquallCore
import SquallParts
import SquallWire

/// The rules that follow one application from socket to socket, and through what it is told.
extension ChannelsReferee {
    struct AppView {
        /// The public channels that it wants.
        var channels: [Bytes] = []
        var socketID: Bytes = Bytes()
        var earlierSocketID: Bytes = Bytes()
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

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court) {
        switch note {
        case .commanded:
            disturb(node, court)
        case .subscribed(let symbol):
            let channel = symbols[symbol]
            guard ChannelKind(of: channel) == .public, apps[node.index].channels.count < SocketView.interestLimit,
                !apps[node.index].channels.contains(channel)
            else { break }
            apps[node.index].channels.append(channel)
        case .unsubscribed(let symbol):
            let channel = symbols[symbol]
            apps[node.index].channels.removeAll { $0 == channel }
            guard let slot = slot(of: node) else { break }
            wiretap.waive(ChannelsRule.resubscribes, of: .client, subject: channel, on: slot)
        case .connected:
            apps[node.index].isConnected = true
        case .disconnected:
            apps[node.index].isConnected = false
            if orphans.removeValue(forKey: node) != nil {
                court.exercise(ChannelsRule.noticesDeadSocket, by: court.party(node))
            }
        case .script, .partner:
            wiretap.watch(note, on: node)
        default:
            break
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
    ) {
        // What was on its way when the server let go may still come.
        if !orphans.isEmpty, [.message, EventType.memberAdded.kind, EventType.memberRemoved.kind].contains(event.kind) {
            orphans[node]?.since = court.now
        }
        court.showsDeliveries = !orphans.isEmpty
        guard event.kind != .message else { return }
        wiretap.watch(event, on: node, symbols, &court)
        guard event.kind == ClientEvent.subscribed.kind, let shown = symbols[event.labels.1].unsigned(),
            let slot = slot(of: node)
        else { return }
        let channel = symbols[event.labels.0]
        let listed = usersListed(in: event.data, of: channel, on: slot)
        checkClient(
            shown == listed, .rosterReplaced,
            "shows \(shown.of("member")) in '\(channel)', where the server listed \(listed)", on: slot, &court)
    }

    mutating func watch(_ fault: FaultKind, on node: NodeID, _ court: inout Court) {
        if fault == .crash {
            (apps[node.index], orphans[node]) = (AppView(), nil)
            wiretap.endScript(of: node, &court)
        }
        disturb(node, court)
    }

    private func slot(of node: NodeID) -> Int? {
        let slot = Int(apps[node.index].slot)
        return slot >= 0 && isSocket(slot) ? slot : nil
    }

    private mutating func disturb(_ node: NodeID, _ court: borrowing Court) {
        apps[node.index].disturbed = court.now
        if !bans.isEmpty { bans[node] = nil }
    }

    // MARK: Its sockets

    mutating func clientDialled(on slot: Int, _ court: inout Court) {
        let client = wiretap.party(.client, on: slot)
        guard !bans.isEmpty, let ban = bans[client.node], wiretap[slot].opened >= ban.since else { return }
        bans[client.node] = nil
        guard wiretap[slot].opened < ban.until else { return court.exercise(ChannelsRule.obeysCloseCodes, by: client) }
        let complaint = "dialled again \(wiretap[slot].opened - ban.since) after close code \(ban.code)"
        wiretap.convict(.client, of: ChannelsRule.obeysCloseCodes, complaint, after: ban.cause, on: slot, &court)
    }

    mutating func clientGreeted(on slot: Int, _ court: inout Court) {
        let client = wiretap.party(.client, on: slot)
        guard !client.isScripted else { return }
        if client.isPrompt {
            remindOfPing(on: slot, at: court.now + self[slot].activityTimeout + Connection.patience, &court)
        }
        guard client.isOneApp, !wiretap.isWindingDown(slot) else { return }
        let app = apps[client.node.index]
        apps[client.node.index].slot = Int32(slot)
        (apps[client.node.index].earlierSocketID, apps[client.node.index].socketID) = (
            app.socketID, self[slot].socketID
        )
        guard !app.socketID.isEmpty else { return }
        for channel in app.channels where self[slot].index(of: channel) == nil {
            wiretap.owe(
                ChannelsRule.resubscribes, by: .client, subject: channel, "did not subscribe again", on: slot, &court)
        }
    }

    mutating func socketEnded(on slot: Int, isOrphaned: Bool, _ court: inout Court) {
        let client = wiretap.party(.client, on: slot)
        guard apps[client.node.index].slot == slot else { return }
        apps[client.node.index].slot = -1
        guard isOrphaned, !client.isReal, client.isPrompt, apps[client.node.index].isConnected else { return }
        court.showsDeliveries = true
        orphans[client.node] = Orphan(
            since: court.now, activityTimeout: self[slot].activityTimeout, cause: wiretap.lastMessage(on: slot))
        remindOfOrphan(client.node, at: court.now + Connection.patience, &court)
    }

    // MARK: Close codes

    /// A simulated client shows by its echo that it has the code. A real one may never echo, and is taken to have it.
    mutating func noteBan(after code: Int?, from side: Wiretap.Side, on slot: Int, _ court: borrowing Court) {
        let client = wiretap.party(.client, on: slot)
        if side == .server { (self[slot].closeCode, self[slot].closed) = (code.map(UInt16.init), court.now) }
        let closed = self[slot].closed
        guard let code, code == self[slot].closeCode.map(Int.init), code != ErrorCode.tlsRequired.rawValue,
            (side == .server) == client.isReal, client.isOneApp, !client.isScripted,
            apps[client.node.index].disturbed <= closed,
            let advice = ErrorCode.Advice(code), advice != .retryAtOnce
        else { return }
        // A real client times its second by the wall clock, which the run's may lag behind.
        let wait: Interval = client.isReal ? .milliseconds(900) : .seconds(1)
        bans[client.node] = Ban(
            code: code, since: closed, until: advice == .giveUp ? .never : closed + wait,
            cause: wiretap.lastMessage(on: slot))
    }

    func finishBans(_ court: inout Court) {
        for (node, ban) in bans where ban.since + .seconds(1) <= court.now {
            court.exercise(ChannelsRule.obeysCloseCodes, by: court.party(node))
        }
    }

    // MARK: Silence

    mutating func checkForPing(on slot: Int, _ court: inout Court) {
        guard sockets[slot].idleCheck == court.now, !wiretap.isWindingDown(slot) else { return }
        guard !self[slot].awaitsPong else {
            return remindOfPing(on: slot, at: court.nextLook(every: self[slot].activityTimeout), &court)
        }
        let client = wiretap.party(.client, on: slot)
        let own = client.isReal ? nil : court.options(of: client.node)[ClientOptions.activityTimeout]
        let limit = (own ?? self[slot].activityTimeout) + Connection.patience
        let due = max(wiretap.quietSince(on: slot), court.awakeSince(client.node)) + limit
        guard due <= court.now else {
            return remindOfPing(on: slot, at: min(due, court.nextLook(every: limit)), &court)
        }
        checkClient(false, .pingsWhenIdle, "sent no ping in \(limit) of silence", on: slot, &court)
    }

    mutating func checkOrphan(_ node: NodeID, _ court: inout Court) {
        guard let orphan = orphans[node], orphan.nextCheck == court.now else { return }
        let options = court.options(of: node)
        let silence = options[ClientOptions.activityTimeout] ?? orphan.activityTimeout
        let limit = silence + options[ClientOptions.pongTimeout] + Connection.patience
        let due = max(orphan.since, court.awakeSince(node)) + limit
        guard due <= court.now else { return remindOfOrphan(node, at: min(due, court.nextLook(every: limit)), &court) }
        orphans[node] = nil
        court.convict(
            court.party(node), ofBreaking: ChannelsRule.noticesDeadSocket.rawValue,
            "is still connected, \(court.now - orphan.since) after the server let go of its socket",
            wire: orphan.cause.map { [$0] } ?? [])
    }

    private mutating func remindOfPing(on slot: Int, at time: Instant, _ court: inout Court) {
        self[slot].idleCheck = time
        court.reminders.add(Court.Reminder(topic: Topic.idleClient.rawValue, subject: slot), at: time)
    }

    private mutating func remindOfOrphan(_ node: NodeID, at time: Instant, _ court: inout Court) {
        orphans[node]?.nextCheck = time
        court.reminders.add(Court.Reminder(topic: Topic.deadSocket.rawValue, subject: node.index), at: time)
    }
}
