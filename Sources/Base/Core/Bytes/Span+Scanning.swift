extension Span<UInt8> {
    /// Eight bytes at once, the first in the lowest bits.
    @inlinable public func word(at index: Int) -> UInt64 {
        UInt64(littleEndian: bytes.unsafeLoadUnaligned(fromByteOffset: index, as: UInt64.self))
    }

    @inlinable public func equals(_ other: Span<UInt8>) -> Bool {
        guard count == other.count else { return false }
        var index = 0
        while index + 8 <= count {
            if word(at: index) != other.word(at: index) { return false }
            index += 8
        }
        while index < count {
            if self[index] != other[index] { return false }
            index += 1
        }
        return true
    }

    @inlinable @inline(__always) public func equals(_ literal: StaticString) -> Bool {
        count == literal.utf8CodeUnitCount && starts(with: literal)
    }

    @inlinable @inline(__always) public func starts(with literal: StaticString) -> Bool {
        let prefix = UnsafeBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount)
        return extracting(first: prefix.count).equals(prefix.span)
    }

    /// Compares with a lower-case literal, ignoring the case of ASCII letters.
    public func equalsIgnoringCase(_ lowercase: StaticString) -> Bool {
        guard count == lowercase.utf8CodeUnitCount else { return false }
        return indices.allSatisfy { self[$0].lowercased == lowercase.utf8Start[$0] }
    }

    @inlinable public func firstIndex(of byte: UInt8, from start: Int = 0) -> Int? {
        var index = start
        while index + 8 <= count {
            let hits = word(at: index).lanes(equalTo: byte)
            if hits != 0 { return index + hits.firstLane }
            index += 8
        }
        while index < count {
            if self[index] == byte { return index }
            index += 1
        }
        return nil
    }
}

/// A word as eight byte lanes. A result marks lanes by their top bit, and only its first mark is exact.
extension UInt64 {
    @inlinable public static func everyLane(_ byte: UInt8) -> UInt64 { 0x0101_0101_0101_0101 &* UInt64(byte) }

    @inlinable public var lanesOutsideASCII: UInt64 { self & .everyLane(0x80) }
    @inlinable public var firstLane: Int { trailingZeroBitCount >> 3 }

    @inlinable public func lanes(below byte: UInt8) -> UInt64 { ((self &- .everyLane(byte)) & ~self).lanesOutsideASCII }
    @inlinable public func lanes(equalTo byte: UInt8) -> UInt64 { (self ^ .everyLane(byte)).lanes(below: 1) }
}
