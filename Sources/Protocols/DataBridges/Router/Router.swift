import SquallCodecs
import SquallCore
import SquallWeb

/// The router. This file keeps the sessions; the extensions keep logins, channels and calls.
struct Router: Machine {
    enum Command {
        case reconnectSessions, disconnectSessions
        case editKey(Bytes, publish: Bool?, rpc: Bool?)
    }

    enum Timer: UInt8, TimerName {
        case rateRestored
    }

    static let role: Role = Role(
        "router", "What every library dials: logins and sockets on one port", stance: .listens,
        options: RouterOptions.fields,
        actions: [
            Action("reconnect_sessions", "Ask every library to reconnect, as before a deployment") { _ in
                .reconnectSessions
            },
            Action("disconnect_sessions", "End every session") { _ in .disconnectSessions },
            Action(
                "edit_key", "Change what a key may do. The change survives a crash",
                arguments: [CommonOptions.key.field, Keyring.publish.field, Keyring.rpc.field]
            ) {
                .editKey($0[CommonOptions.key], publish: $0[Keyring.publish], rpc: $0[Keyring.rpc])
            },
        ], events: EventType.messages(MessageType.self), defects: RouterDefect.descriptions
    ) { Router($0) }

    /// The longest handle, which is all of a request that is kept beside its name.
    private static var handleLimit: Int { 64 }
    /// How long a socket has to ask for its session, which is looked at with each heartbeat.
    private static var connectTimeout: Interval { .seconds(45) }

    let options: RouterOptions
    var durable: Keyring
    var passes: SessionKeys = SessionKeys()
    var rooms: NameMap<ChannelMembers> = NameMap()
    var pools: NameMap<Pool> = NameMap()
    var lastReplyID: Int = 0
    private(set) var sockets: WebSocketServer<Session>
    private(set) var sessionsByID: NameMap<Session> = NameMap()

    private var clients: Int = 0
    private var greetings: UInt32 = 0
    private var rate: RateWindow = RateWindow()
    private var throttled: [StreamID] = []

    init(_ settings: Settings) {
        options = RouterOptions(settings)
        durable = options.keyring
        sockets = WebSocketServer(
            http: HTTPServer(bodyLimit: .kibibytes(64), cors: options.cors), buffers: options.buffers,
            messageLimit: options.messageLimit)
    }

    mutating func perform(_ command: Command, _ context: inout Context) {
        if case .editKey(let key, let publish, let rpc) = command {
            return durable.edit(key, publish: publish, rpc: rpc)
                ? () : context.emitError(code: "unknown_key", "there is no key '\(key)'")
        }
        for session in sockets.sessions where session.isGreeted {
            if case .reconnectSessions = command {
                send(OutgoingEnvelope(.reconnect), to: session, &context)
            } else {
                expel(session, &context)
            }
        }
        closeClogged(&context)
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        for session in throttled.compactMap({ sockets.session(on: $0) }) {
            session.isThrottled = false
            send(OutgoingEnvelope(.rateRestored, payload: "the application may send again"), to: session, &context)
        }
        throttled = []
        closeClogged(&context)
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch (input, input.stream.flatMap { sockets.session(on: $0) }) {
        case (.received(_, let bytes), let session?):
            session.socket.append(bytes)
            read(session, &context)
        case (.expired, let session?):
            let isLate = !session.isGreeted && context.now - session.opened >= Self.connectTimeout
            if isLate || !session.socket.beat(&context) { close(session, code: 1001, &context) }
        case (.closed, let session?):
            end(session, &context)
        case (.started, _):
            HTTPServer.listen(acceptQueue: options.acceptQueue, extraPort: options.extraPort, &context)
        default:
            sockets.handle(input, &context)
            while let stream = input.stream, let request = sockets.http.nextRequest(on: stream, &context) {
                take(request, on: stream, &context)
            }
        }
        closeClogged(&context)
    }

    // MARK: Opening

