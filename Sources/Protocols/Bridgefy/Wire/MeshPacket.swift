import SquallCodecs
import SquallCore

/// What phones say to each other. The format is Squall's own: see docs/bridgefy.md.
enum MeshPacket {
    enum Kind: String, CaseIterable {
        case hello, message, receipt
        case keyOffer = "key_offer"
        case keyReply = "key_reply"

        @inline(__always) var number: UInt8 {
            switch self {
            case .hello: 1
            case .message: 2
            case .receipt: 3
            case .keyOffer: 4
            case .keyReply: 5
            }
        }
    }

    /// `launch` differs after each crash, and is never zero.
    case hello(user: Identifier, launch: UInt8)
    case message(Envelope)
    /// Answers a p2p message.
    case receipt(Identifier, isRead: Bool)
    case keyOffer(Bytes)
    case keyReply(Bytes)

    @inline(__always) init?(_ packet: Bytes) {
        switch (packet.first ?? 0, packet.count - 1) {
        case (Kind.message.number, _):
            guard let envelope = Envelope(packet: packet) else { return nil }
            self = .message(envelope)
        case (Kind.hello.number, Identifier.size + 1):
            self = .hello(user: Identifier(packet.span, at: 1), launch: packet[Identifier.size + 1])
        case (Kind.receipt.number, Identifier.size + 1):
            self = .receipt(Identifier(packet.span, at: 1), isRead: packet.last == 1)
        case (Kind.keyOffer.number, Crypto.keySize): self = .keyOffer(packet.slice(1..<packet.count))
        case (Kind.keyReply.number, Crypto.keySize): self = .keyReply(packet.slice(1..<packet.count))
        default: return nil
        }
    }

    var kind: Kind {
        switch self {
        case .hello: .hello
        case .message: .message
        case .receipt: .receipt
        case .keyOffer: .keyOffer
        case .keyReply: .keyReply
        }
    }

    var summary: MessageSummary {
        switch self {
        case .message(let envelope):
            MessageSummary(kind, channel: Bytes(envelope.mode.rawValue), name: envelope.id.text)
        case .receipt(let id, _): MessageSummary(kind, name: id.text)
        case .hello, .keyOffer, .keyReply: MessageSummary(kind)
        }
    }

    var encoded: Bytes {
        if case .message(let envelope) = self { return envelope.encoded }
        return Bytes(capacity: 1 + Crypto.keySize) { writer in
            writer.write(kind.number)
            switch self {
            case .hello(let user, let launch):
                user.write(to: &writer)
                writer.write(launch)
            case .receipt(let id, let isRead):
                id.write(to: &writer)
                writer.write(isRead ? 1 : 0)
            case .keyOffer(let key), .keyReply(let key): writer.write(key.span)
            case .message: break
            }
        }
    }
}
