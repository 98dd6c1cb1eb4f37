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
    @inlinable public func equalsIgnoringCase(_ lowercase: StaticString) -> Bool {
        guard count == lowercase.utf8CodeUnitCount else { return false }
        return indices.allSatisfy { self[$0].lowercased == lowercase.utf8Start[$0] }
    }

    @inlinable public func firstIndex(of byte: UInt8, from start: Int = 0) -> Int? {
        let index = firstIndex(from: start) { $0.equal(byte) }
        return index < count ? index : nil
    }

    /// The index of the first byte from `start` on that `marks` picks out, or else the count.
    @inlinable @inline(__always) public func firstIndex(from start: Int, where marks: (Lanes) -> Lanes.Marks) -> Int {
        precondition(start >= 0)
        @inline(__always) func marked(at index: Int) -> UInt128 {
            marks(Lanes(bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: index, as: SIMD16<UInt8>.self))).bits
        }
        var index = start
        guard count >= 16 else {
            while index < count, marks(Lanes(repeating: self[index])).bits == 0 { index &+= 1 }
            return index
        }
        while index <= count &- 16 {
            let bits = marked(at: index)
            if bits != 0 { return index &+ bits.trailingZeroBitCount >> 3 }
            index &+= 16
        }
        guard index < count else { return index }
        // The last sixteen bytes overlap some that are already passed, whose marks are shifted out.
        let bits = marked(at: count &- 16) &>> ((index &+ 16 &- count) &* 8)
        return bits == 0 ? count : index &+ bits.trailingZeroBitCount >> 3
    }
}
