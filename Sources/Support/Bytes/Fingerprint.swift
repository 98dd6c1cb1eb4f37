/// A rolling 64-bit hash that is the same in every process, unlike `Hasher`. It is not cryptographic.
@usableFromInline package struct Fingerprint: Hashable, Sendable {
    @usableFromInline var state: UInt64 = 0x243f_6a88_85a3_08d3

    @inlinable package var value: UInt64 { state }

    /// As the key of a ``NumberMap``.
    @inlinable package var key: Int { Int(truncatingIfNeeded: state) }

    @inlinable package init() {}

    @inlinable package init(_ bytes: Span<UInt8>) { add(bytes) }

    /// Worked out by the compiler.
    @inlinable @inline(__always) package init(literal: StaticString) {
        let bytes = UnsafeBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount)
        addInline(bytes.span)
    }

    @usableFromInline package init(_ text: String) { self.init(Bytes(text).span) }

    /// Two words for the price of one multiplication.
    @inlinable package mutating func add(_ first: UInt64, _ second: UInt64) {
        let product = (state ^ first ^ 0x9e37_79b9_7f4a_7c15).multipliedFullWidth(by: second ^ 0xd1b5_4a32_d192_ed03)
        state &+= product.high ^ product.low
    }

    @usableFromInline package mutating func add(_ bytes: Span<UInt8>) { addInline(bytes) }

    @inlinable @inline(__always) mutating func addInline(_ bytes: Span<UInt8>) {
        if bytes.count > 16 { addBlocks(of: bytes) }
        var last: (UInt64, UInt64) = (0, 0)
        if bytes.count >= 8 {
            // The final words overlap what is already hashed, which is cheaper than gathering the odd bytes.
            last = (bytes.word(at: max(0, bytes.count - 16)), bytes.word(at: bytes.count - 8))
        } else {
            last.0 = bytes.shortWord
        }
        add(last.0, last.1)
        add(UInt64(truncatingIfNeeded: bytes.count), 0)
    }

    /// Leaves fewer than 16 bytes.
    @usableFromInline mutating func addBlocks(of bytes: Span<UInt8>) {
        var (local, index) = (self, 0)
        while index <= bytes.count &- 16 {
            local.add(bytes.word(at: index), bytes.word(at: index &+ 8))
            index &+= 16
        }
        self = local
    }

    @usableFromInline package var hex: String { Bytes(capacity: 8) { $0.write(bigEndian: value) }.hex.text }
}

extension Bytes {
    /// Its fingerprint, as the key of a ``NumberMap``.
    @inlinable package var key: Int { Fingerprint(span).key }
}
