extension Span<UInt8> {
    /// Eight bytes at once, the first in the lowest bits.
    @inlinable @inline(__always) package func word(at index: Int) -> UInt64 {
        // One check, in a form that the compiler can drop from a loop.
        precondition(index >= 0 && index <= count &- 8)
        return UInt64(littleEndian: bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: index, as: UInt64.self))
    }

    @inlinable @inline(__always) package func equals(_ other: Span<UInt8>) -> Bool {
        count == other.count && starts(with: other)
    }

    @inlinable @inline(__always) package func equals(_ literal: StaticString) -> Bool {
        count == literal.utf8CodeUnitCount && starts(with: literal)
    }

    @inlinable @inline(__always) package func starts(with literal: StaticString) -> Bool {
        let prefix = UnsafeBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount)
        return starts(with: prefix.span)
    }

    @inlinable @inline(__always) func starts(with prefix: Span<UInt8>) -> Bool {
        guard count >= prefix.count else { return false }
        guard prefix.count >= 8 else { return extracting(first: prefix.count).shortWord == prefix.shortWord }
        // The last word overlaps those before it.
        var index = prefix.count &- 8
        while word(at: index) == prefix.word(at: index) {
            if index == 0 { return true }
            index = max(index &- 8, 0)
        }
        return false
    }

    /// All of fewer than eight bytes, the last in the lowest bits.
    @inlinable @inline(__always) var shortWord: UInt64 {
        @inline(__always) func joined<Half: FixedWidthInteger & BitwiseCopyable>(_: Half.Type) -> UInt64 {
            let rest = count &- MemoryLayout<Half>.size
            let first = Half(bigEndian: bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: 0, as: Half.self))
            let last = Half(bigEndian: bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: rest, as: Half.self))
            return UInt64(first) &<< UInt64(truncatingIfNeeded: 8 &* rest) | UInt64(last)
        }
        return count >= 4 ? joined(UInt32.self) : count >= 2 ? joined(UInt16.self) : isEmpty ? 0 : UInt64(self[0])
    }

    /// Byte by byte, as in a dictionary.
    package func precedes(_ other: Span<UInt8>) -> Bool {
        for index in 0..<min(count, other.count) where self[index] != other[index] { return self[index] < other[index] }
        return count < other.count
    }

    /// Compares with a lower-case literal, ignoring the case of ASCII letters.
    @inlinable package func equalsIgnoringCase(_ lowercase: StaticString) -> Bool {
        guard count == lowercase.utf8CodeUnitCount else { return false }
        let literal = UnsafeBufferPointer(start: lowercase.utf8Start, count: count)
        guard count >= 8 else { return shortWord.lowercasedBytes == literal.span.shortWord }
        var index = count &- 8
        while word(at: index).lowercasedBytes == literal.span.word(at: index) {
            if index == 0 { return true }
            index = max(index &- 8, 0)
        }
        return false
    }

    @inlinable package func firstIndex(of byte: UInt8, from start: Int = 0) -> Int? {
        let index = firstIndex(from: start) { $0.equal(byte) }
        return index < count ? index : nil
    }

    /// The index of the first byte from `start` on that `marks` picks out, or else the count.
    @inlinable @inline(__always) package func firstIndex(from start: Int, where marks: (Lanes) -> Lanes.Marks) -> Int {
        precondition(start >= 0)
        @inline(__always) func marked(at index: Int) -> UInt32 {
            marks(Lanes(bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: index, as: SIMD16<UInt8>.self))).bits
        }
        var index = start
        guard count >= 16 else {
            while index < count, marks(Lanes(repeating: self[index])).bits == 0 { index &+= 1 }
            return index
        }
        while index <= count &- 16 {
            let bits = marked(at: index)
            if bits != 0 { return index &+ bits.trailingZeroBitCount }
            index &+= 16
        }
        guard index < count else { return index }
        // The last sixteen bytes overlap some that are already passed, whose marks are shifted out.
        let bits = marked(at: count &- 16) &>> UInt32(truncatingIfNeeded: index &+ 16 &- count)
        return bits == 0 ? count : index &+ bits.trailingZeroBitCount
    }
}
