import SquallCodecs
import SquallCore
import SquallWeb

/// The client SDK. This file keeps the connection, and its extensions keep what runs over it.
struct Client: Machine, ValueMachine {
    typealias State = Eventflit.Client.State

    enum Timer: UInt8, TimerName {
        case reconnect, pushRetry, pushPoll
    }

    enum SignIn {
        case unwanted, wanted, requested
    }

    private var connection: Connection = .disconnected
    /// Whether the application last said `disconnect`, and so expects no messages.
    private(set) var hasLeft: Bool = false
    /// How many of the subscriptions are not settled.
    var unsettled: Int32 = 0
    var subscriptions: ChannelList<Subscription> = ChannelList()
    /// These two change with every message, and so lie outside the enum, where that would copy them.
    private var heartbeat: Heartbeat?
    private(set) var socket: WebSocket?
    let options: ClientOptions
    /// Retries scheduled since the last greeting.
    private var retries: Int32 = 0
    /// Attempts that failed, each of which moves on to the next server.
    private var failures: Int32 = 0
    var bindings: Callbacks<Bytes?> = Callbacks()
    /// Client events that have had to wait for a subscription.
    var queuedEvents: UInt32 = 0
    var signIn: SignIn = .unwanted
    var authEndpoint: AuthEndpoint?
    private var push: PushClient?

    init(_ settings: Settings) { options = ClientOptions(settings) }

    var state: State { connection.state }
    var session: Session? { if case .connected(let session) = connection { session } else { nil } }

