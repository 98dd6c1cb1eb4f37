extension [UInt8] {
    /// Empty, with room for `capacity` bytes.
    @inlinable public init(capacity: Int) {
        self.init()
        reserveCapacity(capacity)
    }

    @inlinable public mutating func append(_ span: Span<UInt8>) {
        span.withUnsafeBufferPointer { append(contentsOf: $0) }
    }

    @inlinable public mutating func append(_ bytes: borrowing Bytes) { append(bytes.span) }

    @inlinable public mutating func append(text: String) {
        var text = text
        text.withUTF8 { append(contentsOf: $0) }
    }

    @inlinable public mutating func append(literal: StaticString) {
        append(contentsOf: UnsafeBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount))
    }

    public mutating func append(decimal number: Int) {
        if number < 0 { append(UInt8(ascii: "-")) }
        var (digits, start, rest) = (InlineArray<20, UInt8>(repeating: 0), 20, number.magnitude)
        repeat {
            start -= 1
            digits[start] = UInt8(truncatingIfNeeded: 0x30 + rest % 10)
            rest /= 10
        } while rest > 0
        append(digits.span.extracting(start..<20))
    }

    @inlinable public mutating func append(bigEndian value: some FixedWidthInteger) {
        Swift.withUnsafeBytes(of: value.bigEndian) { append(contentsOf: $0) }
    }

    /// Two lower-case hexadecimal digits.
    public mutating func append(hex byte: UInt8) {
        let digits: StaticString = "0123456789abcdef"
        append(digits.utf8Start[Int(byte >> 4)])
        append(digits.utf8Start[Int(byte & 15)])
    }

    public var hex: String {
        var digits = [UInt8](capacity: 2 * count)
        for byte in self { digits.append(hex: byte) }
        return String(decoding: digits, as: UTF8.self)
    }
}
