import SquallCore
import SquallWeb

/// What a library says on a socket, and what it owes its application.
extension DataBridgesChecker {
    /// One application, from socket to socket.
    struct AppView {
        /// The public channels that it wants.
        var channels: NameMap<Void> = NameMap()
        var session: Bytes = Bytes()
        var earlierSession: Bytes = Bytes()
        /// That of its latest session.
        var slot: Int = -1
    }

    /// Channels whose replay is followed.
    private static var channelLimit: Int { 1000 }
    /// Unanswered requests of one socket, beyond which it is no longer followed.
    private static var requestLimit: Int { 2000 }
    /// The events that tell of a refusal, and of a full queue.
    private static let reports: [EventKind] = SystemEvent.allCases.filter(\.isBadNews).map(\.type.kind)

    mutating func librarySent(_ message: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        switch message.type {
        case .rpcCall, .cfCall, .query:
            if !socket.begin(SocketView.Handle(message.handle, .call)) { setAdrift(socket, on: slot) }
        case .rpcResponse, .cfResponse:
            let isOpen = socket.respond(to: SocketView.Handle(message.subject, .reply), isLast: message.isLast)
            check(
                isOpen, .handle, by: .client,
                "answered '\(message.subject.text.prefix(64))', which is no open call's reply id", on: slot, &context)
            guard message.isLast, message.looksLikeException else { break }
            check(
                !message.rsub.isEmpty, .marksExceptions, by: .client, "sent an exception as a reply", on: slot, &context
            )
        case .rpcTimeout, .cfTimeout:
            tracker.recordReply(DataBridgesRule.givesUp, by: .client, subject: message.subject, on: slot, &context)
        case .publish, .serverPublish, .sendmsg:
            let isReserved = message.subject.span.starts(with: SystemEvent.reservedPrefix)
            check(
                !isReserved, .eventName, by: .client, "published \(message.subject.text.prefix(200))", on: slot,
                &context)
        default:
            if message.type.isRequest { judge(request: message, socket, on: slot, &context) }
        }
    }

    private mutating func judge(request: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        let (handle, kind) = (SocketView.Handle(of: request), NameKind(of: request.target))
        let latest = socket.requests(with: handle).last?.type
        let isInUse = socket.grants[handle.key] != nil || latest != nil
        let isAmbiguous = isInUse && !request.type.isRelease && latest?.isRelease != true
        guard !isAmbiguous, socket.requestCount < Self.requestLimit, socket.grants.count < SocketView.limit else {
            return setAdrift(socket, on: slot)
        }
        if request.type.isRelease {
            let isIssued = isInUse || socket.released.contains(handle)
            check(
                isIssued, .handle, by: .client,
                "gave up the handle '\(request.handle.text.prefix(64))', which it never had", on: slot, &context)
        }
        let needsToken =
            kind?.needsToken == true && Subscription.Kind(requestedBy: request.type) != nil && !request.type.needsSecret
            && socket.pass?.isBackend == false
        let isAuthorized = !needsToken || hasValidToken(request, socket, on: slot, &context)
        let name = request.target.slice(0..<min(request.target.count, NameKind.lengthLimit + 1)).compacted
        socket.add(
            SocketView.Request(type: request.type, handle: handle, name: name, isAuthorized: isAuthorized))
        tracker.recordReply(DataBridgesRule.replays, by: .client, subject: name, on: slot, &context)
        guard !socket.session.isEmpty, request.handle.count <= NameKind.lengthLimit else { return }
        tracker.expectReply(
            DataBridgesRule.answered, by: .server, subject: request.handle,
            "did not answer \(request.type.rawValue) for '\(name)'", on: slot, &context)
    }

    private mutating func hasValidToken(
        _ request: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    )
        -> Bool
    {
        let token = socket.pass.flatMap {
            TrustToken(request.payload, secret: router(on: slot, context).keyring[$0].secret, at: nil)
        }
        let earlier = apps[tracker.party(.client, on: slot).node.index].earlierSession
        if !earlier.isEmpty {
            let isStale = token?.session == earlier && earlier != socket.session
            check(
                !isStale, .freshToken, by: .client,
                "asked for '\(request.target)' with a token for its earlier session, \(earlier)", on: slot, &context)
        }
        return token?.admits(socket.session, to: request.target) == true
    }

    mutating func libraryGreeted(_ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        let library = tracker.party(.client, on: slot)
        guard library.isOneApp, !library.isScripted, !tracker.isWindingDown(slot) else { return }
        let app = apps[library.node.index]
        apps[library.node.index] = AppView(
            channels: app.channels, session: socket.session, earlierSession: app.session, slot: slot)
        guard !app.session.isEmpty else { return }
        for channel in app.channels.names where !socket.mayBe(in: channel) {
            tracker.expectReply(
                DataBridgesRule.replays, by: .client, subject: channel, "did not subscribe again", on: slot, &context)
        }
    }

    /// Only a simulated library's events can be seen. The subject is the name that its event is to be about.
    mutating func expectReport(
        about name: Bytes, _ complaint: String, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    ) {
        let library = tracker.party(.client, on: slot)
        guard !library.isReal, session(of: library.node)?.socket === socket else { return }
        tracker.expectReply(DataBridgesRule.reports, by: .client, subject: name, complaint, on: slot, &context)
    }

    // MARK: What the application does and sees

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        switch note {
        case .callStarted(let ticket?, let deadline):
            applications.callStarted(ticket, deadline: deadline, on: node)
        case .callEnded(let ticket?, _, let succeeded):
            guard applications.callEnded(ticket, on: node, &context), !succeeded, let (socket, slot) = session(of: node)
            else { break }
            let handle = Bytes(decimal: Int(ticket.number))
            guard socket.open[SocketView.Handle(handle, .call).key] != nil else { break }
            tracker.expectReply(
                DataBridgesRule.givesUp, by: .client, subject: handle, "did not say that it gave a call up", on: slot,
                &context)
        case .subscribed(let symbol):
            let channel = symbols[symbol]
            guard NameKind(of: channel) == .public, apps[node.index].channels.count < Self.channelLimit else { break }
            apps[node.index].channels[channel] = ()
        case .unsubscribed(let symbol):
            let channel = symbols[symbol]
            apps[node.index].channels[channel] = nil
            if let (_, slot) = session(of: node) {
                tracker.cancelReply(DataBridgesRule.replays, of: .client, subject: channel, on: slot)
            }
        case .connected, .disconnected, .sessionsChanged:
            applications.watch(note, on: node)
        default:
            tracker.watch(note, on: node)
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        if event.kind == .state, let state = Library.State(rawValue: symbols[event.labels.0].text) {
            applications.watch(state, on: node, &context)
        } else if Self.reports.contains(event.kind), let (_, slot) = session(of: node) {
            tracker.recordReply(
                DataBridgesRule.reports, by: .client, subject: symbols[event.labels.1], on: slot, &context)
        } else {
            tracker.watch(event, on: node, symbols, &context)
        }
    }

    mutating func judge(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        guard fault == .crash else { return }
        apps[node.index] = AppView()
        applications.end(node, &context)
    }

    private func session(of node: NodeID) -> (socket: SocketView, slot: Int)? {
        let (slot, id) = (apps[node.index].slot, apps[node.index].session)
        guard slot >= 0, let socket = sockets[slot], socket.session == id, !socket.isAdrift else { return nil }
        return (socket, slot)
    }
}
