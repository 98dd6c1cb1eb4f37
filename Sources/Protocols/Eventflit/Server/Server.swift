import SquallCore
import SquallParts
import SquallWire

/// The Channels server. This file keeps the sockets; the extensions keep the channels and the HTTP API.
struct Server: Machine {
    typealias Command = Never

    /// A client that has been greeted.
    struct Session {
        var socket: WebSocket
        var heartbeat: Heartbeat
        let socketID: Bytes
        var channels: [Bytes] = []
        /// The second of its last client event, and how many it sent in that second.
        var clientEvents: (second: Int, count: Int) = (0, 0)
    }

    static let role: Role = Role(
        "server", options: ServerOptions.fields, events: EventType.messages(MessageType.self)
    ) { Server($0) }

    let options: ServerOptions
    var sessions: [StreamID: Session] = [:]
    var channels: [Bytes: Channel] = [:]
    private(set) var streamsBySocketID: [Bytes: StreamID] = [:]
    private var http: HTTPServer
    /// Sockets that wait for the answer to their close frame.
    private var closing: [StreamID: WebSocket] = [:]
    /// Subscribers whose buffer overflowed, to be closed once the message in hand is dealt with.
    private var clogged: Fifo<StreamID> = Fifo()
    private var greetings: Int = 0

    init(_ settings: Settings) {
        options = ServerOptions(settings)
        http = HTTPServer(bodyLimit: options.messageLimit)
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        http.handle(input, &context)
        switch input {
        case .started:
            context.listen(on: Eventflit.port, acceptQueue: options.acceptQueue)
        case .received(let stream, let bytes):
            sessions.update(stream) { session in
                session.heartbeat.heard(at: context.now)
                session.socket.append(bytes)
            }
            closing.update(stream) { $0.append(bytes) }
            read(stream, &context)
        case .expired(let stream):
            timerFired(on: stream, &context)
        case .closed(let stream, _):
            endSession(on: stream, &context)
            closing[stream] = nil
        case .accepted, .opened, .writable, .reachability:
            break
        }
        closeClogged(&context)
    }

    /// A stream moves from HTTP to a session to closing, and may do all three on one segment.
    private mutating func read(_ stream: StreamID, _ context: inout Context) {
        while let request = http.nextRequest(on: stream, &context) {
            if !WebSocketHandshake.isRequested(by: request) {
                let response = answer(request, on: stream, &context)
                http.respond(to: request, with: response, on: stream, &context)
            } else if let socket = http.upgrade(request, on: stream, limit: options.messageLimit, &context) {
                admit(socket, request, &context)
            }
            closeClogged(&context)
        }
        while let arrival = sessions.update(stream, { $0.socket.next(&context) }) {
            switch arrival {
            case .text(let text): handle(text, from: stream, &context)
            case .binary: sendError("Messages must be text", on: stream, &context)
            case .closed: endSession(on: stream, &context)
            case .ping(let payload): sessions[stream]?.socket.answer(ping: payload, &context)
            case .pong: context.didReceive(MessageSummary(MessageType.pong))
            }
            closeClogged(&context)
        }
        while let arrival = closing.update(stream, { $0.next(&context) }) {
            if case .closed = arrival { closing[stream] = nil }
        }
    }

    private mutating func handle(_ text: Bytes, from stream: StreamID, _ context: inout Context) {
        guard let message = Envelope(parsing: text) else {
            return sendError("A message must be a JSON object with an event", on: stream, &context)
        }
        context.didReceive(message.summary)
        switch (message.type, message.dialect) {
        case (.subscribe, options.dialect): subscribe(stream, message.json, &context)
        case (.unsubscribe, options.dialect): unsubscribe(stream, message.json, &context)
        case (.ping, options.dialect): send(Outgoing(.pong, in: options.dialect, quoted: true), to: [stream], &context)
        case (.pong, options.dialect): break
        case (.event, _) where EventName.isClientEvent(message.event): relay(message, from: stream, &context)
        default: sendError("Unsupported event \(message.event)", on: stream, &context)
        }
    }

    // MARK: Sessions

