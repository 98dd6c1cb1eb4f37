extension [UInt8] {
    /// Empty, with room for `capacity` bytes.
    @inlinable package init(capacity: Int) {
        self.init()
        reserveCapacity(capacity)
    }

    /// A quarter of the cost of `init(repeating:count:)`, which is not specialised.
    @inlinable package init(zeros count: Int) { self.init(repeatElement(0, count: count)) }

    @inlinable package mutating func append(_ span: Span<UInt8>) {
        span.withUnsafeBufferPointer { append(contentsOf: $0) }
    }

    @inlinable package mutating func append(_ bytes: borrowing Bytes) { append(bytes.span) }

    @inlinable package mutating func append(text: String) {
        var text = text
        text.withUTF8 { append(contentsOf: $0) }
    }

    @inlinable package mutating func append(bigEndian value: some FixedWidthInteger) {
        Swift.withUnsafeBytes(of: value.bigEndian) { append(contentsOf: $0) }
    }

    /// The low `count` bytes of the value.
    @usableFromInline package mutating func append(littleEndian value: some BinaryInteger, count: Int) {
        for index in 0..<count { append(UInt8(truncatingIfNeeded: value >> (8 * index))) }
    }

    @usableFromInline package var hex: String { Bytes(self).hex.text }
}
