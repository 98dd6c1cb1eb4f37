import SquallCodecs
import SquallCore
import SquallWeb

/// A library's connection: it logs in, keeps a socket to a router open, and tries again by its schedule.
struct RouterConnection {
    typealias State = DataBridges.State
    private typealias Timer = Library.Timer

    /// The session, or the attempt at one, cannot go on.
    struct Loss: Error {
        let error: LibraryError
        /// The state to move to, if it is not the usual one.
        var state: State?
    }

    /// How far a connection had come when it was dropped.
    enum Stage {
        case login, socket, session
    }

    /// What is under way. The socket stays outside it, so that no message copies that.
    private enum Phase {
        case idle
        case loggingIn(HTTPClient<Void>)
        case opening(dialled: Instant)
        /// A session counts in the metrics once it has lasted.
        case open(session: Bytes, hasLasted: Bool)
    }

    private let options: LibraryOptions
    private var phase: Phase = .idle
    /// As the application was last told, which lags behind the phase.
    private(set) var state: State = .disconnected
    /// Attempts to reconnect since the last session that lasted.
    private(set) var attempts: Int = 0
    private(set) var roundTrip: Interval?
    /// The application's callbacks, for the connection and for all that runs over it.
    var bindings: CallbackTable = CallbackTable()

    private var socket: EngineSocket?
    private var closing: ClosingSockets = ClosingSockets()
    private var hasBeenConnected: Bool = false
    /// Attempts that failed, each of which moves on to the next router.
    private var failures: Int = 0
    private var firstWait: Interval?
    private var lastHandle: Int?

    init(_ options: LibraryOptions) { self.options = options }

    var stream: StreamID? { socket?.stream }

    /// The id that the router gave, while its socket lasts.
    var session: Bytes? { if case .open(let session, _) = phase { session } else { nil } }

    private var isIdle: Bool { if case .idle = phase { true } else { false } }

    /// An application asks for its channels once it is connected, so until then its requests wait.
    var takesRequests: Bool { session != nil || state != .disconnected && !hasBeenConnected }

    /// What it receives is then read with ``nextEnvelope(_:)``.
    mutating func handle(_ input: Input, _ context: inout Context) throws(Loss) {
        switch input {
        case .received(socket?.stream, let bytes):
            socket?.append(bytes)
        case .opened(socket?.stream):
            if case .opening(let dialled) = phase { roundTrip = context.now - dialled }
        case .expired(socket?.stream):
            if socket?.beat(&context) == false { throw Loss(because: "the router's heartbeat stopped") }
        case .closed(socket?.stream, let reason):
            throw Loss(because: "the socket ended: \(reason.rawValue)")
        case .reachability(false):
            if !isIdle { throw Loss(because: "the network went away") }
        case .received, .expired, .closed:
            closing.handle(input, &context)
            guard case .loggingIn(var login) = phase else { break }
            let answer = login.handle(input, &context).first
            if answer != nil { login.close(&context) }
            phase = .loggingIn(login)
            if let (_, result) = answer { try loginEnded(result, &context) }
        case .started, .accepted, .opened, .writable, .reachability:
            break
        }
    }

    mutating func timerFired(_ context: inout Context) throws(Loss) {
        switch phase {
        case .open(let session, _):
            phase = .open(session: session, hasLasted: true)
            settle(&context)
        case .loggingIn, .opening:
            throw Loss(because: "no session came within \(options.schedule.timeout)")
        case .idle:
            attempts += 1
            move(to: .reconnecting, &context)
            logIn(&context)
        }
    }

    func send(_ envelope: OutgoingEnvelope, handle: OutgoingEnvelope.HandleSpelling = .own, _ context: inout Context) {
        send(frames(of: envelope, handle: handle, &context), as: envelope.summary, &context)
    }

    func frames(of envelope: OutgoingEnvelope, handle: OutgoingEnvelope.HandleSpelling = .own, _ context: inout Context)
        -> Bytes
    {
        socket?.frames(of: envelope, handle: handle, &context) ?? Bytes()
    }

    func send(
        _ frames: Bytes, as summary: @autoclosure () -> MessageSummary, _ context: inout Context
    ) {
        guard let stream = socket?.stream else { return }
        context.willSend(summary(), on: stream)
        context.send(frames, on: stream)
    }

    /// Handles count up from a random start, so that none is used twice.
    mutating func makeHandle(_ context: inout Context) -> Int {
        let handle = (lastHandle ?? context.random.integer(below: 900_000)) + 1
        lastHandle = handle
        return handle
    }

