extension UInt8 {
    @inlinable package var isDigit: Bool { self &- 0x30 < 10 }
    @inlinable package var isLetter: Bool { (self | 0x20) &- 0x61 < 26 }
    @inlinable package var lowercased: UInt8 { isLetter ? self | 0x20 : self }

    @inlinable package var hexDigitValue: UInt8? {
        isDigit ? self - 0x30 : (self | 0x20) &- 0x61 < 6 ? (self | 0x20) - 0x57 : nil
    }

    @inlinable @inline(__always) package func isOne(of characters: StaticString) -> Bool {
        UnsafeBufferPointer(start: characters.utf8Start, count: characters.utf8CodeUnitCount).contains(self)
    }

    @inlinable package static func == (byte: UInt8, character: Unicode.Scalar) -> Bool { byte == character.value }
    @inlinable package static func != (byte: UInt8, character: Unicode.Scalar) -> Bool { byte != character.value }
    @inlinable package static func ~= (character: Unicode.Scalar, byte: UInt8) -> Bool { byte == character.value }
}

extension UInt64 {
    /// With each of its bytes that is a capital letter in lower case.
    @inlinable @inline(__always) var lowercasedBytes: UInt64 {
        // Adding to the low seven bits of a byte carries into its eighth just if it is at least a certain value.
        let (each, low) = (0x0101_0101_0101_0101 as UInt64, self & 0x7f7f_7f7f_7f7f_7f7f)
        let capitals = (low &+ each &* (0x80 - 0x41)) & ~(low &+ each &* (0x80 - 0x5b)) & ~self & (each &* 0x80)
        return self | capitals >> 2
    }
}
