import SquallCodecs
import SquallCore

extension Script {
    /// What a `send` step puts on the wire.
    struct Utterance {
        private enum Form: String, CaseIterable, SettingValue {
            case text, binary, continuation, ping, pong, close, raw

            var opcode: WebSocketFrame.Opcode? {
                switch self {
                case .text: .text
                case .binary: .binary
                case .continuation: .continuation
                case .ping: .ping
                case .pong: .pong
                case .close: .close
                case .raw: nil
                }
            }
        }

        private static let form: Key<Form> = Key(
            "frame", default: .text, "The frame's type; raw is bytes with no frame")
        private static let message: Key<Bytes?> = Key(
            "message", .content, "In place of frame and data: one of the protocol's messages")
        private static let hex: Key<Bytes?> = Key("hex", .hex, "Bytes that follow the data")
        private static let code: Key<Int?> = Key("code", .count(atLeast: 0, atMost: 65_535), "A close frame's code")
        private static let isFinal: Key<Bool> = Key("fin", .flag, default: true, "Whether it ends its message")
        private static let isMasked: Key<Bool?> = Key("masked", .flag, "By default, as this side must")
        private static let reserved: Key<Int> = Key(
            "rsv", .count(atLeast: 0, atMost: 7), default: 0, "The reserved bits")
        private static let opcode: Key<Int?> = Key("opcode", .count(atLeast: 0, atMost: 15), "Replaces the type's")
        private static let fragments: Key<Int> = Key(
            "fragments", .count(atLeast: 1, atMost: 100_000), default: 1, "Frames to split the message into")
        private static let copies: Key<Int> = Key(
            "copies", .count(atLeast: 1, atMost: 100_000), default: 1, "How many times to send it")
        private static let chop: Key<ByteCount?> = Key("chop", .size(), "Write this much at a time").refusing {
            $0[chop]?.bytes == 0 ? "would write nothing; give 1B or more" : nil
        }
        private static let gap: Key<Interval> = Key("gap", .interval, default: .milliseconds(1), "Between such writes")

        static let fields: [Field] =
            [form.field] + Payload.fields + [
                message.field, hex.field, code.field, sign.field, isFinal.field, isMasked.field, reserved.field,
                opcode.field,
                fragments.field, copies.field, chop.field, gap.field,
            ]

        private let arguments: Settings

        init(_ arguments: Settings) throws(ScriptError) {
            self.arguments = arguments
            let ofFrames = [
                Self.isFinal.field, Self.isMasked.field, Self.reserved.field, Self.opcode.field, Self.fragments.field,
            ]
            let idle =
                (arguments[Self.form] == .raw ? ofFrames : []) + (arguments[Self.chop] == nil ? [Self.gap.field] : [])
            try arguments.forbid(idle)
            if isMessage { try arguments.forbid([Self.form.field, Self.hex.field, Self.code.field] + Payload.fields) }
        }

        var isMessage: Bool { arguments[Self.message] != nil }
        var data: Bytes { arguments[Self.message] ?? arguments.payload }
        var copies: Int { arguments[Self.copies] }
        var signing: Signing { arguments[sign] }
        var pace: (size: Int, gap: Interval) { (arguments[Self.chop]?.bytes ?? .max, arguments[Self.gap]) }

        /// `data` is the step's, filled in and signed.
        func encoded(with data: Bytes, from side: Conversation.Side, using random: inout RandomStream) -> Bytes {
            var payload = WebSocketFrame.closePayload(code: arguments[Self.code])
            payload.append(data)
            payload.append(arguments[Self.hex] ?? Bytes())
            return arguments[Self.form].opcode.map { frame($0, payload, from: side, using: &random) } ?? payload
        }

        func frame(
            _ opcode: WebSocketFrame.Opcode, _ payload: Bytes, from side: Conversation.Side,
            using random: inout RandomStream
        ) -> Bytes {

            let (count, length) = (arguments[Self.fragments], payload.count)
            var output: [UInt8] = []
            for index in 0..<count {
                let mask =
                    arguments[Self.isMasked] ?? (side == .client) ? UInt32(truncatingIfNeeded: random.next()) : nil
                let start = output.count
                output.append(
                    WebSocketFrame.encode(
                        index == 0 ? opcode : .continuation,
                        payload.slice(length * index / count..<length * (index + 1) / count), mask: mask,
                        isFinal: index == count - 1 && arguments[Self.isFinal]))
                output[start] |= UInt8(arguments[Self.reserved]) << 4
                if index == 0, let opcode = arguments[Self.opcode] {
                    output[start] = output[start] & 0xf0 | UInt8(opcode)
                }
            }
            return Bytes(output)
        }
    }
}
