import SquallCore
import SquallParts
import SquallWire

/// Judges the protocol. This file follows logins and packets; the extensions judge the envelopes of each side.
struct EnvelopeReferee: Referee, ~Copyable {
    typealias Side = Wiretap.Side

    var wiretap: Wiretap
    var applications: ApplicationReferee
    /// By node.
    var apps: Table<AppView>
    /// Members that have gone, by the number of the reminder to look for their leave.
    var departures: [Int: Departure] = [:]
    var departureCount: Int = 0
    /// By the wiretap's slots. Nil while a slot holds no socket.
    private var sockets: Table<SocketView?> = Table()
    private var routers: [NodeID: RouterView] = [:]

    init(nodeCount: Int) {
        wiretap = Wiretap(nodeCount: nodeCount, pattern: DataBridges.pattern)
        applications = ApplicationReferee(nodeCount: nodeCount)
        apps = Table(repeating: AppView(), count: nodeCount)
    }

    func socket(on slot: Int) -> SocketView? { slot < sockets.count ? sockets[slot] : nil }

    mutating func router(on slot: Int, _ court: borrowing Court) -> RouterView {
        let node = wiretap.party(.server, on: slot).node
        if let known = routers[node] { return known }
        let view = RouterView(Keyring(court.options(of: node)))
        routers[node] = view
        return view
    }

    @inline(__always) func check(
        _ holds: Bool, _ rule: EnvelopeRule, by side: Side, _ complaint: @autoclosure () -> String, on slot: Int,
        _ court: inout Court
    ) {
        wiretap.check(holds, rule, by: side, complaint(), on: slot, &court)
    }