    func sysid(_ context: borrowing Context) -> Bytes { options.sysid ?? Bytes(context.nodeName) }

    func router(_ context: borrowing Context) -> Endpoint {
        Endpoint(options.routers[(context.nodeIndex + failures) % options.routers.count], port: options.port)
    }

    // MARK: Opening

    func checkOptions() throws(LibraryError) {
        if options.authURL.first != UInt8(ascii: "/") {
            throw LibraryError(.invalidURL, in: .connect, "auth_url must be a path, such as /auth")
        }
        if options.key.isEmpty { throw LibraryError(.invalidKey, in: .connect, "the key is empty") }
        if options.offersFunctions, !options.hasClientFunctions {
            throw LibraryError(.noClientFunctions, in: .connect, "cf_enable needs functions; add cf")
        }
    }

    mutating func logIn(_ context: inout Context) {
        if !options.isBackend {
            context.note(.connectAttempted)
            context.rely(on: router(context).node, through: nil)
        }
        context.setTimer(Timer.connection, after: options.schedule.timeout)
        var http = HTTPClient<Void>(server: router(context), timeout: .longest, keepAlive: .zero, isMetered: false)
        let credential =
            options.isBackend
            ? Login.credential(key: options.key, secret: options.secret, at: context.unixTime) : options.key
        let request = Login.request(to: options.authURL, credential: credential, after: http.pipeline.headers(context))
        http.send(request, for: (), summary: MessageSummary(MessageType.login), &context)
        phase = .loggingIn(http)
    }

    private mutating func loginEnded(_ result: HTTPResult, _ context: inout Context) throws(Loss) {
        guard case .success(let response) = result else {
            throw Loss(because: "the login got no answer: \(result.code)")
        }
        context.didReceive(MessageSummary(MessageType.loginReply))
        guard response.status == 200 else {
            throw Loss(
                error: LibraryError(
                    objector: .library, operation: .connect, code: "HTTP_\(response.status)", message: response.body))
        }
        guard let reply = Login.Reply(parsing: response.body) else {
            throw Loss(error: LibraryError(.invalidURL, in: .connect, "the answer to the login is not a router's"))
        }
        // Whatever the reply says, the socket goes to the same node: no other address is known here.
        let target = Login.socketTarget(for: reply, revision: options.revision, hasFunctions: options.offersFunctions)
        socket = EngineSocket(
            WebSocket(dialling: router(context), host: reply.host, target: target, &context), options.revision,
            as: .client)
        phase = .opening(dialled: context.now)
        if !options.isBackend { context.rely(on: router(context).node, through: stream) }
    }

    mutating func greeted(by greeting: Envelope, _ context: inout Context) {
        phase = .open(session: greeting.payload, hasLasted: false)
        context.setTimer(Timer.connection, after: options.schedule.uptime)
        greeting.tellSession(&context)
        answer(ping: greeting, &context)
    }

    /// Only a session that lasts starts the schedule again.
    private mutating func settle(_ context: inout Context) {
        attempts = 0
        // A backend is no client, so it counts as connected only where it is named.
        context.note(options.isBackend ? .sessionsChanged(by: 1) : .connected)
        if !hasBeenConnected || !options.has(.neverReconnected) {
            move(to: hasBeenConnected ? .reconnected : .connected, &context)
        }
        hasBeenConnected = true
    }

    // MARK: Staying open

    /// Deals with the packets that stand before it.
    mutating func nextEnvelope(_ context: inout Context) throws(Loss) -> Envelope? {
        while let arrival = socket?.next(&context) {
            switch consume arrival {
            case .envelope(let envelope): return envelope
            case .opened(let settings):
                if let timers = HeartbeatTimers(opening: settings) { socket?.start(timers, &context) }
                if options.revision == .four { socket?.send(.connect(Bytes()), &context) }
            case .disconnected:
                let error = LibraryError(.disconnectRequest, in: .connect, by: .network, "the router ended the session")
                throw leave(for: error, as: .connectError, &context)
            case .closed, .dismissed, .refused: throw Loss(because: "the router closed the socket")
            case .brokenPacket: throw Loss(because: "the router sent a malformed packet")
            case .connected, .ping: break
            }
        }
        return nil
    }

    func ping(_ context: inout Context) throws(LibraryError) {
        guard session != nil else { throw .disconnected(in: .rttping) }
        send(OutgoingEnvelope(.rttping, time: clock(context)), &context)
    }

