import SquallCodecs
import SquallCore

/// One connection of a scripted peer.
struct ScriptConnection {
    typealias Arrival = Script.Expectation.Arrival

    /// Messages that wait for an `expect`, beyond which the oldest go.
    private static var inboxLimit: Int { 1000 }

    let stream: StreamID
    let side: Conversation.Side
    let partner: NodeID
    var answers: Bool = true
    /// The request that the peer's partner opened with.
    private(set) var request: HTTPRequest?
    private(set) var isOpen: Bool
    private(set) var isOver: Bool = false
    /// Whether it is playing dead.
    var isSilent: Bool = false
    private(set) var members: MemberLists = MemberLists()
    private(set) var inbox: [Arrival] = []
    /// How many of those the `whenever` steps have looked at.
    var examined: Int = 0
    private(set) var hasOverflowed: Bool = false
    /// Values that have come, and that the stage has yet to keep.
    var values: [(name: Bytes, value: Bytes)] = []
    private(set) var codec: any ScriptCodec
    private var conversation: Conversation = Conversation(readsEarlyAnswers: true)
    private var hasSentClose: Bool = false
    /// What is being written a piece at a time. An answer waits behind it, so as not to land inside a frame.
    private var unsent: Bytes = Bytes()
    private var pace: (size: Int, gap: Interval) = (.max, .zero)

    init(_ stream: StreamID, as side: Conversation.Side, with partner: NodeID, _ codec: any ScriptCodec) {
        self.partner = partner
        self.codec = codec
        self.stream = stream
        self.side = side
        isOpen = side == .server
    }

    var isUpgraded: Bool { conversation.isUpgraded }
    var isWriting: Bool { !unsent.isEmpty && !isOver }

    mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .opened:
            isOpen = true
        case .received(_, let bytes):
            conversation.append(bytes, from: side.other)
            read(&context)
        case .expired:
            writePiece(&context)
        case .closed:
            if let response = conversation.finish(), side == .client {
                inbox.append(Arrival(form: .response, code: response.status, data: response.body))
            }
            end(&context)
        case .started, .accepted, .writable, .reachability:
            break
        }
    }

    mutating func write(_ bytes: Bytes, pace: (size: Int, gap: Interval)? = nil, _ context: inout Context) {
        let wasWriting = isWriting
        unsent.append(bytes)
        guard !wasWriting else { return }
        self.pace = pace ?? (.max, .zero)
        writePiece(&context)
    }

    mutating func removeArrival(at index: Int) {
        inbox.remove(at: index)
        if index < examined { examined -= 1 }
    }

    /// Answers the request that it began with, and hangs up.
    mutating func refuse(with response: HTTPResponse, _ context: inout Context) {
        write(response.encoded(), &context)
        end(&context)
    }

    /// Sends one of the protocol's messages, unless the connection is closing.
    mutating func reply(_ message: Bytes, _ context: inout Context) throws(Script.ScriptError) {
        for (opcode, payload) in try codec.frames(of: message) { send(opcode, payload, &context) }
    }

    mutating func end(abruptly: Bool = false, _ context: inout Context) {
        if abruptly { context.abort(stream) } else { context.close(stream) }
        if !isOver { inbox.append(Arrival(form: .end)) }
        isOver = true
    }

    private mutating func writePiece(_ context: inout Context) {
        guard isWriting else { return }
        let piece = unsent.take(min(pace.size, unsent.count))
        context.send(piece, on: stream)
        if !unsent.isEmpty { context.setTimer(on: stream, after: pace.gap) }
        conversation.append(piece, from: side)
        read(&context)
    }

    private mutating func read(_ context: inout Context) {
        while let (speaker, utterance) = conversation.next() {
            let hearing = codec.hear(utterance, from: speaker)
            guard speaker != side else {
                if case .frame(.close) = utterance { hasSentClose = true }
                continue
            }
            if inbox.count >= Self.inboxLimit {
                while inbox.count >= Self.inboxLimit { removeArrival(at: 0) }
                hasOverflowed = true
            }
            values += hearing.values
            if let update = hearing.presence { members.apply(update) }
            switch utterance {
            case .request(let request):
                self.request = self.request ?? request
                inbox.append(Arrival(form: .request, data: request.body.isEmpty ? request.target : request.body))
            case .response(let response, _):
                inbox.append(Arrival(form: .response, code: response.status, data: response.body))
            case .frame(let frame):
                take(frame, as: hearing.messages.first, &context)
                inbox += hearing.messages.dropFirst().map { Arrival(form: .binary, message: $0) }
                if let pong = hearing.pong { answer(.text, pong, &context) }
            case .badFrame: if answers { end(&context) }
            case .badHTTP, .unreadable: break
            }
        }
    }

    private mutating func take(_ frame: WebSocketMessage, as message: Bytes?, _ context: inout Context) {
        switch frame {
        case .text(let text): inbox.append(Arrival(form: .text, data: text, message: message))
        case .binary(let payload): inbox.append(Arrival(form: .binary, data: payload, message: message))
        case .pong(let payload): inbox.append(Arrival(form: .pong, data: payload))
        case .ping(let payload):
            inbox.append(Arrival(form: .ping, data: payload))
            answer(.pong, payload, &context)
        case .close(let code, let reason):
            inbox.append(Arrival(form: .close, code: code, data: reason))
            answer(.close, WebSocketFrame.closePayload(code: code), &context)
            if answers && side == .server && !isWriting { end(&context) }
        }
    }

    private mutating func answer(_ opcode: WebSocketFrame.Opcode, _ payload: Bytes, _ context: inout Context) {
        if answers { send(opcode, payload, &context) }
    }

    private mutating func send(_ opcode: WebSocketFrame.Opcode, _ payload: Bytes, _ context: inout Context) {
        guard !hasSentClose, !isSilent else { return }
        let mask = side == .client ? UInt32(truncatingIfNeeded: context.random.next()) : nil
        write(WebSocketFrame.encode(opcode, payload, mask: mask), &context)
    }
}
