import CMemory

/// Sixteen bytes to test at once.
///
/// It uses only the operators between two vectors of one concrete type: the generic ones compile to a loop over lanes.
@usableFromInline package struct Lanes {
    /// The lanes that passed a test.
    @usableFromInline package struct Marks {
        @usableFromInline let mask: SIMDMask<SIMD16<Int8>>

        @inlinable @inline(__always) init(_ mask: SIMDMask<SIMD16<Int8>>) { self.mask = mask }

        @inlinable @inline(__always) package static func | (a: Marks, b: Marks) -> Marks { Marks(a.mask .| b.mask) }

        @inlinable @inline(__always) package static prefix func ! (marks: Marks) -> Marks { Marks(.!marks.mask) }

        /// A bit for each lane, the first lane lowest.
        @inlinable @inline(__always) var bits: UInt32 { squall_lane_bits(unsafeBitCast(mask, to: SIMD16<Int8>.self)) }
    }

    /// Signed, which puts the bytes beyond ASCII below all others.
    @usableFromInline let bytes: SIMD16<Int8>

    @inlinable @inline(__always) init(_ bytes: SIMD16<UInt8>) {
        self.bytes = unsafeBitCast(bytes, to: SIMD16<Int8>.self)
    }

    @inlinable @inline(__always) init(repeating byte: UInt8) { bytes = SIMD16(repeating: Int8(bitPattern: byte)) }

    @inlinable @inline(__always) package func equal(_ byte: UInt8) -> Marks {
        Marks(bytes .== Lanes(repeating: byte).bytes)
    }

    @inlinable @inline(__always) package func flipping(_ bits: UInt8) -> Lanes {
        Lanes(unsafeBitCast(bytes ^ Lanes(repeating: bits).bytes, to: SIMD16<UInt8>.self))
    }

    /// From one ASCII character up to and including another.
    @inlinable @inline(__always) package func within(_ first: Unicode.Scalar, _ last: Unicode.Scalar) -> Marks {
        let (first, last) = (Lanes(repeating: UInt8(ascii: first)), Lanes(repeating: UInt8(ascii: last)))
        return Marks((bytes .>= first.bytes) .& (bytes .<= last.bytes))
    }

    /// Those beyond ASCII, and those of ASCII that are below `byte`.
    @inlinable @inline(__always) package func outsideASCII(orBelow byte: UInt8 = 0) -> Marks {
        Marks(bytes .< Lanes(repeating: byte).bytes)
    }
}