    func answer(ping: Envelope, _ context: inout Context) {
        guard var pong = ping.pong else { return }
        pong.latency = clock(context) - max(ping.time, 0)
        send(pong, &context)
    }

    mutating func take(pong: Envelope, _ context: inout Context) {
        guard pong.time != 0 else { return }
        let milliseconds = max(clock(context) - pong.time, 0)
        roundTrip = Interval(seconds: Double(milliseconds) / 1000)
        context.emit(Event(LibraryEvent.rttpong.kind, data: "\(milliseconds)"))
        bindings.call(of: .connection, event: "rttpong", payload: JSON(milliseconds), &context)
    }

    private func clock(_ context: borrowing Context) -> Int {
        options.has(.clockInSeconds) ? context.unixTime.wholeSeconds : context.unixTime.wholeMilliseconds
    }

    // MARK: Closing

    /// The application wants the connection closed.
    mutating func close(_ context: inout Context) {
        if session != nil, let socket = socket.take() { closing.close(socket.socket, code: 1000, &context) }
        endSession(&context)
    }

    /// The router wants the socket closed.
    mutating func leave(for error: LibraryError, as state: State? = nil, _ context: inout Context) -> Loss {
        if let socket = socket.take(), !options.has(.keepOldSocket) {
            closing.close(socket.socket, code: 1000, &context)
        }
        return Loss(error: error, state: state)
    }

    /// Lets go of what is left of a session or an attempt that was lost.
    mutating func drop(_ context: inout Context) -> Stage {
        let stage: Stage =
            switch phase {
            case .open: .session
            case .loggingIn: .login
            case .opening, .idle: .socket
            }
        if !options.isBackend { context.note(stage == .session ? .disconnected(deliberately: false) : .attemptFailed) }
        endSession(&context)
        if stage != .session { failures += 1 }
        return stage
    }

    /// Tells the application of the loss, and plans the next attempt. Returns false if it gives up.
    mutating func recover(from loss: Loss, at stage: Stage, _ context: inout Context) -> Bool {
        guard stage != .socket || attempts == 0 || !options.has(.stopAfterRefusal) else { return true }
        let isFirstLogin = stage == .login && state == .connecting
        move(
            to: loss.state ?? (stage == .session ? .connectionBreak : attempts == 0 ? .connectError : .reconnectError),
            because: loss.error, &context)

        guard options.schedule.isOn, !isFirstLogin || options.retriesLogin else { return false }
        guard attempts < options.schedule.retries else {
            move(
                to: .reconnectFailed,
                because: LibraryError(.retriesExceeded, in: .connect, "gave up after \(attempts.of("attempt"))"),
                &context)
            return false
        }
        let first = firstWait ?? options.schedule.drawFirstWait(using: &context.random)
        firstWait = first
        let wait = options.schedule.wait(beforeAttempt: attempts + 1, first: first)
        context.setTimer(Timer.connection, after: options.has(.retryAtOnce) ? .milliseconds(1) : wait)
        return true
    }

    private mutating func endSession(_ context: inout Context) {
        if let socket = socket.take() { context.abort(socket.stream) }
        if case .loggingIn(var login) = phase { login.cancel(&context) }
        context.cancelTimer(Timer.connection)
        if case .open(_, hasLasted: true) = phase, options.isBackend { context.note(.sessionsChanged(by: -1)) }
        phase = .idle
    }

    mutating func stop(_ context: inout Context) {
        attempts = 0
        hasBeenConnected = false
        move(to: .disconnected, &context)
    }

    mutating func move(to next: State, because error: LibraryError? = nil, _ context: inout Context) {
        let previous = state
        // This defect reports a state that the library is not in, so no table holds for it.
        if options.has(.noticeDisconnects) { state = next } else { state.advance(to: next) }
        let labels = (context.symbol(text: next.rawValue), context.symbol(text: previous.rawValue))
        let attempt = next == .reconnecting ? context.symbol(text: String(attempts)) : .none
        context.emit(Event(.state, labels.0, labels.1, context.symbol(text: error?.code ?? ""), attempt))
        if let error { context.emit(error.event(&context)) }
        bindings.call(
            of: .connection, event: "state_change",
            payload: ["previous": JSON(previous.rawValue), "current": JSON(next.rawValue)], &context)
        bindings.call(of: .connection, event: Bytes(next.rawValue), payload: error?.json ?? .null, &context)
    }
}

extension RouterConnection.Loss {
    fileprivate init(because reason: String) { self.init(error: LibraryError(.disconnected, in: .connect, reason)) }
}