    private mutating func admit(_ socket: WebSocket, _ request: HTTPRequest, _ context: inout Context) {
        if let code = refusal(of: request) { return close(socket, with: code, &context) }
        greetings += 1
        let socketID: Bytes = "\(context.random.integer(below: 1_000_000)).\(greetings)"
        let heartbeat = Heartbeat(silence: options.activityTimeout, patience: options.pongTimeout, at: context.now)
        sessions[socket.stream] = Session(socket: socket, heartbeat: heartbeat, socketID: socketID)
        streamsBySocketID[socketID] = socket.stream
        context.setTimer(on: socket.stream, after: heartbeat.silence)
        context.note(.sessionsChanged(by: 1))
        let greeting: JSON = [
            "socket_id": .string(socketID), "activity_timeout": JSON(max(options.activityTimeout.wholeSeconds, 1)),
        ]
        send(
            Outgoing(.connectionEstablished, in: options.dialect, data: greeting, quoted: true), to: [socket.stream],
            &context)
    }

    private func refusal(of request: HTTPRequest) -> ErrorCode? {
        let path = request.path
        guard path.span.starts(with: "/app/") else { return .unknownPath }
        guard path.slice(5..<path.count).percentDecoded() == options.credentials.key else { return .unknownApp }
        guard let text = request.query["protocol"] else { return .missingProtocol }
        guard let version = text.unsigned() else { return .malformedVersion }
        guard (5...7).contains(version) else { return .unsupportedProtocol }
        return sessions.count < options.maxConnections ?? .max ? nil : .overCapacity
    }

    private mutating func timerFired(on stream: StreamID, _ context: inout Context) {
        if closing.removeValue(forKey: stream) != nil { return context.close(stream) }
        switch sessions[stream]?.heartbeat.check(at: context.now) {
        case .wait(let delay):
            context.setTimer(on: stream, after: delay)
        case .probe(let delay):
            sessions[stream]?.socket.ping(&context)
            context.setTimer(on: stream, after: delay)
        case .giveUp:
            if let socket = endSession(on: stream, &context) { close(socket, with: .pongMissing, &context) }
        case nil:
            break
        }
    }

    private mutating func closeClogged(_ context: inout Context) {
        while let stream = clogged.popFirst() {
            if let socket = endSession(on: stream, &context) { close(socket, with: .overCapacity, &context) }
        }
    }

    @discardableResult private mutating func endSession(on stream: StreamID, _ context: inout Context) -> WebSocket? {
        guard let session = sessions.removeValue(forKey: stream) else { return nil }
        streamsBySocketID[session.socketID] = nil
        context.note(.sessionsChanged(by: -1))
        for channel in session.channels { remove(stream, from: channel, &context) }
        return session.socket
    }

    /// SDKs differ in whether they heed the error or the close frame, so the code goes in both.
    private mutating func close(_ socket: WebSocket, with code: ErrorCode, _ context: inout Context) {
        var socket = socket
        socket.send(error(code.message, code: code), &context)
        socket.close(code: code.rawValue, &context)
        closing[socket.stream] = socket
    }

    // MARK: Sending

    /// Encodes the message once, and shares the frame among the streams whose buffers have room for it.
    mutating func send(
        _ message: Outgoing, to streams: [StreamID], except sender: StreamID? = nil, _ context: inout Context
    ) {
        let frame = WebSocketFrame.encode(.text, message.text)
        let needed = frame.count - options.sendBuffer.bytes
        lazy var summary = message.summary
        for stream in streams where stream != sender {
            if context.freeSpace(on: stream).bytes >= needed {
                context.willSend(summary, on: stream)
                context.send(frame, on: stream)
            } else {
                context.note(.overflowed)
                if options.overflow == .disconnect { clogged.append(stream) }
            }
        }
    }

    /// An error that leaves the socket open.
    mutating func sendError(_ message: String, code: ErrorCode? = nil, on stream: StreamID, _ context: inout Context) {
        send(error(message, code: code), to: [stream], &context)
    }

    private func error(_ message: String, code: ErrorCode?) -> Outgoing {
        let data: JSON = ["code": code.map { JSON($0.rawValue) } ?? .null, "message": JSON(message)]
        return Outgoing(.error, in: options.dialect, data: data, quoted: false)
    }
}