    private mutating func take(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) {
        guard WebSocketHandshake.isRequested(by: request) else {
            let response = logIn(request, on: stream, &context)
            return sockets.http.respond(to: request, with: response, on: stream, &context)
        }
        guard request.path == "/socket.io/", let revision = request.revision else {
            return sockets.http.respond(
                to: request, with: HTTPResponse(400, text: "Sockets are at /socket.io/, with EIO=3 or EIO=4"),
                on: stream, &context)
        }
        guard
            let pass = passes.redeem(
                request.sessionKey ?? Bytes(), keeping: options.has(.reuseSessionKey), at: context.now)
        else {
            return sockets.http.respond(
                to: request, with: HTTPResponse(401, text: "The session key is unknown, used or too old"), on: stream,
                &context)
        }
        guard let socket = sockets.upgrade(request, on: stream, &context) else { return }
        let library = request.queryValue("libtype") ?? Bytes()
        let session = Session(
            EngineSocket(socket, revision, as: .server, answersPings: !options.has(.ignorePings)), pass: pass,
            library: Bytes(copying: library.span.extracting(first: 32)),
            offersFunctions: request.offersFunctions, opened: context.now)
        sockets.add(session, on: stream)
        let id = Bytes(context.random.bytes(8)).hex
        session.socket.send(
            options.heartbeatTimers.opening(id: id, in: revision, maxPayload: options.messageLimit), &context)
        session.socket.start(options.heartbeatTimers, &context)
        if revision == .three { greet(session, &context) }
        read(session, &context)
    }

