import SquallCodecs
import SquallCore
import SquallWeb

/// The Channels server. This file keeps the sockets; the extensions keep channels, users, the HTTP API and the fleet.
struct Server: Machine {
    /// Closes every socket with this code, one after another over the period.
    struct Command {
        let code: Int
        let period: Interval
    }

    enum Timer: UInt8, TimerName {
        case chores, webhooks, backplane, heartbeat
    }

    private static let code: Key<Int> = Key(
        "code", .count(atLeast: 4000, atMost: 4299), default: ErrorCode.reconnect.rawValue, "The error and close code")
    private static let period: Key<Interval> = Key(
        "within", .delay, default: .zero, "Close the sockets that it has now one by one, evenly over this time")

    static let role: Role = Role(
        "server", "The Channels server: sockets and the HTTP API on one port", stance: .listens,
        options: ServerOptions.fields,
        actions: [
            Action(
                "close_sockets", "Close every socket, as before a deployment", arguments: [code.field, period.field]
            ) {
                Command(code: $0[code], period: $0[period])
            }
        ],
        events: EventType.messages(MessageType.self) + [BackplaneClient.connected, BackplaneClient.lost],
        defects: ServerDefect.descriptions
    ) { Server($0) }

    let options: ServerOptions
    var sockets: WebSocketServer<Session>
    var channels: [Bytes: Channel] = [:]
    var users: Users = Users()
    var cache: [Bytes: CachedEvent] = [:]
    /// Channels whose count is yet to be told, each with whether one of its own sockets has changed that.
    var uncounted: [Bytes: Bool] = [:]
    var chores: TimerHeap<Deadline> = TimerHeap()
    var webhooks: Webhooks
    /// Nil without a backplane.
    let fleet: Fleet?
    /// Nil until a publish first names a socket, unless ids repeat, when it depends on who has come and gone.
    private var streamsBySocketID: [Bytes: StreamID]?
    private var greetings: Int = 0
    /// The sockets that count towards the application's quota.
    private var quotaUsed: Int = 0

    init(_ settings: Settings) {
        options = ServerOptions(settings)
        sockets = WebSocketServer(
            http: HTTPServer(bodyLimit: options.requestLimit, idleTimeout: options.requestTimeout),
            buffers: options.buffers, messageLimit: options.messageLimit)
        webhooks = Webhooks(options)
        streamsBySocketID = options.has(.reuseSocketID) ? [:] : nil
        fleet = options.backplane.map { [options] in Fleet(backplane: $0, options) }
    }

