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

    /// A client gives a `mask`, and a server none.
    package static func encode(_ opcode: Opcode, _ payload: Bytes, mask: UInt32? = nil, isFinal: Bool = true) -> Bytes {
        var frame = [UInt8](capacity: payload.count + 14)
        append(opcode, payload.span, mask: mask, isFinal: isFinal, to: &frame)
        return Bytes(frame)
    }

    /// A `marker` is a byte that goes ahead of the payload.
    package static func append(
        _ opcode: Opcode, marker: UInt8? = nil, _ payload: Span<UInt8>, mask: UInt32?, isFinal: Bool = true,
        to output: inout [UInt8]
    ) {
        output.append((isFinal ? 0x80 : 0) | opcode.rawValue)
        let maskBit: UInt8 = mask == nil ? 0 : 0x80
        let length = payload.count + (marker == nil ? 0 : 1)
        switch length {
        case ..<126:
            output.append(maskBit | UInt8(length))
        case ..<65_536:
            output.append(maskBit | 126)
            output.append(bigEndian: UInt16(length))
        default:
            output.append(maskBit | 127)
            output.append(bigEndian: UInt64(length))
        }
        if let mask { output.append(bigEndian: mask) }
        let start = output.count
        if let marker { output.append(marker) }
        output.append(payload)
        if let mask { apply(mask, to: &output, from: start) }
    }

    /// The payload of a close frame.
    package static func closePayload(code: Int?) -> Bytes {
        var payload: [UInt8] = []
        if let code { payload.append(bigEndian: UInt16(code)) }
        return Bytes(payload)
    }

    /// Masks or unmasks, eight bytes at a time.
    static func apply(_ mask: UInt32, to bytes: inout [UInt8], from start: Int) {
        let wide = UInt64(mask) << 32 | UInt64(mask)
        bytes.withUnsafeMutableBytes { bytes in
            var index = start
            while index + 8 <= bytes.count {
                let word = bytes.loadUnaligned(fromByteOffset: index, as: UInt64.self)
                bytes.storeBytes(of: word ^ wide.bigEndian, toByteOffset: index, as: UInt64.self)
                index += 8
            }
            for offset in 0..<bytes.count - index {
                bytes[index + offset] ^= UInt8(truncatingIfNeeded: wide >> (56 - 8 * offset))
            }
        }
    }
}
