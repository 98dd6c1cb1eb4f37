import SquallCore

/// What a client and a server say to each other. The framing is Squall's own: see docs/migratorydata-wire.md.
enum Frame: Layout {
    enum Kind: String, Choice {
        case hello, welcome, ping
        case subscribe, subscribed, unsubscribe, message
        case publish
        case publishAck = "publish_ack"
        case token
        case tokenStatus = "token_status"
        case externalToken = "external_token"
    }

    case hello(Hello)
    case welcome(Welcome)
    case ping
    case subscribe(Subscribe)
    case subscribed(Subscribed)
    case unsubscribe(subject: Bytes)
    case message(Delivery)
    case publish(Publication)
    case publishAck(PublishAck)
    case token(Bytes)
    case tokenStatus(TokenStatus)
    case externalToken(Bytes)

    init(blank kind: Kind) {
        self =
            switch kind {
            case .hello: .hello(Hello())
            case .welcome: .welcome(Welcome())
            case .ping: .ping
            case .subscribe: .subscribe(Subscribe())
            case .subscribed: .subscribed(Subscribed())
            case .unsubscribe: .unsubscribe(subject: Bytes())
            case .message: .message(Delivery())
            case .publish: .publish(Publication())
            case .publishAck: .publishAck(PublishAck())
            case .token: .token(Bytes())
            case .tokenStatus: .tokenStatus(.valid)
            case .externalToken: .externalToken(Bytes())
            }
    }

    var kind: Kind {
        switch self {
        case .hello: .hello
        case .welcome: .welcome
        case .ping: .ping
        case .subscribe: .subscribe
        case .subscribed: .subscribed
        case .unsubscribe: .unsubscribe
        case .message: .message
        case .publish: .publish
        case .publishAck: .publishAck
        case .token: .token
        case .tokenStatus: .tokenStatus
        case .externalToken: .externalToken
        }
    }

    var isForClientToSend: Bool {
        switch self {
        case .welcome, .subscribed, .message, .publishAck, .tokenStatus: false
        default: true
        }
    }

    var isForServerToSend: Bool { kind == .ping || !isForClientToSend }

    var summary: MessageSummary {
        switch self {
        case .subscribe(let request): MessageSummary(kind, channel: request.subject)
        case .subscribed(let answer):
            MessageSummary(kind, channel: answer.subject, name: Bytes(answer.outcome.rawValue))
        case .unsubscribe(let subject): MessageSummary(kind, channel: subject)
        case .message(let delivery): delivery.summary
        case .publish(let publication): MessageSummary(kind, channel: publication.subject)
        case .publishAck(let ack): MessageSummary(kind, channel: ack.subject, name: Bytes(ack.result.rawValue))
        case .hello, .welcome, .ping, .token, .tokenStatus, .externalToken: MessageSummary(kind)
        }
    }

    mutating func code(_ coder: inout some Coder & ~Copyable) {
        func coded<Fields: Layout>(_ fields: consuming Fields) -> Fields {
            fields.code(&coder)
            return fields
        }
        func coded(_ name: StaticString, _ text: consuming Bytes) -> Bytes {
            coder.rest(name, &text)
            return text
        }
        switch consume self {
        case .hello(let fields): self = .hello(coded(fields))
        case .welcome(let fields): self = .welcome(coded(fields))
        case .ping: self = .ping
        case .subscribe(let fields): self = .subscribe(coded(fields))
        case .subscribed(let fields): self = .subscribed(coded(fields))
        case .unsubscribe(let subject): self = .unsubscribe(subject: coded("subject", subject))
        case .message(let fields): self = .message(coded(fields))
        case .publish(let fields): self = .publish(coded(fields))
        case .publishAck(let fields): self = .publishAck(coded(fields))
        case .token(let token): self = .token(coded("token", token))
        case .externalToken(let token): self = .externalToken(coded("token", token))
        case .tokenStatus(var status):
            coder.choice("status", &status)
            self = .tokenStatus(status)
        }
    }

    var encoded: Bytes { framed(as: kind) }
}

extension Layout {
    /// Its body's length, its type and its body.
    func framed(as kind: Frame.Kind) -> Bytes {
        var fields = self
        let length = 1 + fields.size()
        return Bytes(capacity: 5 + length) { output in
            output.write(number: length)
            output.write(number: kind.place)
            fields.code(&output)
        }
    }
}

/// A frame whose fields have yet to be read. A message is most frames, and can be read without becoming a ``Frame``.
struct RawFrame {
    let kind: Frame.Kind
    let body: Bytes

    func frame() throws(FrameError) -> Frame {
        var frame = Frame(blank: kind)
        try frame.fill(from: body)
        return frame
    }

    /// Nil unless it is a sound message.
    var outline: DeliveryOutline? { if case .message = kind { DeliveryOutline(body.span) } else { nil } }
}

/// Takes the frames out of a WebSocket message or an HTTP body.
struct FrameReader {
    private var reader: BinaryReader

    init(_ payload: Bytes) { reader = BinaryReader(payload) }

    mutating func next() throws(FrameError) -> Frame? { try nextRaw()?.frame() }

    mutating func nextRaw() throws(FrameError) -> RawFrame? {
        while !reader.isAtEnd {
            var body = reader.readText()
            if let failure = reader.failure { throw failure }
            // A zero byte is padding.
            guard !body.isEmpty else { continue }
            let (number, kinds) = (Int(body[0]), Frame.Kind.allCases)
            guard number < kinds.count else { throw .unknownValue }
            body.skip(1)
            return RawFrame(kind: kinds[number], body: body)
        }
        return nil
    }
}
