import SquallCore

/// The framing of RFC 6455, section 5.2.
package enum WebSocketFrame {
    package enum Opcode: UInt8, Sendable {
        case continuation = 0
        case text = 1
        case binary = 2
        case close = 8
        case ping = 9
        case pong = 10

        var isControl: Bool { rawValue >= 8 }
    }

    /// The most that a frame takes beside its payload.
    package static var headerLimit: Int { 14 }

    /// A client gives a `mask`, and a server none.
    package static func encode(_ opcode: Opcode, _ payload: Bytes, mask: UInt32? = nil, isFinal: Bool = true) -> Bytes {
        Bytes(capacity: payload.count + headerLimit) {
            write(opcode, payload.span, mask: mask, isFinal: isFinal, to: &$0)
        }
    }

    /// A `marker` is a byte that goes ahead of the payload.
    package static func write(
        _ opcode: Opcode, marker: UInt8? = nil, _ payload: Span<UInt8>, mask: UInt32?, isFinal: Bool = true,
        to output: inout ByteWriter
    ) {
        output.write((isFinal ? 0x80 : 0) | opcode.rawValue)
        let maskBit: UInt8 = mask == nil ? 0 : 0x80
        let length = payload.count + (marker == nil ? 0 : 1)
        switch length {
        case ..<126:
            output.write(maskBit | UInt8(length))
        case ..<65_536:
            output.write(maskBit | 126)
            output.write(bigEndian: UInt16(length))
        default:
            output.write(maskBit | 127)
            output.write(bigEndian: UInt64(length))
        }
        if let mask { output.write(bigEndian: mask) }
        if let marker { output.write(marker) }
        output.write(payload)
        if let mask { output.apply(mask: mask, toLast: length) }
    }

    /// The payload of a close frame.
    package static func closePayload(code: Int?) -> Bytes {
        code.map { code in Bytes(capacity: 2) { $0.write(bigEndian: UInt16(code)) } } ?? Bytes()
    }
}
