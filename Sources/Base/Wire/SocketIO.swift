import SquallCore

/// Socket.IO over Engine.IO, on WebSocket alone and in the default namespace.
package enum SocketIO {
    /// Of Engine.IO. Socket.IO 2 runs on the first, and its later versions on the second.
    package enum Revision: String, CaseIterable, Sendable {
        case three = "3"
        case four = "4"

        /// What a binary frame has ahead of its data.
        package var binaryMarker: UInt8? { self == .three ? 4 : nil }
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
        /// `arguments` is a JSON array that starts with the event's name. Only the first attachment is kept.
        case event(arguments: Bytes, attachment: Bytes, attachments: Int)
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
            case .event(let arguments, _, 0): "42\(arguments)"
            case .event(let arguments, _, let count): "45\(count)-\(arguments)"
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
        private var attachment: Bytes = Bytes()
        private var announced: UInt16 = 0
        private var received: UInt16 = 0

        package init(_ revision: Revision) { self.revision = revision }

        package var awaitsAttachment: Bool { received < announced }

        package mutating func read(text: Bytes) throws(Failure) -> Packet? {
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
            var data = binary
            if let marker = revision.binaryMarker {
                guard data.first == marker else {
                    self = Decoder(revision)
                    throw .missingMarker
                }
                data.skip(1)
            }
            if received == 0 { attachment = data }
            received += 1
            guard !awaitsAttachment else { return nil }
            defer { self = Decoder(revision) }
            return arguments.map { .event(arguments: $0, attachment: attachment, attachments: Int(announced)) }
                ?? .other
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
            case "2", "5": return .event(arguments: rest, attachment: Bytes(), attachments: 0)
            default: break
            }
            return awaitsAttachment ? nil : .other
        }
    }
}