    mutating func perform(_ command: Command, _ context: inout Context) {
        switch command {
        case .connect: connect(&context)
        case .disconnect: disconnect(&context)
        case .subscribe(let channel, let grant): subscribe(to: channel, grant: grant, &context)
        case .unsubscribe(let channel): unsubscribe(from: channel, &context)
        case .publish(let channel, let name, let data): publish(data, as: name, on: channel, &context)
        case .authorize(let channel, let id, let grant): authorizerAnswered(channel, socketID: id, grant, &context)
        case .lookUp(let channel, let question): lookUp(question, in: channel, &context)
        case .bind(let binding): bindings.bind(binding)
        case .unbind(let id): bindings.unbind(id: id)
        case .unbindAll(let channel): bindings.unbind(in: .some(channel))
        case .signIn:
            if signIn == .unwanted { signIn = .wanted }
            requestSignIn(&context)
        case .push(let command):
            guard let gateway = options.gateway else { return Gateway.reportMissing(&context) }
            push = push ?? PushClient(gateway: gateway, key: options.credentials.key, timeout: options.authTimeout)
            push?.perform(command, &context)
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        switch timer {
        case .reconnect: dial(&context)
        case .pushRetry: push?.retry(&context)
        case .pushPoll: push?.listen(&context)
        }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        guard case .received(let stream, let bytes) = input, !options.logs,
            let start = socket?.startOfLoneText(in: bytes.span, on: stream),
            let message = Envelope(parsing: bytes, from: start)
        else { return handleOther(input, &context) }
        heartbeat?.heard(at: context.now)
        receive(message, &context)
    }

    @inline(never) private mutating func handleOther(_ input: Input, _ context: inout Context) {
        switch input {
        case .received(socket?.stream, let bytes):
            socket?.append(bytes)
            heartbeat?.heard(at: context.now)
            while let arrival = socket?.next(&context) { handle(arrival, &context) }
        case .expired(socket?.stream):
            socketTimerFired(&context)
        case .closed(socket?.stream, _):
            connectionLost(closeCode: nil, &context)
        case .reachability(let isReachable):
            reachabilityChanged(isReachable, &context)
        case .received, .expired, .closed:
            for (channel, result) in authEndpoint?.http.handle(input, &context) ?? [] {
                authEndpointAnswered(channel, result, &context)
            }
            push?.handle(input, &context)
        case .started, .accepted, .opened, .writable:
            break
        }
    }

    func send(_ message: Outgoing, _ context: inout Context) {
        log("sending \(message.text)", &context)
        socket?.send(message, &context)
    }

    func has(_ defect: ClientDefect) -> Bool { options.defects.contains(defect) }

    private func log(_ line: @autoclosure () -> Bytes, _ context: inout Context) {
        if options.logs { context.emit(Event(ClientEvent.debugLog.kind, data: line())) }
    }

    // MARK: Opening

    private mutating func connect(_ context: inout Context) {
        guard state != .connected, state != .connecting else { return }
        hasLeft = false
        for subscription in subscriptions.all { context.note(.subscribed(channel: subscription.symbol)) }
        if state != .reconnecting { retries = 0 }
        dial(&context)
    }

    private mutating func dial(_ context: inout Context) {
        if let closing = socket { context.close(closing.stream) }
        context.cancelTimer(Timer.reconnect)
        connection.move(to: .connecting(refusal: nil), &context)
        context.note(.connectAttempted)
        let server = Endpoint(server(context), port: options.port)
        let socket = WebSocket(dialling: server, host: options.host, target: options.target, &context)
        context.setTimer(on: socket.stream, after: options.connectTimeout)
        context.rely(on: server.node, through: socket.stream)
        self.socket = socket
    }

    private func server(_ context: borrowing Context) -> NodeID {
        options.servers[(context.nodeIndex + Int(failures)) % options.servers.count]
    }

    private mutating func greeted(by message: Envelope, _ context: inout Context) {
        let greeting = Greeting(parsing: message.data)
        guard let stream = socket?.stream, let socketID = greeting.socketID, let dialect = message.dialect
        else { return }
        let silence = options.activityTimeout ?? greeting.silence
        let heartbeat = Heartbeat(
            silence: silence ?? ClientOptions.fallbackActivityTimeout, patience: options.pongTimeout,
            at: context.now)
        let session = Session(id: SocketID(socketID), dialect: dialect, server: server(context))
        self.heartbeat = heartbeat
        retries = 0
        context.setTimer(on: stream, after: heartbeat.silence)
        context.note(.connected)
        context.note(.excludable(Fingerprint(socketID.span)))
        connection.move(to: .connected(session), &context)
        context.emit(Event(ClientEvent.established.kind, data: socketID))
        requestSignIn(&context)
        resubscribe(&context)
    }

    // MARK: Staying open

    private mutating func receive(_ message: Envelope, _ context: inout Context) {
        context.didReceive(message.summary)
        if message.type == .event { deliver(message, &context) } else { handle(message, &context) }
    }

    @inline(never) private mutating func handle(_ arrival: WebSocket.Arrival, _ context: inout Context) {
        switch arrival {
        case .closed(let code):
            connectionLost(closeCode: code, &context)
        case .ping(let payload):
            socket?.answer(ping: payload, &context)
        case .pong:
            context.didReceive(MessageSummary(MessageType.pong))
        case .text(let text):
            log("received \(text)", &context)
            if let message = Envelope(parsing: text) { receive(message, &context) }
        case .binary:
            break
        }
    }

    @inline(never) private mutating func handle(_ message: Envelope, _ context: inout Context) {
        switch (message.type, state) {
        case (.connectionEstablished, .connecting):
            greeted(by: message, &context)
        case (.error, _):
            let code = message.json["code"]?.integer
            // One server refuses a subscription with 4009, and leaves the socket open.
            if code == nil || code == ErrorCode.unauthorized.rawValue { doubtRequests(&context) }
            if state == .connecting, ErrorCode.Advice(code) != nil { connection = .connecting(refusal: code) }
            context.emit(message.error(&context))
            if !bindings.isEmpty { callBindings(for: message, &context) }
        case (.ping, .connected):
            guard let session, !has(.ignorePingEvents) else { break }
            send(Outgoing(.pong, in: session.dialect, quoted: false), &context)
        case (.signinSuccess, .connected):
            signedIn(by: message, &context)
        case (.watchlistEvents, .connected):
            watchlistChanged(by: message, &context)
        case (_, .connected):
            handleOnChannel(message, &context)
        default:
            break
        }
    }

    /// The socket's timer bounds the handshakes, and in between drives the heartbeat.
    private mutating func socketTimerFired(_ context: inout Context) {
        guard let socket, state != .connected || !has(.noHeartbeat) else { return }
        switch heartbeat?.check(at: context.now) ?? .giveUp {
        case .wait(let delay):
            context.setTimer(on: socket.stream, after: delay)
        case .probe(let delay):
            socket.ping(&context)
            context.setTimer(on: socket.stream, after: delay)
        case .giveUp:
            abandonSocket(&context)
        }
    }

    private mutating func reachabilityChanged(_ isReachable: Bool, _ context: inout Context) {
        if socket != nil { abandonSocket(&context) }
        if isReachable && state == .reconnecting { dial(&context) }
    }

    // MARK: Closing

    private mutating func disconnect(_ context: inout Context) {
        hasLeft = true
        for subscription in subscriptions.all { context.note(.unsubscribed(channel: subscription.symbol)) }
        context.cancelTimer(Timer.reconnect)
        switch state {
        case .connected:
            socket?.close(code: 1000, &context)
            endSession(deliberately: true, &context)
            connection.move(to: .disconnecting, &context)
        case .connecting, .reconnecting, .disconnected:
            if let socket = socket.take() { context.abort(socket.stream) }
            context.note(.disconnected(deliberately: true))
            connection.move(to: .disconnected, &context)
        case .disconnecting:
            break
        }
    }

    private mutating func abandonSocket(_ context: inout Context) {
        if let socket { context.abort(socket.stream) }
        connectionLost(closeCode: nil, &context)
    }

    private mutating func connectionLost(closeCode: Int?, _ context: inout Context) {
        var closeCode = ErrorCode.Advice(closeCode) == nil ? nil : closeCode
        socket = nil
        if state == .connected { endSession(deliberately: false, &context) }
        if case .connecting(let refusal) = connection {
            closeCode = closeCode ?? refusal
            failures += 1
            context.note(.attemptFailed)
        }
        guard state != .disconnecting,
            let delay = options.backoff.delay(
                beforeRetry: Int(retries), closeCode: has(.ignoreCloseCodes) ? nil : closeCode, &context.random)
        else { return connection.move(to: .disconnected, &context) }
        retries += 1
        log("waiting \(delay.description) before retry \(Int(retries))", &context)
        context.setTimer(Timer.reconnect, after: delay)
        connection.move(to: .reconnecting, &context)
    }

    /// The socket id is gone, and with it every subscription and pending signature.
    private mutating func endSession(deliberately: Bool, _ context: inout Context) {
        if !has(.staleAuth) {
            authEndpoint?.http.cancel(&context)
            authEndpoint = nil
        }
        if signIn == .requested { signIn = .wanted }
        leaveAll(&context)
        heartbeat = nil
        context.note(.disconnected(deliberately: deliberately))
    }
}
