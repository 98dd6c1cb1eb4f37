import SquallCodecs
import SquallCore

/// What phones say to each other. The format is Squall's own: see docs/bridgefy.md.
enum MeshPacket {
    enum Kind: String, CaseIterable {
        case hello, message, receipt
        case keyOffer = "key_offer"
        case keyReply = "key_reply"
        case offer, request, withdrawal, routing

        var number: UInt8 {
            switch self {
            case .hello: 1
            case .message: 2
            case .receipt: 3
            case .keyOffer: 4
            case .keyReply: 5
            case .offer: 6
            case .request: 7
            case .withdrawal: 8
            case .routing: 9
            }
        }
    }

    /// What a list of messages' ids says.
    enum List {
        /// The sender would forward these.
        case offer
        /// Of those that it was offered, the sender wants these.
        case request
        /// Of those that it was asked for, the sender will not forward these.
        case withdrawal
    }

    /// `launch` differs after each crash, and is never zero.
    case hello(user: Identifier, launch: UInt8)
    case message(Envelope)
    /// Answers a p2p message.
    case receipt(Identifier, isRead: Bool)
    case keyOffer(Bytes)
    case keyReply(Bytes)
    case ids(List, [Identifier])
    /// What one routing policy tells another.
    case routing(Bytes)

    init?(_ packet: Bytes) {
        switch (packet.first ?? 0, packet.count - 1) {
        case (Kind.message.number, _) where Envelope.isWellFormed(packet.span):
            self = .message(Envelope(wellFormed: packet))
        case (Kind.hello.number, Identifier.size + 1):
            self = .hello(user: Identifier(packet.span, at: 1), launch: packet[Identifier.size + 1])
        case (Kind.receipt.number, Identifier.size + 1):
            self = .receipt(Identifier(packet.span, at: 1), isRead: packet.last == 1)
        case (Kind.keyOffer.number, Crypto.keySize): self = .keyOffer(packet.slice(1..<packet.count))
        case (Kind.keyReply.number, Crypto.keySize): self = .keyReply(packet.slice(1..<packet.count))
        case (Kind.offer.number...Kind.withdrawal.number, let size) where size.isMultiple(of: Identifier.size):
            let list: List =
                packet[0] == Kind.offer.number ? .offer : packet[0] == Kind.request.number ? .request : .withdrawal
            self = .ids(
                list, stride(from: 1, to: packet.count, by: Identifier.size).map { Identifier(packet.span, at: $0) })
        case (Kind.routing.number, _): self = .routing(packet.slice(1..<packet.count))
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
        case .ids(.offer, _): .offer
        case .ids(.request, _): .request
        case .ids(.withdrawal, _): .withdrawal
        case .routing: .routing
        }
    }

    var summary: MessageSummary {
        switch self {
        case .message(let envelope):
            MessageSummary(kind, channel: Bytes(envelope.mode.rawValue), name: envelope.id.text)
        case .receipt(let id, _): MessageSummary(kind, name: id.text)
        case .hello, .keyOffer, .keyReply, .ids, .routing: MessageSummary(kind)
        }
    }

    var encoded: Bytes {
        if case .message(let envelope) = self { return envelope.packet }
        let capacity =
            switch self {
            case .ids(_, let ids): ids.count * Identifier.size
            case .routing(let news): news.count
            default: Crypto.keySize
            }
        return Bytes(capacity: 1 + capacity) { writer in
            writer.write(kind.number)
            switch self {
            case .hello(let user, let launch):
                user.write(to: &writer)
                writer.write(launch)
            case .receipt(let id, let isRead):
                id.write(to: &writer)
                writer.write(isRead ? 1 : 0)
            case .keyOffer(let bytes), .keyReply(let bytes), .routing(let bytes): writer.write(bytes.span)
            case .ids(_, let ids): for id in ids { id.write(to: &writer) }
            case .message: break
            }
        }
    }
}
