import SquallCodecs
import SquallCore
import SquallWeb

/// The client or server library, and the application above it. This file keeps the connection, and its extensions
/// keep what runs over it.
struct Library: Machine, ValueMachine {
    typealias State = DataBridges.State

    enum Timer: UInt8, TimerName {
        /// The end of an attempt, of a session's `min_uptime`, or of the wait for the next attempt.
        case connection
        case deadlines, responses
    }

    let options: LibraryOptions
    private(set) var state: State = .disconnected
    /// The id that the router gave, while its socket lasts.
    private(set) var session: Bytes?
    /// Attempts to reconnect since the last session that lasted.
    private(set) var attempts: Int = 0
    var roundTrip: Interval?
    /// In the order of their handles.
    var subscriptions: [Subscription] = []
    /// Those that it had when it last gave up.
    var abandoned: [Subscription] = []
    var caller: Caller = Caller()
    var callee: Callee
    var bindings: Callbacks<BindingScope> = Callbacks()

    private var login: HTTPClient<Void>?
    private var socket: EngineSocket?
    private var closing: ClosingSockets = ClosingSockets()
    private var dialled: Instant = .start
    private var hasBeenConnected: Bool = false
    /// Whether its session has lasted, and so counts in the metrics.
    private var isCounted: Bool = false
    /// Attempts that failed, each of which moves on to the next router.
    private var failures: Int = 0
    private var firstWait: Interval?
    private var lastHandle: Int?

    init(_ options: LibraryOptions) {
        self.options = options
        callee = Callee(functions: options.functions)
    }

    var stream: StreamID? { socket?.stream }

