import SquallCodecs
import SquallCore
import SquallWeb

/// What a scripted peer knows of the protocol.
struct EventflitScriptCodec: ScriptCodec {
    private let credentials: Credentials
    /// From the server's first text.
    private var socketID: Bytes?

    init(credentials: Credentials) { self.credentials = credentials }

    var socketPath: Bytes { "*/app/*" }

    mutating func hear(_ utterance: Conversation.Utterance, from speaker: Conversation.Side) -> DecodedInput {
        var hearing = DecodedInput()
        guard case .frame(.text(let text)) = utterance, let message = Envelope(parsing: text) else { return hearing }
        hearing.messages = [text]
        hearing.presence = message.presenceUpdate
        guard let dialect = message.dialect else { return hearing }
        if socketID == nil, speaker == .server {
            socketID = Greeting(parsing: message.data).socketID ?? Bytes()
            hearing.values = [("dialect", Bytes(dialect.rawValue))]
        }
        if message.type == .ping { hearing.pong = Outgoing(.pong, in: dialect, quoted: speaker == .client).text }
        return hearing
    }

    /// Adds `auth` to the data of a `subscribe` or a `signin`.
    func signed(_ text: Bytes, at time: Interval, isForged: Bool) -> Bytes? {
        guard let message = Envelope(parsing: text), let members = message.json.members else { return nil }
        let auth = (isForged ? credentials.forged : credentials).authorization(
            socketID: socketID ?? Bytes(), request: message.request)
        let data = JSON.object(members + [JSON.Member("auth", .string(auth))])
        return Outgoing(event: message.event, channel: message.channel, data: data.encoded(), quoted: false).text
    }

    func signed(_ request: HTTPRequest, at time: Interval, isForged: Bool) -> HTTPRequest {
        var request = request
        request.target = (isForged ? credentials.forged : credentials).signedTarget(of: request, at: time)
        return request
    }

    func isSigned(_ message: Bytes) -> Bool {
        Envelope(parsing: message).map { credentials.authorizes($0.request, socketID: socketID ?? Bytes()) } ?? false
    }

    func frames(of message: Bytes) -> [(opcode: WebSocketFrame.Opcode, payload: Bytes)] { [(.text, message)] }
}
