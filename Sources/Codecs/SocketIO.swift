import SquallCore

/// Socket.IO over Engine.IO, on WebSocket alone and in the default namespace.
package enum SocketIO {
    /// Of Engine.IO. Socket.IO 2 runs on the first, and its later versions on the second.
    package enum Revision: String, CaseIterable, Sendable {
        case three = "3"
        case four = "4"

        /// What a binary frame has ahead of its data.
        package var binaryMarker: UInt8? { if case .three = self { 4 } else { nil } }
    }

    package struct Event: Equatable, Sendable {
        /// A JSON array that starts with the event's name.
        package let arguments: Bytes
        package let attachments: Int
        /// Only the first is kept.
        package let attachment: Bytes

        package init(_ arguments: Bytes, attachments: Int = 0, first attachment: Bytes = Bytes()) {
            self.arguments = arguments
            self.attachments = attachments
            self.attachment = attachment
        }
    }

    package enum Packet: Equatable, Sendable {
        /// The server's first word: a JSON object.
        case open(Bytes)
        case close
        case ping(Bytes)
        case pong(Bytes)
        case connect(Bytes)
        case disconnect
        case connectError(Bytes)
        case event(Event)
        /// Legal, but of no use here: an acknowledgement, another namespace, or a step of an upgrade from polling.
        case other

        /// The text frame. An event's attachments follow it.
        package var text: Bytes {
            switch self {
            case .open(let settings): "0\(settings)"
            case .close: "1"
            case .ping(let data): "2\(data)"
            case .pong(let data): "3\(data)"
            case .connect(let data): "40\(data)"
            case .disconnect: "41"
            case .connectError(let data): "44\(data)"
            case .event(let event):
                event.attachments == 0 ? "42\(event.arguments)" : "45\(event.attachments)-\(event.arguments)"
            case .other: "6"
            }
        }
    }

    package enum Failure: Error, Equatable {
        case unknownPacket
        case malformedCount
        case missingMarker
        case strayAttachment
        case missingAttachment
    }

    /// Turns one direction's WebSocket messages into packets. After a failure it reads on from the next message.
    package struct Decoder {
        package let revision: Revision
        private var arguments: Bytes?
        private var attachment: Bytes?
        private var announced: UInt16 = 0
        private var received: UInt16 = 0

        package init(_ revision: Revision) { self.revision = revision }

        package var awaitsAttachment: Bool { received < announced }

        /// For those who only listen: nil for a failure too.
        package mutating func overhear(_ message: WebSocketMessage) -> Packet? {
            switch message {
            case .text(let text): try? read(text: text)
            case .binary(let data): try? read(binary: data)
            case .ping, .pong, .close: nil
            }
        }

        package mutating func read(text: Bytes) throws(Failure) -> Packet? {
            // Nearly every packet is an event with one attachment.
            if text.span.starts(with: "451-["), !awaitsAttachment {
                (arguments, announced) = (text.slice(4..<text.count), 1)
                return nil
            }
            guard let kind = text.first else { throw .unknownPacket }
            let rest = text.slice(1..<text.count)
            // Engine.IO knows nothing of attachments, so its own packets may come between them.
            switch kind {
            case "4": return try read(message: rest)
            case "0": return .open(rest)
            case "1": return .close
            case "2": return .ping(rest)
            case "3": return .pong(rest)
            case "5", "6": return .other
            default: throw .unknownPacket
            }
        }

        package mutating func read(binary: Bytes) throws(Failure) -> Packet? {
            guard awaitsAttachment else { throw .strayAttachment }
            guard revision.binaryMarker == nil || revision.binaryMarker == binary.first else {
                self = Decoder(revision)
                throw .missingMarker
            }
            if received == 0 { attachment = binary.slice((revision.binaryMarker == nil ? 0 : 1)..<binary.count) }
            received += 1
            guard !awaitsAttachment else { return nil }
            let count = Int(announced)
            (announced, received) = (0, 0)
            guard let arguments = arguments.take() else { return .other }
            return .event(Event(arguments, attachments: count, first: attachment.take() ?? Bytes()))
        }

        private mutating func read(message: Bytes) throws(Failure) -> Packet? {
            guard !awaitsAttachment else {
                self = Decoder(revision)
                throw .missingAttachment
            }
            guard let kind = message.first, kind.isOne(of: "0123456") else { throw .unknownPacket }
            var rest = message.slice(1..<message.count)
            if kind == "5" || kind == "6" {
                guard let (digits, after) = rest.split(at: "-"),
                    let count = digits.unsigned().flatMap(UInt16.init(exactly:))
                else { throw .malformedCount }
                (announced, rest) = (count, after)
            }
            if rest.first == UInt8(ascii: "/") {
                let (namespace, after) = rest.split(at: ",") ?? (rest, Bytes())
                guard namespace.count == 1 || namespace[1] == "?" else { return awaitsAttachment ? nil : .other }
                rest = after
            }
            // The number of an acknowledgement that the sender would like.
            while rest.first?.isDigit == true { rest.skip(1) }
            switch kind {
            case "0": return .connect(rest)
            case "1": return .disconnect
            case "4": return .connectError(rest)
            case "5" where awaitsAttachment: arguments = rest
            case "2", "5": return .event(Event(rest))
            default: break
            }
            return awaitsAttachment ? nil : .other
        }
    }
}
