/// Appending takes amortised linear time, and copies nothing old while this value alone holds its buffer.
extension Bytes {
    /// Empty, with room for `capacity` bytes.
    @inlinable package init(capacity: Int) {
        self.init()
        guard capacity > 0 else { return }
        let buffer = ByteStorage.make(capacity: capacity)
        start = UnsafePointer(buffer.start)
        storage = buffer
    }

    /// Keeps the buffer, to be written again.
    @inlinable package mutating func removeAll() {
        if let storage { start = UnsafePointer(storage.start) }
        length = 0
    }

    /// Shares `other` when this is empty and has no room for it.
    @inlinable @inline(__always) public mutating func append(_ other: Bytes) {
        if length == 0 && (storage == nil || !hasRoom(for: other.count)) { self = other } else { append(other.span) }
    }

    @usableFromInline package mutating func append(_ bytes: Span<UInt8>) {
        if !bytes.isEmpty { append(atMost: bytes.count) { $0.write(bytes) } }
    }

    @inlinable package mutating func append(_ byte: UInt8) { append(atMost: 1) { $0.write(byte) } }

    @usableFromInline package mutating func append(text: String) {
        var text = text
        text.withUTF8 { append($0.span) }
    }

    @usableFromInline package mutating func append(decimal number: Int) {
        append(atMost: ByteWriter.decimalLimit) { $0.write(decimal: number) }
    }

    /// Two lower-case hexadecimal digits.
    @usableFromInline package mutating func append(hex byte: UInt8) { append(atMost: 2) { $0.write(hex: byte) } }

    @usableFromInline package mutating func append(hex bytes: Span<UInt8>) {
        append(atMost: 2 * bytes.count) { $0.write(hex: bytes) }
    }

    @inlinable @inline(__always)
    package mutating func append(atMost limit: Int, writing body: (inout ByteWriter) -> Void) {
        if !hasRoom(for: limit) { move(toCapacity: Swift.max(2 * count, count + limit)) }
        let end = UnsafeMutablePointer(mutating: start) + count
        var writer = ByteWriter(UnsafeMutableRawBufferPointer(start: end, count: limit))
        body(&writer)
        length &+= UInt32(truncatingIfNeeded: writer.count)
    }

    @inlinable @inline(__always) mutating func hasRoom(for extra: Int) -> Bool {
        isKnownUniquelyReferenced(&storage) && extra <= (storage?.capacity(from: start) ?? 0) &- count
    }

    @usableFromInline @inline(never) mutating func move(toCapacity capacity: Int) {
        self = Bytes(capacity: capacity) { $0.write(span) }
    }
}
