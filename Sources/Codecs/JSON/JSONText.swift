import SquallCore

extension Lanes {
    /// Quotes, backslashes, control characters and bytes beyond ASCII.
    @inlinable @inline(always) var endsOfPlainJSONText: Marks {
        // Flipping one bit puts the quote just above the control characters, and so saves a comparison.
        flipping(2).outsideASCII(orBelow: 0x21) | equal(UInt8(ascii: "\\"))
    }
}

extension Span<UInt8> {
    /// The count, if the text is plain to its end.
    @inlinable @inline(always) func endOfPlainJSONText(from start: Int) -> Int {
        firstIndex(from: start) { $0.endsOfPlainJSONText }
    }

    /// No less than it takes between quotes, and exactly that if it is plain.
    fileprivate var sizeAsJSONString: Int {
        var size = count + 2
        var index = endOfPlainJSONText(from: 0)
        while index < count {
            size &+= self[index] < 0x20 ? 5 : self[index] >= 0x80 ? 2 : 1
            index = endOfPlainJSONText(from: index &+ 1)
        }
        return size
    }

    var isJSONNumber: Bool {
        var index = 0
        func skip(_ characters: StaticString) -> Bool {
            guard index < count, self[index].isOne(of: characters) else { return false }
            index += 1
            return true
        }
        func skipDigits() -> Bool {
            let start = index
            while index < count, self[index].isDigit { index += 1 }
            return index > start
        }
        _ = skip("-")
        guard skip("0") || skipDigits() else { return false }
        if skip("."), !skipDigits() { return false }
        if skip("eE") {
            _ = skip("+-")
            guard skipDigits() else { return false }
        }
        return index == count
    }
}

extension Bytes {
    package var isJSONNumber: Bool { span.isJSONNumber }

    /// As it stands between the quotes of a JSON string, or nil if that is just as it is.
    package var escapedForJSON: Bytes? {
        guard span.endOfPlainJSONText(from: 0) < count else { return nil }
        var quoted = Bytes(capacity: count + 16)
        quoted.append(jsonString: span)
        return quoted.slice(1..<quoted.count - 1)
    }
}

extension JSONToken {
    /// The content of a key or string, or the spelling of anything else. Only escapes force a copy.
    @inlinable @inline(__always) package func text(in input: Bytes) -> Bytes {
        hasEscapes ? unescaped(in: input) : input.slice(content)
    }

    /// Nil for anything but a string.
    package func string(in input: Bytes) -> Bytes? { kind == .string ? text(in: input) : nil }

    /// Without a string's quotes.
    @inlinable @inline(__always) package var content: Range<Int> {
        let quotes = kind == .key || kind == .string ? 1 : 0
        return Range(uncheckedBounds: (Int(start) &+ quotes, Int(end) &- quotes))
    }

    /// Nil for a fraction, an exponent or over eighteen digits, which keeps sums of two from overflowing.
    package func integer(in input: borrowing Bytes) -> Int? {
        let span = input.span
        let start = range.lowerBound + (span[range.lowerBound] == "-" ? 1 : 0)
        guard kind == .number, range.upperBound - start <= 18 else { return nil }
        var value = 0
        for index in start..<range.upperBound {
            guard span[index].isDigit else { return nil }
            value = value &* 10 &+ Int(span[index] &- 0x30)
        }
        return start == range.lowerBound ? value : -value
    }

    /// The same, for any number that an `Int` holds.
    package func anyInteger(in input: Bytes) -> Int? {
        kind == .number ? integer(in: input) ?? Int(text(in: input).text) : nil
    }

    /// Lends the same text, without touching the buffer's reference count.
    @inlinable @inline(__always)
    package func withText<Result>(in input: Bytes, _ body: (Span<UInt8>) -> Result) -> Result {
        guard hasEscapes else { return body(input.span.extracting(content)) }
        let text = unescaped(in: input)
        return body(text.span)
    }

    @inlinable @inline(__always) package func equals(_ literal: StaticString, in input: Bytes) -> Bool {
        guard !hasEscapes else { return unescaped(in: input) == Bytes(stringLiteral: literal) }
        return content.count == literal.utf8CodeUnitCount && input.span.extracting(content).equals(literal)
    }

    /// No escape is shorter than what it stands for.
    @usableFromInline @inline(never) func unescaped(in input: Bytes) -> Bytes {
        let text = input.span.extracting(content)
        return Bytes(capacity: text.count + 16) { output in
            var index = 0
            while true {
                index = output.write(text, from: index) { $0.equal(UInt8(ascii: "\\")) }
                guard index < text.count else { return }
                index += 2
                switch text[index - 1] {
                case "b": output.write(0x08)
                case "f": output.write(0x0c)
                case "n": output.write(0x0a)
                case "r": output.write(0x0d)
                case "t": output.write(0x09)
                case "u": for byte in Self.scalar(in: text, at: &index).utf8 { output.write(byte) }
                case let other: output.write(other)
                }
            }
        }
    }

    /// Reads the digits of a `\u` escape, and a second escape if they are a pair. Half a pair becomes U+FFFD.
    private static func scalar(in content: Span<UInt8>, at index: inout Int) -> Unicode.Scalar {
        func unit(at start: Int) -> UInt32 {
            (start..<start + 4).reduce(0) { $0 << 4 | UInt32(content[$1].hexDigitValue ?? 0) }
        }
        var value = unit(at: index)
        index += 4
        if value & 0xfc00 == 0xd800, content.extracting(index..<content.count).starts(with: "\\u"),
            unit(at: index + 2) & 0xfc00 == 0xdc00
        {
            value = 0x10000 + (value & 0x3ff) << 10 + unit(at: index + 2) & 0x3ff
            index += 6
        }
        return Unicode.Scalar(value) ?? "\u{fffd}"
    }
}

extension Bytes {
    /// Writes a quoted string. A byte that is not UTF-8 becomes U+FFFD.
    package mutating func append(jsonString text: Span<UInt8>) {
        let size = text.sizeAsJSONString
        append(atMost: size) { output in
            output.write("\"")
            if size == text.count + 2 { output.write(text) } else { output.write(escaping: text) }
            output.write("\"")
        }
    }
}

extension Bytes.StringInterpolation {
    package mutating func appendInterpolation(jsonString text: Bytes) { bytes.append(jsonString: text.span) }
}

extension ByteWriter {
    @inline(never) fileprivate mutating func write(escaping text: Span<UInt8>) {
        var index = 0
        while true {
            let end = write(text, from: index) { $0.endsOfPlainJSONText }
            guard end < text.count else { return }
            index = end + 1
            switch text[end] {
            case "\"": write("\\\"")
            case "\\": write("\\\\")
            case "\n": write("\\n")
            case "\r": write("\\r")
            case "\t": write("\\t")
            case let control where control < 0x20:
                write("\\u00")
                write(hex: control)
            default:
                if case .valid(let length) = UTF8Sequence(in: text, at: end) {
                    index = end + length
                    write(text.extracting(end..<index))
                } else {
                    write("\u{fffd}")
                }
            }
        }
    }
}
