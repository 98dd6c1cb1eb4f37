extension Span<UInt8> {
    /// Eight bytes at once, the first in the lowest bits.
    @inlinable @inline(__always) public func word(at index: Int) -> UInt64 {
        // One check, in a form that the compiler can drop from a loop.
        precondition(index >= 0 && index <= count &- 8)
        return UInt64(littleEndian: bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: index, as: UInt64.self))
    }

    @inlinable public func equals(_ other: Span<UInt8>) -> Bool { count == other.count && starts(with: other) }

    @inlinable @inline(__always) public func equals(_ literal: StaticString) -> Bool {
        count == literal.utf8CodeUnitCount && starts(with: literal)
    }

    @inlinable @inline(__always) public func starts(with literal: StaticString) -> Bool {
        let prefix = UnsafeBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount)
        return starts(with: prefix.span)
    }

    @inlinable @inline(__always) func starts(with prefix: Span<UInt8>) -> Bool {
        guard count >= prefix.count else { return false }
        var index = 0
        while index <= prefix.count &- 8 {
            if word(at: index) != prefix.word(at: index) { return false }
            index &+= 8
        }
        while index < prefix.count {
            if self[index] != prefix[index] { return false }
            index &+= 1
        }
        return true
    }

    /// Compares with a lower-case literal, ignoring the case of ASCII letters.
    public func equalsIgnoringCase(_ lowercase: StaticString) -> Bool {
        guard count == lowercase.utf8CodeUnitCount else { return false }
        return indices.allSatisfy { self[$0].lowercased == lowercase.utf8Start[$0] }
    }

    @inlinable public func firstIndex(of byte: UInt8, from start: Int = 0) -> Int? {
        let index = firstIndex(from: start) { $0.lanes(equalTo: byte) }
        return index < count ? index : nil
    }

    /// The index of the first byte from `start` on whose lane `marks` picks out, or else the count.
    @inlinable @inline(__always) public func firstIndex(from start: Int, where marks: (UInt64) -> UInt64) -> Int {
        precondition(start >= 0)
        return withUnsafeBytes { bytes in
            guard let base = bytes.baseAddress else { return start }
            @inline(__always) func marked(at index: Int) -> UInt64 {
                marks(UInt64(littleEndian: (base + index).loadUnaligned(as: UInt64.self)))
            }
            var index = start
            while index <= bytes.count &- 16, marked(at: index) | marked(at: index &+ 8) == 0 { index &+= 16 }
            while index <= bytes.count &- 8 {
                if marked(at: index) != 0 { return index &+ marked(at: index).trailingZeroBitCount >> 3 }
                index &+= 8
            }
            while index < bytes.count, marks(UInt64(bytes[index])) & 0x80 == 0 { index &+= 1 }
            return index
        }
    }
}

/// A word as eight byte lanes. A result marks lanes by their top bit, and only its first mark is exact.
extension UInt64 {
    @inlinable public static func everyLane(_ byte: UInt8) -> UInt64 { 0x0101_0101_0101_0101 &* UInt64(byte) }

    @inlinable public var lanesOutsideASCII: UInt64 { self & .everyLane(0x80) }

    @inlinable public func lanes(equalTo byte: UInt8) -> UInt64 {
        let differences = self ^ .everyLane(byte)
        return ((differences &- .everyLane(1)) & ~differences).lanesOutsideASCII
    }
}