    mutating func perform(_ command: Command, _ context: inout Context) {
        let streams = sockets.sessions.map(\.socket.stream)
        for (index, stream) in streams.enumerated() {
            if command.period == .zero {
                close(stream, code: command.code, &context)
            } else {
                let delay = Interval(seconds: command.period.seconds * Double(index) / Double(streams.count))
                schedule(.close(stream, code: command.code), at: context.now + delay, &context)
            }
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        switch timer {
        case .chores: doChores(&context)
        case .webhooks: webhooks.timerFired(&context)
        case .backplane, .heartbeat: fleet?.timerFired(timer, &context)
        }
        closeClogged(&context)
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if let fleet, let stream = input.stream, fleet.handle(input, &context) {
            takeNews(from: fleet, on: stream, &context)
            return closeClogged(&context)
        }
        sockets.handle(input, &context)
        webhooks.handle(input, &context)
        switch input {
        case .started:
            HTTPServer.listen(acceptQueue: options.acceptQueue, extraPort: options.extraPort, &context)
            fleet?.join(&context)
        case .received(let stream, let bytes):
            if let session = sockets.session(on: stream) {
                if !options.has(.ignorePongFrames) { session.heartbeat.heard(at: context.now) }
                session.socket.append(bytes)
            }
            read(stream, &context)
        case .expired(let stream):
            timerFired(on: stream, &context)
        case .closed(let stream, _):
            endSession(on: stream, &context)
        case .accepted, .opened, .writable, .reachability:
            break
        }
        closeClogged(&context)
    }

    /// A stream moves from HTTP to a session, and may do both on one segment.
    private mutating func read(_ stream: StreamID, _ context: inout Context) {
        while let request = sockets.http.nextRequest(on: stream, &context) {
            if !WebSocketHandshake.isRequested(by: request) {
                let response = answer(request, on: stream, &context)
                sockets.http.respond(to: request, with: response, on: stream, &context)
            } else if let socket = sockets.upgrade(request, on: stream, &context) {
                admit(socket, request, &context)
            }
            closeClogged(&context)
        }
        while let arrival = sockets.session(on: stream)?.socket.next(&context) {
            switch arrival {
            case .text(let text): handle(text, from: stream, &context)
            case .binary: sendError("Messages must be text", on: stream, &context)
            case .closed: endSession(on: stream, &context)
            case .ping where options.has(.ignorePingFrames): break
            case .ping(let payload):
                sockets.session(on: stream)?.socket.answer(ping: payload, &context)
                sockets.buffers.checkBacklog(on: stream, &context)
            case .pong: context.didReceive(MessageSummary(MessageType.pong))
            }
            closeClogged(&context)
        }
    }

    private mutating func handle(_ text: Bytes, from stream: StreamID, _ context: inout Context) {
        guard let message = Envelope(parsing: text) else {
            return sendError("A message must be a JSON object with an event", on: stream, &context)
        }
        context.didReceive(message.summary)
        if options.has(.ignorePongFrames) { sockets.session(on: stream)?.heartbeat.heard(at: context.now) }
        switch (message.type, message.dialect) {
        case (.subscribe, options.dialect): subscribe(stream, message.request, &context)
        case (.unsubscribe, options.dialect): unsubscribe(stream, message.request, &context)
        case (.signin, .pusher) where options.dialect == .pusher: signIn(stream, message.request, &context)
        case (.ping, _) where options.has(.ignorePingEvents): break
        case (.ping, options.dialect): send(Outgoing(.pong, in: options.dialect, quoted: true), to: stream, &context)
        case (.pong, options.dialect): break
        case (.event, _) where EventName.isClientEvent(message.event): relay(message, from: stream, &context)
        default: sendError("Unsupported event \(message.event.text.prefix(200))", on: stream, &context)
        }
    }

    // MARK: Sessions

    private mutating func admit(_ socket: WebSocket, _ request: HTTPRequest, _ context: inout Context) {
        let stream = socket.stream
        if let code = refusal(of: request, isSecure: context.port(of: stream) == Endpoint.securePort) {
            return close(socket, code: code.rawValue, &context)
        }
        greetings += 1
        // A publish may leave out a socket of any server of a fleet, so each server has ids of its own.
        let base = fleet == nil ? 0 : context.node.index * 1_000_000
        let socketID: Bytes =
            options.has(.reuseSocketID) ? "1.1" : "\(base + context.random.integer(below: 1_000_000)).\(greetings)"
        let session = Session(
            socket: socket,
            heartbeat: Heartbeat(silence: options.activityTimeout, patience: options.pongTimeout, at: context.now),
            socketID: socketID, authDeadline: options.authDeadline.map { context.now + $0 } ?? .never)
        sockets.add(session, on: stream)
        streamsBySocketID?[socketID] = stream
        if session.authDeadline == .never { quotaUsed += 1 }
        context.setTimer(on: stream, after: min(options.activityTimeout, options.authDeadline ?? .longest))
        context.note(.sessionsChanged(by: 1))
        let timeout = options.has(.bareGreeting) ? nil : max(options.activityTimeout.wholeSeconds, 1)
        let greeting = Greeting(socketID: socketID, activityTimeout: timeout).data
        send(
            Outgoing(.connectionEstablished, in: options.dialect, text: greeting, quoted: true), to: stream, &context)
    }

    private func refusal(of request: HTTPRequest, isSecure: Bool) -> ErrorCode? {
        if !options.has(.acceptAnyKey), let code = ErrorCode(pathOf: request, key: options.credentials.key) {
            return code
        }
        if !options.has(.acceptAnyVersion), let code = ErrorCode(versionOf: request, supported: 4...7) { return code }
        guard options.isEnabled else { return .appDisabled }
        guard isSecure || !options.requiresTLS else { return .tlsRequired }
        guard isUnderQuota else { return .overQuota }
        return sockets.sessionCount < options.maxConnections ?? .max ? nil : .overCapacity
    }

    mutating func stream(ofSocket id: Bytes?) -> StreamID? {
        guard let id else { return nil }
        if streamsBySocketID == nil {
            streamsBySocketID = Dictionary(
                uniqueKeysWithValues: sockets.sessions.map { ($0.socketID, $0.socket.stream) })
        }
        return streamsBySocketID?[id]
    }

    private var isUnderQuota: Bool { quotaUsed < options.quota ?? .max }

    /// The socket has shown a valid signature. Returns false if the quota has no room for it, and so it was closed.
    mutating func authorize(_ stream: StreamID, _ context: inout Context) -> Bool {
        guard options.authDeadline != nil, sockets.session(on: stream)?.authDeadline != .never else { return true }
        guard isUnderQuota else {
            close(stream, with: .overQuota, &context)
            return false
        }
        sockets.session(on: stream)?.authDeadline = .never
        quotaUsed += 1
        return true
    }

    private mutating func timerFired(on stream: StreamID, _ context: inout Context) {
        guard let session = sockets.session(on: stream) else { return }
        let deadline = session.authDeadline
        guard deadline > context.now else { return close(stream, with: .unauthorized, &context) }
        switch session.heartbeat.check(at: context.now) {
        case .wait(let delay):
            context.setTimer(on: stream, after: min(delay, deadline - context.now))
        case .probe(let delay):
            session.socket.ping(&context)
            context.setTimer(on: stream, after: min(delay, deadline - context.now))
        case .giveUp:
            close(stream, with: .pongMissing, &context)
        }
    }

    private mutating func closeClogged(_ context: inout Context) {
        while let session = sockets.nextClogged() { close(session.socket.stream, with: .overCapacity, &context) }
    }

    @discardableResult private mutating func endSession(on stream: StreamID, _ context: inout Context) -> WebSocket? {
        guard let session = sockets.removeSession(on: stream) else { return nil }
        streamsBySocketID?[session.socketID] = nil
        if session.authDeadline == .never { quotaUsed -= 1 }
        context.note(.sessionsChanged(by: -1))
        for channel in session.channels.all { remove(stream, from: channel, &context) }
        signOut(stream, &context)
        return session.socket
    }

    mutating func close(_ stream: StreamID, with code: ErrorCode, _ context: inout Context) {
        close(stream, code: code.rawValue, &context)
    }

    mutating func close(_ stream: StreamID, code: Int, _ context: inout Context) {
        if let socket = endSession(on: stream, &context) { close(socket, code: code, &context) }
    }

    /// SDKs differ in whether they heed the error or the close frame, so the code goes in both.
    private mutating func close(_ socket: WebSocket, code: Int, _ context: inout Context) {
        socket.send(error(ErrorCode(rawValue: code)?.message ?? "Closed by the server", code: code), &context)
        sockets.close(socket, code: options.has(.closeWithoutCode) ? 1000 : code, &context)
    }

    // MARK: Sending

    /// Encodes the message once, and shares the frame among the streams whose buffers have room for it.
    mutating func send(
        _ message: Outgoing, to streams: some Sequence<StreamID>, except sender: StreamID? = nil, mayDrop: Bool = false,
        _ context: inout Context
    ) {
        let frame = WebSocketFrame.encode(.text, message.text)
        let summary = context.describesMessages ? message.summary : nil
        for stream in streams where stream != sender {
            guard sockets.buffers.admit(frame.count, on: stream, mayDrop: mayDrop, &context) else { continue }
            if let summary { context.willSend(summary, on: stream) }
            context.send(frame, on: stream)
            if let channel = message.trackedChannel { context.noteHop(.forwarded(channel: channel), on: stream) }
        }
    }

    mutating func send(_ message: Outgoing, to stream: StreamID, _ context: inout Context) {
        send(message, to: CollectionOfOne(stream), &context)
    }

    /// An error that leaves the socket open.
    mutating func sendError(_ message: String, code: ErrorCode? = nil, on stream: StreamID, _ context: inout Context) {
        send(error(message, code: code?.rawValue), to: stream, &context)
    }

    private func error(_ message: String, code: Int?) -> Outgoing {
        let data: JSON = ["code": code.map { JSON($0) } ?? .null, "message": JSON(message)]
        return Outgoing(.error, in: options.dialect, data: data, quoted: false)
    }
}