    /// An application asks for its channels once it is connected, so until then its requests wait.
    var takesRequests: Bool { session != nil || state != .disconnected && !hasBeenConnected }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .received(socket?.stream, let bytes):
            socket?.append(bytes)
            while let arrival = socket?.next(&context) { handle(arrival, &context) }
        case .opened(socket?.stream):
            roundTrip = context.now - dialled
        case .expired(socket?.stream):
            if socket?.beat(&context) == false { lose(because: "the router's heartbeat stopped", &context) }
        case .closed(socket?.stream, let reason):
            lose(because: "the socket ended: \(reason.rawValue)", &context)
        case .reachability(false):
            if socket != nil || login != nil { lose(because: "the network went away", &context) }
        case .started:
            if options.isBackend { perform(.connect, &context) }
        case .received, .expired, .closed:
            closing.handle(input, &context)
            if let (_, result) = login?.handle(input, &context).first { loginEnded(result, &context) }
        case .accepted, .opened, .writable, .reachability:
            break
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        switch timer {
        case .deadlines: expireCalls(&context)
        case .responses: sendDueParts(&context)
        case .connection where session != nil: settle(&context)
        case .connection where socket != nil || login != nil:
            lose(because: "no session came within \(options.schedule.timeout)", &context)
        case .connection:
            attempts += 1
            move(to: .reconnecting, &context)
            logIn(&context)
        }
    }

    func send(_ envelope: Envelope, _ context: inout Context) {
        send(frames(of: envelope, &context), as: envelope.summary, &context)
    }

    func frames(of envelope: Envelope, _ context: inout Context) -> Bytes {
        socket?.frames(of: envelope, &context) ?? Bytes()
    }

    @inline(__always) func send(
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

    func router(_ context: borrowing Context) -> Endpoint {
        Endpoint(options.routers[(context.nodeIndex + failures) % options.routers.count], port: options.port)
    }

    // MARK: Opening

    mutating func connect(_ context: inout Context) throws(LibraryError) {
        guard state == .disconnected else { return }
        if let (code, reason) = objectionToOptions { throw LibraryError(code, in: .connect, reason) }
        forgetAbandoned(&context)
        move(to: .connecting, &context)
        for server in options.servers { perform(.hold(.registration, server), &context) }
        logIn(&context)
    }

    private var objectionToOptions: (LibraryError.Code, String)? {
        if options.authURL.first != UInt8(ascii: "/") { return (.invalidURL, "auth_url must be a path, such as /auth") }
        if options.key.isEmpty { return (.invalidKey, "the key is empty") }
        guard options.offersFunctions, !options.hasClientFunctions else { return nil }
        return (.noClientFunctions, "cf_enable needs functions; add cf")
    }

    private mutating func logIn(_ context: inout Context) {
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
        login = http
    }

    private mutating func loginEnded(_ result: HTTPResult, _ context: inout Context) {
        login?.close(&context)
        guard case .success(let response) = result else {
            return lose(because: "the login got no answer: \(result.code)", &context)
        }
        context.didReceive(MessageSummary(MessageType.loginReply))
        guard response.status == 200 else {
            return lose(
                LibraryError(
                    objector: .library, operation: .connect, code: "HTTP_\(response.status)", message: response.body),
                &context)
        }
        guard let reply = Login.Reply(parsing: response.body) else {
            return lose(LibraryError(.invalidURL, in: .connect, "the answer to the login is not a router's"), &context)
        }
        // Whatever the reply says, the socket goes to the same node: no other address is known here.
        let target = Login.socketTarget(for: reply, revision: options.revision, hasFunctions: options.offersFunctions)
        socket = EngineSocket(
            WebSocket(dialling: router(context), host: reply.host, target: target, &context), options.revision,
            as: .client)
        (login, dialled) = (nil, context.now)
        if !options.isBackend { context.rely(on: router(context).node, through: stream) }
    }

    mutating func greeted(by greeting: Envelope, _ context: inout Context) {
        guard session == nil else { return }
        session = greeting.payload
        context.setTimer(Timer.connection, after: options.schedule.uptime)
        greeting.tellSession(&context)
        answer(ping: greeting, &context)
        replay(&context)
        noteService(&context)
    }

    /// Only a session that lasts starts the schedule again.
    private mutating func settle(_ context: inout Context) {
        (attempts, isCounted) = (0, true)
        // A backend is no client, so it counts as connected only where it is named.
        context.note(options.isBackend ? .sessionsChanged(by: 1) : .connected)
        if !hasBeenConnected || !options.has(.neverReconnected) {
            move(to: hasBeenConnected ? .reconnected : .connected, &context)
        }
        hasBeenConnected = true
    }

    /// One that it has had is missed until it is back. A new one is waited for until the router has answered.
    func noteService(hasProgressed: Bool = false, _ context: inout Context) {
        guard session != nil, !options.isBackend else { return }
        let isReady = subscriptions.reversed().allSatisfy {
            $0.progress == .online || $0.progress == .leaving || $0.isImplicit
        }
        context.note(isReady ? .inService : .awaitingSubscription(hasProgressed: hasProgressed))
    }

    // MARK: Staying open

    private mutating func handle(_ arrival: EngineSocket.Arrival, _ context: inout Context) {
        switch arrival {
        case .packet(.event(let event)):
            if let envelope = try? Envelope(event) { handle(envelope, &context) }
        case .packet(.open(let settings)):
            if let heartbeatTimers = HeartbeatTimers(opening: settings) { socket?.start(heartbeatTimers, &context) }
            if options.revision == .four { socket?.send(.connect(Bytes()), &context) }
        case .packet(.disconnect):
            leave(
                for: LibraryError(.disconnectRequest, in: .connect, by: .network, "the router ended the session"),
                as: .connectError, &context)
        case .closed, .packet(.close), .packet(.connectError): lose(because: "the router closed the socket", &context)
        case .brokenPacket: lose(because: "the router sent a malformed packet", &context)
        case .packet, .ping: break
        }
    }

    // MARK: Closing

    mutating func disconnect(_ context: inout Context) {
        defer { forgetAbandoned(&context) }
        if !options.isBackend { context.note(.disconnected(deliberately: true)) }
        guard state != .disconnected else { return }
        if session != nil, let socket = socket.take() { closing.close(socket.socket, code: 1000, &context) }
        endSession(&context)
        stop(&context)
    }

    /// The router wants the socket closed.
    mutating func leave(for error: LibraryError, as state: State? = nil, _ context: inout Context) {
        if let socket = socket.take(), !options.has(.keepOldSocket) {
            closing.close(socket.socket, code: 1000, &context)
        }
        lose(error, as: state, &context)
    }

    private mutating func lose(because reason: String, _ context: inout Context) {
        lose(LibraryError(.disconnected, in: .connect, reason), &context)
    }

    /// The session or the attempt at one is over.
    private mutating func lose(_ error: LibraryError, as next: State? = nil, _ context: inout Context) {
        let (hadSession, wasLoggingIn) = (session != nil, login != nil)
        if !options.isBackend { context.note(hadSession ? .disconnected(deliberately: false) : .attemptFailed) }
        endSession(&context)
        if !hadSession { failures += 1 }
        guard hadSession || wasLoggingIn || attempts == 0 || !options.has(.stopAfterRefusal) else { return }
        let isFirstLogin = wasLoggingIn && state == .connecting
        move(
            to: next ?? (hadSession ? .connectionBreak : attempts == 0 ? .connectError : .reconnectError),
            because: error, &context)

        guard options.schedule.isOn, !isFirstLogin || options.retriesLogin else { return stop(&context) }
        guard attempts < options.schedule.retries else {
            move(
                to: .reconnectFailed,
                because: LibraryError(.retriesExceeded, in: .connect, "gave up after \(attempts.of("attempt"))"),
                &context)
            return stop(&context)
        }
        let first = firstWait ?? options.schedule.drawFirstWait(using: &context.random)
        firstWait = first
        let wait = options.schedule.wait(beforeAttempt: attempts + 1, first: first)
        context.setTimer(Timer.connection, after: options.has(.retryAtOnce) ? .milliseconds(1) : wait)
    }

    /// The router forgets all that a session held, so nothing that waits for it can be answered.
    private mutating func endSession(_ context: inout Context) {
        if let socket = socket.take() { context.abort(socket.stream) }
        login?.cancel(&context)
        context.cancelTimer(Timer.connection)
        if isCounted, options.isBackend { context.note(.sessionsChanged(by: -1)) }
        (login, session, isCounted) = (nil, nil, false)
        callee.sessions += 1
        takeSubscriptionsOffline(&context)
        failCalls(&context)
    }

    private mutating func stop(_ context: inout Context) {
        removeSubscriptions(&context)
        (attempts, hasBeenConnected) = (0, false)
        move(to: .disconnected, &context)
    }

    mutating func move(to next: State, because error: LibraryError? = nil, _ context: inout Context) {
        let previous = state
        state = next
        let labels = (context.symbol(text: next.rawValue), context.symbol(text: previous.rawValue))
        let attempt = next == .reconnecting ? context.symbol(text: String(attempts)) : .none
        context.emit(Event(.state, labels.0, labels.1, context.symbol(text: error?.code ?? ""), attempt))
        if let error { context.emit(error.event(&context)) }
        callBindings(
            of: .connection, event: "state_change",
            payload: ["previous": JSON(previous.rawValue), "current": JSON(next.rawValue)], &context)
        callBindings(of: .connection, event: Bytes(next.rawValue), payload: error?.json ?? .null, &context)
    }
}
