import SquallCodecs
import SquallCore

/// The 16 bytes that name a user or a message.
struct Identifier: Hashable {
    static var size: Int { 16 }
    static var nobody: Identifier { Identifier(0, 0) }

    /// Its bytes, in the order in which they are loaded.
    let first: UInt64
    let second: UInt64

    init(_ first: UInt64, _ second: UInt64) { (self.first, self.second) = (first, second) }

    init(_ bytes: Span<UInt8>, at offset: Int = 0) {
        self.init(bytes.word(at: offset), bytes.word(at: offset + 8))
    }

    /// A UUID of version 4.
    init(using random: inout RandomStream) {
        self.init(random.next() & ~(0xf0 << 48) | 0x40 << 48, random.next() & ~0xc0 | 0x80)
    }

    /// A UUID, or a name of printable ASCII that is short enough to end in a zero. Names make scenarios easier to read.
    init?(parsing text: Bytes) {
        var number: UInt128 = 0
        if text.count == 36 {
            for index in text.indices {
                if index == 8 || index == 13 || index == 18 || index == 23 {
                    guard text[index] == "-" else { return nil }
                } else {
                    guard let digit = text[index].hexDigitValue else { return nil }
                    number = number << 4 | UInt128(digit)
                }
            }
        } else {
            guard (1..<Self.size).contains(text.count), text.allSatisfy(Self.isPrintable) else { return nil }
            for index in 0..<Self.size { number = number << 8 | UInt128(index < text.count ? text[index] : 0) }
        }
        self.init(UInt64(number >> 64).byteSwapped, UInt64(truncatingIfNeeded: number).byteSwapped)
    }

    var bytes: Bytes { Bytes(capacity: Self.size) { write(to: &$0) } }

    /// For a ``NumberMap``.
    var key: Int { Int(truncatingIfNeeded: first &+ second &* 0x9e37_79b9_7f4a_7c15) }

    /// What stands for a user in a track list.
    var tag: UInt32 { withUnsafeBytes(of: (first.littleEndian, second.littleEndian), Zlib.crc32) }

    var text: Bytes {
        if second >> 56 == 0, case let bytes = bytes, case let name = bytes.prefix(while: Self.isPrintable),
            !name.isEmpty, bytes[name.endIndex...].allSatisfy({ $0 == 0 })
        {
            return bytes.slice(name.indices)
        }
        return Bytes(capacity: 36) { writer in
            for index in 0..<Self.size {
                if index >= 4, index <= 10, index.isMultiple(of: 2) { writer.write(UInt8(ascii: "-")) }
                writer.write(hex: UInt8(truncatingIfNeeded: (index < 8 ? first : second) >> (index % 8 * 8)))
            }
        }
    }

    func write(to writer: inout ByteWriter) {
        writer.write(littleEndian: first)
        writer.write(littleEndian: second)
    }

    private static func isPrintable(_ byte: UInt8) -> Bool { (0x20..<0x7f).contains(byte) }
}

extension ByteWriter {
    mutating func write<Number: FixedWidthInteger & BitwiseCopyable>(littleEndian number: Number) {
        write(bigEndian: number.byteSwapped)
    }
}

extension Span<UInt8> {
    /// Four bytes in little-endian order, with at least four before them.
    func halfWord(endingAt end: Int) -> UInt32 { UInt32(truncatingIfNeeded: word(at: end - 8) >> 32) }
}