    private mutating func greet(_ session: Session, _ context: inout Context) {
        guard !session.isGreeted, !options.has(.noGreeting) else { return }
        greetings &+= 1
        var number = context.random.bytes(4)
        number.append(bigEndian: greetings)
        let id = options.has(.reuseSessionID) ? "1" : Bytes(number).hex
        session.socket.send(.connect(session.socket.revision == .three ? Bytes() : #"{"sid":"\#(id)"}"#), &context)
        guard session.pass.isBackend || clients < options.maxConnections else {
            send(
                OutgoingEnvelope(.connectionLimit, payload: "the router serves \(options.maxConnections.of("client"))"),
                to: session, &context)
            return close(session, code: 1013, &context)
        }
        session.greet(
            as: Identity(
                session: id, library: session.library,
                address: Bytes(context.address(of: context.callerAddress(on: session.stream)))))
        sessionsByID[id] = session
        count(session, by: 1, &context)
        send(OutgoingEnvelope(.greeting, payload: id, time: context.unixTime.wholeMilliseconds), to: session, &context)
    }

    private mutating func count(_ session: Session, by change: Int, _ context: inout Context) {
        guard !session.pass.isBackend else { return }
        clients += change
        context.note(.sessionsChanged(by: change))
    }

    // MARK: Reading

    private mutating func read(_ session: Session, _ context: inout Context) {
        while session.isOpen, let arrival = session.socket.next(&context) {
            switch consume arrival {
            case .envelope(let envelope):
                context.didReceive(envelope.summary)
                if session.isGreeted, envelope.handle.count <= Self.handleLimit {
                    handle(envelope, from: session, &context)
                }
            case .connected: greet(session, &context)
            case .disconnected, .dismissed: close(session, code: 1000, &context)
            case .ping: sockets.buffers.checkBacklog(on: session.stream, &context)
            case .closed: end(session, &context)
            case .brokenPacket: close(session, code: 1002, &context)
            case .opened, .refused: break
            }
            closeClogged(&context)
        }
    }

    private mutating func handle(_ message: Envelope, from session: Session, _ context: inout Context) {
        let isAllowed = !message.type.needsSecret || session.pass.isBackend || options.has(.trustClients)
        switch message.type {
        case _ where message.type.isRequest:
            guard isAllowed else {
                return answer(message, .accessDenied, "this takes the secret", to: session, &context)
            }
            take(request: message, from: session, &context)
        case .publish, .serverPublish, .sendmsg:
            let isAccepted = isAllowed && isWithinRates(session, &context)
            _ = context.noteTaken(message.payload, in: message.target, from: session.stream, accepted: isAccepted)
            if isAccepted { publish(message, from: session, &context) }
        case .rpcCall, .cfCall, .query:
            guard isAllowed else { return fail(message, of: session, .notAllowed, &context) }
            if isWithinRates(session, &context) { route(message, from: session, &context) }
        case .rpcResponse, .cfResponse: relay(message, from: session, &context)
        case .rpcTimeout, .cfTimeout: forgetCall(message.subject.key, of: session)
        case .rpcQueue, .cfQueue: failCalls(of: session, kind: CallKind(of: message.type), &context)
        case .system where message.systemSubject == .rttping:
            guard var pong = message.pong else { break }
            if options.has(.restampPong) { pong.time = context.unixTime.wholeMilliseconds + 1 }
            send(pong, to: session, &context)
        default: break
        }
    }

    /// What is over a limit is dropped. Its sender is told once in each second.
    private mutating func isWithinRates(_ session: Session, _ context: inout Context) -> Bool {
        let excess = session.rate.add(at: context.now) - options.socketRate
        if excess == 1 {
            send(
                OutgoingEnvelope(.socketRateExceeded, payload: "a socket may send \(options.socketRate) a second"),
                to: session,
                &context)
        }
        guard excess <= 0 else { return false }
        guard rate.add(at: context.now) > options.rate else { return true }
        guard !session.isThrottled else { return false }
        session.isThrottled = true
        throttled.append(session.stream)
        context.setTimer(Timer.rateRestored, at: Instant(.seconds(context.now.sinceStart.wholeSeconds + 1)))
        send(
            OutgoingEnvelope(.rateExceeded, payload: "the application may send \(options.rate) a second"), to: session,
            &context
        )
        return false
    }

    // MARK: Sending

    mutating func send(_ envelope: OutgoingEnvelope, to session: Session, _ context: inout Context) {
        guard session.isOpen else { return }
        guard !envelope.hasPayload || !envelope.payload.isEmpty || !options.has(.nullPayloads) else {
            var bare = envelope
            bare.hasPayload = false
            return send(bare, to: session, &context)
        }
        let frames = session.socket.frames(of: envelope, handle: options.has(.numericHandles) ? .bare : .own, &context)
        guard sockets.buffers.admit(frames.count, on: session.stream, mayDrop: envelope.type == .publish, &context)
        else {
            return
        }
        context.willSend(envelope.summary, on: session.stream)
        context.send(frames, on: session.stream)
        if envelope.type == .publish, envelope.payload.mayRepeat {
            context.noteHop(.forwarded(channel: context.symbol(envelope.target)), on: session.stream)
        }
    }

    // MARK: Closing

    /// Tells the library that its session is over.
    mutating func expel(_ session: Session, _ context: inout Context) {
        if session.isOpen { session.socket.send(.disconnect, &context) }
        close(session, code: 1000, &context)
    }

    private mutating func closeClogged(_ context: inout Context) {
        while let session = sockets.nextClogged() { close(session, code: 1013, &context) }
    }

    private mutating func close(_ session: Session, code: Int, _ context: inout Context) {
        guard session.isOpen else { return }
        sockets.close(session.socket.socket, code: code, &context)
        end(session, &context)
    }

    private mutating func end(_ session: Session, _ context: inout Context) {
        session.isOpen = false
        sockets.removeSession(on: session.stream)
        guard session.isGreeted else { return }
        sessionsByID[session.id] = nil
        count(session, by: -1, &context)
        for name in session.channels.names {
            remove(session, from: name, isAnnounced: !options.has(.ghostMembers), &context)
        }
        for name in session.servers.names { unregister(session, from: name) }
        for (_, call) in session.waiting.entries { sockets.session(on: call.callee)?.drop(call.id) }
        if !options.has(.forgetOrphans) { failCalls(of: session, kind: nil, &context) }
    }
}
