import SquallCore

package enum WebSocketMessage: Equatable, Sendable {
    case text(Bytes)
    case binary(Bytes)
    case ping(Bytes)
    case pong(Bytes)
    case close(code: Int?, reason: Bytes)
}

package enum WebSocketError: Error, Equatable {
    case reservedBits
    case unknownOpcode
    case wrongMasking
    case malformedLength
    case malformedControlFrame
    case unexpectedContinuation
    case interruptedMessage
    case invalidCloseCode
    case invalidText
    case malformedCompression
    case tooLarge

    /// What the connection is closed with (RFC 6455, section 7.4.1).
    package var closeCode: Int {
        switch self {
        case .invalidText, .malformedCompression: 1007
        case .tooLarge: 1009
        case .reservedBits, .unknownOpcode, .wrongMasking, .malformedLength, .malformedControlFrame,
            .unexpectedContinuation, .interruptedMessage, .invalidCloseCode:
            1002
        }
    }
}

/// Reads the frames of RFC 6455 and joins fragments. An unmasked message that arrives whole is not copied.
package struct WebSocketDecoder: ByteDecoder {
    private struct Header {
        let isFinal: Bool
        let isCompressed: Bool
        let opcode: WebSocketFrame.Opcode
        let size: Int
        let payloadLength: Int
        let mask: UInt32?
    }

    /// What only a fragmented or compressed message needs.
    private struct Assembly {
        var fragments: Bytes = Bytes()
        var isCompressed: Bool = false
        var inflater: Inflater?
    }

    private var assembly: Boxed<Assembly> = Boxed()
    private var input: Bytes = Bytes()
    private let limit: UInt32
    /// The type of the message whose fragments are arriving.
    private var fragmented: WebSocketFrame.Opcode?
    private let expectsMask: Bool

    /// A server expects masks. `limit` bounds one message.
    package init(expectsMask: Bool, limit: ByteCount = .mebibytes(512)) {
        self.expectsMask = expectsMask
        self.limit = UInt32(clamping: limit.bytes)
    }

    /// Whether the next byte starts a message.
    package var isBetweenMessages: Bool { input.isEmpty && fragmented == nil }

    package var isDrained: Bool { input.isEmpty }

    /// The two sides have agreed on permessage-deflate.
    package mutating func allowCompression() { assembly.update(default: Assembly()) { $0.inflater = Inflater() } }

    package mutating func append(_ bytes: Bytes) { input.append(bytes) }

    package mutating func next() throws(WebSocketError) -> WebSocketMessage? {
        input.isEmpty ? nil : try read()
    }

    /// Where the text starts, if the next bytes to come are just one unmasked text frame of under 64 KiB, as most from a
    /// server are. A caller that finds the text to be UTF-8, as by reading it as JSON, then need not append them.
    package func startOfLoneText(in bytes: Span<UInt8>) -> Int? {
        guard bytes.count >= 4, bytes[0] == 0x81, bytes[1] <= 126, !expectsMask, isBetweenMessages else { return nil }
        let isShort = bytes[1] < 126
        let (size, length) = isShort ? (2, Int(bytes[1])) : (4, Int(bytes[2]) << 8 | Int(bytes[3]))
        guard bytes.count == size &+ length, isShort || length >= 126, length <= limit else { return nil }
        return size
    }

    @inline(never) private mutating func read() throws(WebSocketError) -> WebSocketMessage? {
        while let header = try header(), input.count >= header.size + header.payloadLength {
            let payload = takePayload(after: header)
            if header.isFinal && header.opcode != .continuation && !header.isCompressed {
                return try Self.message(header.opcode, payload)
            }

            let opcode = fragmented ?? header.opcode
            assembly.update(default: Assembly()) { [isFirst = fragmented == nil] in
                if isFirst { $0.isCompressed = header.isCompressed }
                $0.fragments.append(payload)
            }
            fragmented = header.isFinal ? nil : opcode
            guard header.isFinal, let whole = assembly.value else { continue }
            assembly.value = whole.inflater.map { Assembly(inflater: $0) }
            guard whole.isCompressed, let inflater = whole.inflater else {
                return try Self.message(opcode, whole.fragments)
            }
            return try Self.message(opcode, inflater.inflated(whole.fragments, limit: Int(limit)))
        }
        return nil
    }

    @inline(__always) private mutating func takePayload(after header: Header) -> Bytes {
        let range = header.size..<header.size + header.payloadLength
        defer { input.skip(range.upperBound) }
        guard let mask = header.mask else { return input.slice(range) }
        return Bytes(capacity: range.count) { output in
            output.write(input.span.extracting(range))
            output.apply(mask: mask, toLast: range.count)
        }
    }

    /// Judges the header as soon as it is there, so that an oversized payload is never buffered.
    @inline(__always) private func header() throws(WebSocketError) -> Header? {
        let bytes = input.span
        guard bytes.count >= 2 else { return nil }
        let isFinal = bytes[0] & 0x80 != 0
        let shortLength = bytes[1] & 0x7f
        // Only the first frame of a text or binary message says that it is compressed.
        guard bytes[0] & 0x70 == 0 || assembly.value?.inflater != nil && (0x41...0x42).contains(bytes[0] & 0x7f) else {
            throw .reservedBits
        }
        guard let opcode = WebSocketFrame.Opcode(rawValue: bytes[0] & 0x0f) else { throw .unknownOpcode }
        guard (bytes[1] & 0x80 != 0) == expectsMask else { throw .wrongMasking }
        if opcode.isControl {
            guard isFinal, shortLength < 126 else { throw .malformedControlFrame }
        } else if (opcode == .continuation) != (fragmented != nil) {
            throw fragmented == nil ? .unexpectedContinuation : .interruptedMessage
        }

        let lengthEnd = shortLength == 127 ? 10 : shortLength == 126 ? 4 : 2
        let size = lengthEnd + (expectsMask ? 4 : 0)
        guard bytes.count >= size else { return nil }
        @inline(__always) func number(_ range: Range<Int>) -> UInt64 { range.reduce(0) { $0 << 8 | UInt64(bytes[$1]) } }
        var length = UInt64(shortLength)
        if shortLength >= 126 {
            length = number(2..<lengthEnd)
            guard length >= (shortLength == 126 ? 126 : 65_536), length < 1 << 63 else { throw .malformedLength }
        }
        let earlier = fragmented == nil ? 0 : assembly.value?.fragments.count ?? 0
        guard opcode.isControl || length + UInt64(earlier) <= limit else { throw .tooLarge }
        return Header(
            isFinal: isFinal, isCompressed: bytes[0] & 0x40 != 0, opcode: opcode, size: size,
            payloadLength: Int(length),
            mask: expectsMask
                ? UInt32(bigEndian: bytes.bytes.unsafeLoadUnaligned(fromByteOffset: lengthEnd, as: UInt32.self)) : nil)
    }

    @inline(__always) private static func message(_ opcode: WebSocketFrame.Opcode, _ payload: consuming Bytes)
        throws(WebSocketError)
        -> WebSocketMessage
    {
        switch opcode {
        case .text: return .text(try text(payload))
        case .binary, .continuation: return .binary(payload)
        case .ping: return .ping(payload)
        case .pong: return .pong(payload)
        case .close: return try close(payload)
        }
    }

    private static func close(_ payload: Bytes) throws(WebSocketError) -> WebSocketMessage {
        if payload.isEmpty { return .close(code: nil, reason: payload) }
        guard payload.count >= 2 else { throw .malformedControlFrame }
        let code = Int(payload[0]) << 8 | Int(payload[1])
        // 1004 to 1006 and 1015 may not be sent, and the rest below 3000 is unassigned.
        guard [1000...1003, 1007...1014, 3000...4999].contains(where: { $0.contains(code) }) else {
            throw .invalidCloseCode
        }
        return .close(code: code, reason: try text(payload.slice(2..<payload.count)))
    }

    @inline(__always) private static func text(_ payload: consuming Bytes) throws(WebSocketError) -> Bytes {
        guard payload.span.firstInvalidUTF8 == nil else { throw .invalidText }
        return payload
    }
}
