import SquallCodecs
import SquallCore
import SquallWeb

/// Judges the protocol. This file follows logins and packets; the extensions judge the envelopes of each side.
struct DataBridgesChecker: WireChecker, ~Copyable {
    typealias Side = ConnectionTracker.Side

    var tracker: ConnectionTracker
    var applications: ApplicationChecker
    /// By node.
    var apps: Table<AppView>
    /// Members that have gone, by the number of the reminder to look for their leave.
    var departures: [Int: Departure] = [:]
    var departureCount: Int = 0
    private(set) var sockets: SlotTable<SocketView> = SlotTable()
    private var routers: NumberMap<RouterView> = NumberMap()

    init(nodeCount: Int) {
        tracker = ConnectionTracker(pattern: DataBridges.pattern)
        applications = ApplicationChecker(nodeCount: nodeCount)
        apps = Table(repeating: AppView(), count: nodeCount)
    }

    mutating func router(on slot: Int, _ context: borrowing RuleContext) -> RouterView {
        let node = tracker.party(.server, on: slot).node
        if let known = routers[node.index] { return known }
        let view = RouterView(Keyring(context.options(of: node)))
        routers.set(view, for: node.index)
        return view
    }

    func check(
        _ holds: Bool, _ rule: DataBridgesRule, by side: Side, _ complaint: @autoclosure () -> String, on slot: Int,
        _ context: inout RuleContext
    ) {
        guard holds else { return tracker.recordViolation(side, of: rule, complaint(), on: slot, &context) }
        context.exercise(rule, by: tracker.party(side, on: slot))
    }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        guard let slot = tracker.add(change, on: flow, &context) else { return }
        while let observation = tracker.next(on: slot, &context) {
            switch consume observation {
            case .text(let text, let side): read(text, isText: true, from: side, on: slot, &context)
            case .binary(let data, let side): read(data, isText: false, from: side, on: slot, &context)
            case .close(_, let side): closed(by: side, on: slot, &context)
            case .over(let lostBy):
                guard let socket = sockets[slot] else { break }
                release(socket, on: slot, isKnownToRouter: lostBy == .server, &context)
                sockets[slot] = nil
            case .response(let response, let request): judge(response, toLogin: request, on: slot, &context)
            case .cutResponse(let response, let request): _ = pass(for: request, response, on: slot, &context)
            case .upgraded(let request): open(request, on: slot, &context)
            default: break
            }
        }
    }

    mutating func judge(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {
        lookForLeave(reminder.subject, &context)
    }

    mutating func checkOverdue(_ context: inout RuleContext) {
        for slot in sockets.slots
        where tracker.quietSince(on: slot) + Connection.patience <= context.now && !tracker.isWindingDown(slot) {
            guard let socket = sockets[slot] else { continue }
            for side in [Side.client, .server] where context.awakeSince(tracker.party(side, on: slot).node) == .start {
                checkAttachment(from: side, socket, on: slot, &context)
            }
        }
        applications.checkOverdue(&context)
    }

    // MARK: Logins

    private mutating func judge(
        _ response: HTTPResponse, toLogin request: HTTPRequest, on slot: Int, _ context: inout RuleContext
    ) {
        guard let pass = pass(for: request, response, on: slot, &context), let body = response.plainBody
        else { return }
        let reply = Login.Reply(parsing: body)
        check(
            reply != nil, .loginReply, by: .server, "answered a login in a form that libraries cannot use", on: slot,
            &context)
        if let reply { router(on: slot, context).passes.set(pass, for: reply.sessionKey.key) }
    }

    /// Judges the status of a login's response. Returns whom the router let in, if anyone.
    private mutating func pass(
        for request: HTTPRequest, _ response: HTTPResponse, on slot: Int, _ context: inout RuleContext
    ) -> Keyring.Pass? {
        guard let credential = request.credential else { return nil }
        let keyring = router(on: slot, context).keyring
        let pass =
            context.canVerify(isOwnKey: keyring.hasKey(of: credential))
            ? keyring.pass(for: credential, at: nil)
            : Keyring.Pass(key: 0, isBackend: credential.parts(separatedBy: ":").count == 3, isVerified: false)
        if pass == nil {
            check(
                response.status != 200, .credential, by: .server, "took a login with a bad credential", on: slot,
                &context
            )
        }
        return response.status == 200 ? pass ?? Keyring.Pass(key: 0, isBackend: false) : nil
    }

    private mutating func open(_ request: HTTPRequest, on slot: Int, _ context: inout RuleContext) {
        guard let revision = request.revision else { return }
        let key = request.sessionKey ?? Bytes()
        sockets[slot] = SocketView(
            revision, from: tracker.party(.client, on: slot), to: tracker.party(.server, on: slot),
            pass: router(on: slot, context).passes.remove(key.key))
        tracker.expectReply(
            DataBridgesRule.greeting, by: .server, revision == .three ? "gave no session" : "did not open Engine.IO",
            on: slot, &context)
    }

    // MARK: Packets

    private mutating func read(_ data: Bytes, isText: Bool, from side: Side, on slot: Int, _ context: inout RuleContext)
    {
        guard let socket = sockets[slot] else { return }
        do {
            let packet = try socket.read(data, isText: isText, from: side)
            context.exercise(DataBridgesRule.packet, by: socket.party(side))
            judge(packet, from: side, socket, on: slot, &context)
        } catch {
            recordViolation(side, of: error.finding, socket, on: slot, &context)
        }
    }

    private mutating func closed(by side: Side, on slot: Int, _ context: inout RuleContext) {
        guard let socket = sockets[slot] else { return }
        checkAttachment(from: side, socket, on: slot, &context)
        release(socket, on: slot, isKnownToRouter: side == .server, &context)
    }

    private mutating func recordViolation(
        _ side: Side, of finding: (rule: DataBridgesRule, complaint: String), _ socket: SocketView, on slot: Int,
        _ context: inout RuleContext
    ) {
        tracker.recordViolation(side, of: finding.rule, finding.complaint, on: slot, &context)
        setAdrift(socket, on: slot)
    }

    private mutating func judge(
        _ event: SocketIO.Event, from side: Side, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    ) {
        let envelope: Envelope
        do {
            envelope = try Envelope(event)
        } catch {
            return recordViolation(side, of: error.finding, socket, on: slot, &context)
        }
        let sender = socket.party(side)
        let isLibrary = if case .client = side { true } else { false }
        context.exercise(DataBridgesRule.attachments, by: sender)
        context.exercise(DataBridgesRule.length, by: sender)
        context.exercise(DataBridgesRule.fieldTypes, by: sender)
        let isOwn = isLibrary ? envelope.type.isForLibraryToSend : envelope.type.isForRouterToSend
        check(
            isOwn, .messageType, by: side, "sent \(envelope.type.rawValue), which is the other side's to send",
            on: slot, &context)
        if !isLibrary { check(envelope.hasPayload, .payload, by: side, "attached no payload", on: slot, &context) }
        if case .system = envelope.type { return judge(system: envelope, from: side, socket, on: slot, &context) }
        guard !socket.isAdrift else { return }
        if isLibrary {
            librarySent(envelope, socket, on: slot, &context)
        } else {
            routerSent(envelope, socket, on: slot, &context)
        }
    }

    private mutating func judge(
        _ packet: consuming SocketIO.Packet?, from side: Side, _ socket: SocketView, on slot: Int,
        _ context: inout RuleContext
    ) {
        var isThree: Bool { socket.fromRouter.revision == .three }
        switch consume packet {
        case .event(let event):
            judge(event, from: side, socket, on: slot, &context)
        case .open(let settings):
            if side == .server { judge(opening: settings, socket, on: slot, &context) }
        case .connect:
            guard side == .client, !isThree, socket.session.isEmpty else { break }
            tracker.expectReply(
                DataBridgesRule.greeting, by: .server, subject: "EIO=4", "gave no session", on: slot, &context)
        case .connectError:
            if side == .server { tracker.recordReply(DataBridgesRule.greeting, by: .server, on: slot, &context) }
        case .ping:
            guard isThree == (side == .client) else { break }
            tracker.expectReply(DataBridgesRule.heartbeat, by: side.other, "did not answer a ping", on: slot, &context)
        case .pong:
            tracker.recordReply(DataBridgesRule.heartbeat, by: side, on: slot, &context)
        case .close, .disconnect:
            setAdrift(socket, on: slot)
        case .other, nil:
            break
        }
    }

    private mutating func judge(
        opening settings: Bytes, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    ) {
        socket.heartbeatTimers = HeartbeatTimers(opening: settings)
        check(
            socket.heartbeatTimers != nil, .greeting, by: .server, "opened Engine.IO without its timers", on: slot,
            &context)
        guard socket.fromRouter.revision == .four else { return }
        tracker.cancelReply(DataBridgesRule.greeting, of: .server, subject: Bytes(), on: slot)
        let limit = (try? JSON(parsing: settings))?["maxPayload"]?.integer ?? 0
        check(limit > 0, .maxPayload, by: .server, "opened revision 4 without maxPayload", on: slot, &context)
    }

    private mutating func judge(
        system message: Envelope, from side: Side, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    ) {
        switch (message.systemSubject, side) {
        case (.rttping, _) where message.time != 0 && !socket.session.isEmpty:
            if side == .client {
                // In seconds, any time of this era is far smaller.
                check(
                    message.time > 100_000_000_000, .milliseconds, by: side, "sent the time \(message.time)", on: slot,
                    &context)
            }
            tracker.expectReply(
                DataBridgesRule.roundTrip, by: side.other, subject: Bytes(decimal: message.time),
                "did not echo an rttping's time", on: slot, &context)
        case (.rttpong, _):
            tracker.recordReply(
                DataBridgesRule.roundTrip, by: side, subject: Bytes(decimal: message.time), on: slot, &context)
        case (.greeting, .server):
            judge(greeting: message, socket, on: slot, &context)
        case (.reconnect, .server):
            socket.isDismissed = true
            tracker.expectReply(
                DataBridgesRule.closesOldSocket, by: .client, "did not close its socket", on: slot, &context)
        case (.connectionLimit, .server), (nil, .server):
            tracker.recordReply(DataBridgesRule.greeting, by: .server, on: slot, &context)
        default:
            break
        }
    }

    private mutating func judge(greeting: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        tracker.cancelReply(DataBridgesRule.greeting, of: .server, on: slot)
        let isSound = socket.heartbeatTimers != nil && socket.session.isEmpty && !greeting.payload.isEmpty
        check(
            isSound, .greeting, by: .server, "gave a session that is empty, a second one, or ahead of the opening",
            on: slot, &context)
        guard isSound else { return }
        check(
            socket.pass != nil, .sessionKey, by: .server, "gave a session for a key that is unknown or used", on: slot,
            &context)
        socket.session = greeting.payload.compacted
        let isRepeat = apps[tracker.party(.client, on: slot).node.index].session == socket.session
        let router = router(on: slot, context)
        let isFresh = router.sessions[socket.session] == nil
        router.sessions[socket.session] = slot
        check(
            isFresh && !isRepeat, .freshSession, by: .server, "gave out the id \(socket.session) again", on: slot,
            &context)
        libraryGreeted(socket, on: slot, &context)
    }

    private mutating func checkAttachment(
        from side: Side, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    ) {
        guard (side == .client ? socket.fromLibrary : socket.fromRouter).awaitsAttachment else { return }
        recordViolation(side, of: SocketIO.Failure.missingAttachment.finding, socket, on: slot, &context)
    }

    mutating func setAdrift(_ socket: SocketView, on slot: Int) {
        for rule in [DataBridgesRule.answered, .paired] { tracker.cancelReply(rule, of: .server, on: slot) }
        for rule in [DataBridgesRule.replays, .reports, .givesUp] { tracker.cancelReply(rule, of: .client, on: slot) }
        socket.setAdrift()
    }

    /// The session is ending, and with it all that it held.
    private mutating func release(
        _ socket: SocketView, on slot: Int, isKnownToRouter: Bool, _ context: inout RuleContext
    ) {
        let router = router(on: slot, context)
        if router.sessions[socket.session] == slot { router.sessions[socket.session] = nil }
        if socket.isDismissed {
            context.exercise(DataBridgesRule.closesOldSocket, by: tracker.party(.client, on: slot))
        }
        // If the library's goodbye is lost, only the heartbeat tells the router, and that may have just been heard.
        let delay = isKnownToRouter ? .zero : (socket.heartbeatTimers?.silence ?? .zero) * 2
        for grant in socket.end() { unseat(grant, of: socket, on: slot, after: delay, &context) }
    }
}
