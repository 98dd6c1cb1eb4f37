import SquallCore

/// One character beyond ASCII, judged by the table of RFC 3629, section 4.
enum UTF8Sequence {
    case valid(length: Int)
    case incomplete
    case invalid

    init(in bytes: Span<UInt8>, at start: Int) {
        let lead = bytes[start]
        guard (0xc2...0xf4).contains(lead) else {
            self = .invalid
            return
        }
        let length = (~lead).leadingZeroBitCount
        // These bounds on the second byte rule out overlong forms, surrogates and values past U+10FFFF.
        var allowed: ClosedRange<UInt8> =
            switch lead {
            case 0xe0: 0xa0...0xbf
            case 0xed: 0x80...0x9f
            case 0xf0: 0x90...0xbf
            case 0xf4: 0x80...0x8f
            default: 0x80...0xbf
            }
        for index in start + 1..<min(start + length, bytes.count) {
            guard allowed.contains(bytes[index]) else {
                self = .invalid
                return
            }
            allowed = 0x80...0xbf
        }
        self = start + length <= bytes.count ? .valid(length: length) : .incomplete
    }
}

extension Span<UInt8> {
    /// Where the first byte that is not well-formed UTF-8 stands.
    package var firstInvalidUTF8: Int? {
        var index = 0
        while true {
            index = firstIndex(from: index) { $0.outsideASCII() }
            guard index < count else { return nil }
            guard case .valid(let length) = UTF8Sequence(in: self, at: index) else { return index }
            index += length
        }
    }
}
