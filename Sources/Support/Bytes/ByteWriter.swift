/// Fills a buffer that was made large enough. A short write is a few instructions, where an array's is a call.
@usableFromInline package struct ByteWriter: ~Copyable {
    @usableFromInline let buffer: UnsafeMutableRawBufferPointer
    @usableFromInline var count: Int = 0

    /// The most that ``write(decimal:)`` takes.
    @inlinable package static var decimalLimit: Int { 20 }

    @inlinable init(_ buffer: UnsafeMutableRawBufferPointer) { self.buffer = buffer }

    @inlinable @inline(__always) package mutating func write(_ byte: UInt8) { claim(1)[0] = byte }

    @inlinable @inline(__always) package mutating func write(_ literal: StaticString) {
        claim(literal.utf8CodeUnitCount).copyMemory(
            from: UnsafeRawBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount))
    }

    @inlinable @inline(__always) package mutating func write(_ bytes: Span<UInt8>) {
        let target = claim(bytes.count)
        bytes.withUnsafeBytes { target.copyMemory(from: $0) }
    }

    @inlinable @inline(__always) package mutating func write<Number: FixedWidthInteger & BitwiseCopyable>(
        bigEndian number: Number
    ) {
        claim(MemoryLayout<Number>.size).storeBytes(of: number.bigEndian, as: Number.self)
    }

    @inlinable package mutating func write(decimal number: Int) {
        if number < 0 { write("-") }
        var (length, rest) = (1, number.magnitude)
        var probe = rest
        while probe >= 10 { (length, probe) = (length &+ 1, probe / 10) }
        let target = claim(length)
        for index in (0..<length).reversed() {
            (target[index], rest) = (UInt8(truncatingIfNeeded: 0x30 &+ rest % 10), rest / 10)
        }
    }

    /// Copies from `start` up to the first byte that `marks` picks out, and returns its index or else the count.
    @inlinable @inline(always)
    package mutating func write(_ bytes: Span<UInt8>, from start: Int, until marks: (Lanes) -> Lanes.Marks) -> Int {
        precondition(start >= 0)
        var index = start
        // A block is stored whole, and only its unmarked start is kept.
        while index <= bytes.count &- 16, count <= buffer.count &- 16 {
            let block = bytes.bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: index, as: SIMD16<UInt8>.self)
            buffer.storeBytes(of: block, toByteOffset: count, as: SIMD16<UInt8>.self)
            let kept = (marks(Lanes(block)).bits | 1 << 16).trailingZeroBitCount
            (index, count) = (index &+ kept, count &+ kept)
            if kept < 16 { return index }
        }
        let end = bytes.firstIndex(from: index, where: marks)
        for index in index..<end { write(bytes[index]) }
        return end
    }

    /// Two lower-case hexadecimal digits.
    @inlinable @inline(__always) package mutating func write(hex byte: UInt8) {
        let target = claim(2)
        (target[0], target[1]) = (Self.hexDigit(byte >> 4), Self.hexDigit(byte & 15))
    }

    @inlinable package mutating func write(hex bytes: Span<UInt8>) {
        let target = claim(2 * bytes.count)
        for index in bytes.indices {
            target[2 &* index] = Self.hexDigit(bytes[index] >> 4)
            target[2 &* index &+ 1] = Self.hexDigit(bytes[index] & 15)
        }
    }

    /// Without a table, so that a loop takes many bytes at a time.
    @inlinable static func hexDigit(_ value: UInt8) -> UInt8 { value &+ (value < 10 ? 0x30 : 0x57) }

    /// Lends the next `length` bytes to a function that fills them all.
    @inlinable @inline(__always) package mutating func write(_ length: Int, by fill: (UnsafeMutableRawPointer?) -> Void)
    {
        fill(claim(length).baseAddress)
    }

    /// XORs the last `length` bytes with the mask over and over, eight bytes at a time.
    @inlinable package mutating func apply(mask: UInt32, toLast length: Int) {
        precondition(length >= 0 && length <= count)
        let wide = UInt64(mask) << 32 | UInt64(mask)
        var index = count - length
        while index &+ 8 <= count {
            let word = buffer.loadUnaligned(fromByteOffset: index, as: UInt64.self)
            buffer.storeBytes(of: word ^ wide.bigEndian, toByteOffset: index, as: UInt64.self)
            index &+= 8
        }
        for offset in 0..<count &- index {
            buffer[index &+ offset] ^= UInt8(truncatingIfNeeded: wide &>> (56 &- 8 &* offset))
        }
    }

    @inlinable @inline(__always) mutating func claim(_ length: Int) -> UnsafeMutableRawBufferPointer {
        precondition(length <= buffer.count &- count)
        defer { count &+= length }
        return UnsafeMutableRawBufferPointer(start: buffer.baseAddress?.advanced(by: count), count: length)
    }
}

extension Bytes {
    @inlinable @inline(__always) package init(capacity: Int, writing body: (inout ByteWriter) -> Void) {
        self.init(capacity: capacity)
        var writer = ByteWriter(
            UnsafeMutableRawBufferPointer(start: UnsafeMutablePointer(mutating: start), count: capacity))
        body(&writer)
        length = UInt32(truncatingIfNeeded: writer.count)
    }

    @usableFromInline package init(decimal number: Int) {
        self.init(capacity: ByteWriter.decimalLimit) { $0.write(decimal: number) }
    }

    /// The same bytes, without keeping much more of a buffer alive.
    @usableFromInline package var compacted: Bytes { storage?.header ?? 0 <= count + 64 ? self : Bytes(copying: span) }
}

extension InlineArray where Element == UInt8 {
    /// For bytes of a known number, which then need no heap.
    @inlinable @inline(__always) package init(writing body: (inout ByteWriter) -> Void) {
        self.init(repeating: 0)
        withUnsafeMutableBytes(of: &self) { buffer in
            var writer = ByteWriter(buffer)
            body(&writer)
        }
    }
}