    func prefetch(for records: borrowing Queue<Record>) { wiretap.prefetch(for: records) }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ court: inout Court) {
        guard let slot = wiretap.add(change, on: flow, &court) else { return }
        while let sighting = wiretap.next(on: slot, &court) {
            switch (sighting, socket(on: slot)) {
            case (.text(let text, let side), let socket?):
                read(text, isText: true, from: side, socket, on: slot, &court)
            case (.binary(let data, let side), let socket?):
                read(data, isText: false, from: side, socket, on: slot, &court)
            case (.close(_, let side), let socket?):
                checkAttachment(from: side, socket, on: slot, &court)
                release(socket, on: slot, isKnownToRouter: side == .server, &court)
            case (.over(let lostBy), let socket?):
                release(socket, on: slot, isKnownToRouter: lostBy == .server, &court)
                sockets[slot] = nil
            case (.response(let response, let request), _): judge(response, toLogin: request, on: slot, &court)
            case (.cutResponse(let response, let request), _): _ = pass(for: request, response, on: slot, &court)
            case (.upgraded(let request), _): open(request, on: slot, &court)
            default: break
            }
        }
    }

    mutating func remind(_ reminder: Court.Reminder, _ court: inout Court) {
        if reminder.topic == Wiretap.topic {
            wiretap.remind(reminder.subject, &court)
        } else {
            lookForLeave(reminder.subject, &court)
        }
    }

    mutating func finish(_ court: inout Court) { wiretap.finish(&court) }

    mutating func checkOverdue(_ court: inout Court) {
        for slot in sockets.indices
        where wiretap.quietSince(on: slot) + Connection.patience <= court.now && !wiretap.isWindingDown(slot) {
            guard let socket = sockets[slot] else { continue }
            for side in [Side.client, .server] where court.awakeSince(wiretap.party(side, on: slot).node) == .start {
                checkAttachment(from: side, socket, on: slot, &court)
            }
        }
        applications.checkOverdue(&court)
    }

    // MARK: Logins

    private mutating func judge(
        _ response: HTTPResponse, toLogin request: HTTPRequest, on slot: Int, _ court: inout Court
    ) {
        guard let pass = pass(for: request, response, on: slot, &court), let body = response.plainBody
        else { return }
        let reply = Login.Reply(parsing: body)
        check(
            reply != nil, .loginReply, by: .server, "answered a login in a form that libraries cannot use", on: slot,
            &court)
        if let reply { router(on: slot, court).passes.set(pass, for: Fingerprint(reply.sessionKey.span).key) }
    }

    /// Judges the status of a login's response. Returns whom the router let in, if anyone.
    private mutating func pass(
        for request: HTTPRequest, _ response: HTTPResponse, on slot: Int, _ court: inout Court
    ) -> Keyring.Pass? {
        guard let credential = request.credential else { return nil }
        let keyring = router(on: slot, court).keyring
        let pass =
            court.canVerify(isOwnKey: keyring.hasKey(of: credential))
            ? keyring.pass(for: credential, at: nil)
            : Keyring.Pass(key: 0, isBackend: credential.parts(separatedBy: ":").count == 3, isVerified: false)
        if pass == nil {
            check(
                response.status != 200, .credential, by: .server, "took a login with a bad credential", on: slot, &court
            )
        }
        return response.status == 200 ? pass ?? Keyring.Pass(key: 0, isBackend: false) : nil
    }

    private mutating func open(_ request: HTTPRequest, on slot: Int, _ court: inout Court) {
        guard let revision = request.revision else { return }
        let key = request.sessionKey ?? Bytes()
        while sockets.count <= slot { sockets.append(nil) }
        sockets[slot] = SocketView(
            revision, pass: router(on: slot, court).passes.remove(Fingerprint(key.span).key))
        wiretap.owe(
            EnvelopeRule.greeting, by: .server, revision == .three ? "gave no session" : "did not open Engine.IO",
            on: slot, &court)
    }

    // MARK: Packets

    private mutating func read(
        _ data: Bytes, isText: Bool, from side: Side, _ socket: SocketView, on slot: Int, _ court: inout Court
    ) {
        do {
            let packet =
                try side == .client
                ? socket.fromLibrary.read(data, isText: isText) : socket.fromRouter.read(data, isText: isText)
            court.exercise(EnvelopeRule.packet, by: wiretap.party(side, on: slot))
            if let packet { judge(packet, from: side, socket, on: slot, &court) }
        } catch {
            convict(side, of: error.finding, socket, on: slot, &court)
        }
    }

    private mutating func convict(
        _ side: Side, of finding: (rule: EnvelopeRule, complaint: String), _ socket: SocketView, on slot: Int,
        _ court: inout Court
    ) {
        wiretap.convict(side, of: finding.rule, finding.complaint, on: slot, &court)
        setAdrift(socket, on: slot)
    }

    private mutating func judge(
        _ envelope: Envelope, from side: Side, _ socket: SocketView, on slot: Int, _ court: inout Court
    ) {
        let sender = wiretap.party(side, on: slot)
        court.exercise(EnvelopeRule.attachments, by: sender)
        court.exercise(EnvelopeRule.length, by: sender)
        court.exercise(EnvelopeRule.fieldTypes, by: sender)
        let isOwn = side == .client ? envelope.type.isForLibraryToSend : envelope.type.isForRouterToSend
        check(
            isOwn, .messageType, by: side, "sent \(envelope.type.rawValue), which is the other side's to send",
            on: slot, &court)
        if side == .server { check(envelope.hasPayload, .payload, by: side, "attached no payload", on: slot, &court) }
        if case .system = envelope.type { return judge(system: envelope, from: side, socket, on: slot, &court) }
        guard !socket.isAdrift else { return }
        if side == .client {
            librarySent(envelope, socket, on: slot, &court)
        } else {
            routerSent(envelope, socket, on: slot, &court)
        }
    }

    private mutating func judge(
        _ packet: SocketIO.Packet, from side: Side, _ socket: SocketView, on slot: Int, _ court: inout Court
    ) {
        var isThree: Bool { socket.fromRouter.revision == .three }
        switch (packet, side) {
        case (.event(let event), _):
            do {
                judge(try Envelope(event), from: side, socket, on: slot, &court)
            } catch {
                convict(side, of: error.finding, socket, on: slot, &court)
            }
        case (.open(let settings), .server):
            socket.pulse = Pulse(opening: settings)
            check(socket.pulse != nil, .greeting, by: .server, "opened Engine.IO without its timers", on: slot, &court)
            guard !isThree else { break }
            wiretap.waive(EnvelopeRule.greeting, of: .server, subject: Bytes(), on: slot)
            let limit = (try? JSON(parsing: settings))?["maxPayload"]?.integer ?? 0
            check(limit > 0, .maxPayload, by: .server, "opened revision 4 without maxPayload", on: slot, &court)
        case (.connect, .client) where !isThree && socket.session.isEmpty:
            wiretap.owe(EnvelopeRule.greeting, by: .server, subject: "EIO=4", "gave no session", on: slot, &court)
        case (.connectError, .server):
            wiretap.pay(EnvelopeRule.greeting, by: .server, on: slot, &court)
        case (.ping, _) where isThree == (side == .client):
            wiretap.owe(EnvelopeRule.heartbeat, by: side.other, "did not answer a ping", on: slot, &court)
        case (.pong, _):
            wiretap.pay(EnvelopeRule.heartbeat, by: side, on: slot, &court)
        case (.close, _), (.disconnect, _):
            setAdrift(socket, on: slot)
        default:
            break
        }
    }

    private mutating func judge(
        system message: Envelope, from side: Side, _ socket: SocketView, on slot: Int, _ court: inout Court
    ) {
        switch (message.systemSubject, side) {
        case (.rttping, _) where message.time != 0 && !socket.session.isEmpty:
            if side == .client {
                // In seconds, any time of this era is far smaller.
                check(
                    message.time > 100_000_000_000, .milliseconds, by: side, "sent the time \(message.time)", on: slot,
                    &court)
            }
            wiretap.owe(
                EnvelopeRule.roundTrip, by: side.other, subject: Bytes(decimal: message.time),
                "did not echo an rttping's time", on: slot, &court)
        case (.rttpong, _):
            wiretap.pay(EnvelopeRule.roundTrip, by: side, subject: Bytes(decimal: message.time), on: slot, &court)
        case (.greeting, .server):
            judge(greeting: message, socket, on: slot, &court)
        case (.reconnect, .server):
            socket.isDismissed = true
            wiretap.owe(EnvelopeRule.closesOldSocket, by: .client, "did not close its socket", on: slot, &court)
        case (.connectionLimit, .server), (nil, .server):
            wiretap.pay(EnvelopeRule.greeting, by: .server, on: slot, &court)
        default:
            break
        }
    }

    private mutating func judge(greeting: Envelope, _ socket: SocketView, on slot: Int, _ court: inout Court) {
        wiretap.waive(EnvelopeRule.greeting, of: .server, on: slot)
        let isSound = socket.pulse != nil && socket.session.isEmpty && !greeting.payload.isEmpty
        check(
            isSound, .greeting, by: .server, "gave a session that is empty, a second one, or ahead of the opening",
            on: slot, &court)
        guard isSound else { return }
        check(
            socket.pass != nil, .sessionKey, by: .server, "gave a session for a key that is unknown or used", on: slot,
            &court)
        socket.session = greeting.payload.compacted
        let isRepeat = apps[wiretap.party(.client, on: slot).node.index].session == socket.session
        let isFresh = router(on: slot, court).sessions.updateValue(slot, forKey: socket.session) == nil
        check(
            isFresh && !isRepeat, .freshSession, by: .server, "gave out the id \(socket.session) again", on: slot,
            &court)
        libraryGreeted(socket, on: slot, &court)
    }

    private mutating func checkAttachment(from side: Side, _ socket: SocketView, on slot: Int, _ court: inout Court) {
        guard (side == .client ? socket.fromLibrary : socket.fromRouter).awaitsAttachment else { return }
        convict(side, of: SocketIO.Failure.missingAttachment.finding, socket, on: slot, &court)
    }

    mutating func setAdrift(_ socket: SocketView, on slot: Int) {
        for rule in [EnvelopeRule.answered, .paired] { wiretap.waive(rule, of: .server, on: slot) }
        for rule in [EnvelopeRule.replays, .reports, .givesUp] { wiretap.waive(rule, of: .client, on: slot) }
        (socket.isAdrift, socket.requests, socket.open) = (true, [], NumberMap())
    }

    /// The session is ending, and with it all that it held.
    private mutating func release(_ socket: SocketView, on slot: Int, isKnownToRouter: Bool, _ court: inout Court) {
        let router = router(on: slot, court)
        if router.sessions[socket.session] == slot { router.sessions[socket.session] = nil }
        if socket.isDismissed { court.exercise(EnvelopeRule.closesOldSocket, by: wiretap.party(.client, on: slot)) }
        // If the library's goodbye is lost, only the heartbeat tells the router, and that may have just been heard.
        let delay = isKnownToRouter ? .zero : (socket.pulse?.silence ?? .zero) * 2
        for grant in socket.grants.values.sorted(by: { $0.name < $1.name }) {
            unseat(grant, of: socket, on: slot, after: delay, &court)
        }
        (socket.grants, socket.isDismissed, socket.isAdrift) = ([:], false, true)
    }
}

extension SocketIO.Decoder {
    fileprivate mutating func read(_ data: Bytes, isText: Bool) throws(SocketIO.Failure) -> SocketIO.Packet? {
        try isText ? read(text: data) : read(binary: data)
    }
}
