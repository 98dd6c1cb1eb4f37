/// A range of a shared buffer. Copying and slicing are free, so a broadcast is encoded only once.
public struct Bytes: Sendable {
    /// Nil while empty, which spares the many empty values their reference counting.
    @usableFromInline var storage: [UInt8]?
    @usableFromInline var offset: UInt32
    @usableFromInline var length: UInt32

    @inlinable public init() { (offset, length) = (0, 0) }

    @inlinable public init(_ storage: consuming [UInt8]) {
        offset = 0
        length = UInt32(storage.count)
        self.storage = storage
    }

    public init(_ text: String) {
        var text = text
        self.init(text.withUTF8 { Array($0) })
    }

    @inlinable public var span: Span<UInt8> {
        @inline(__always) @_lifetime(borrow self) borrowing get {
            // The storage outlives the span, and every change of the range is checked to lie within it.
            let start = storage?.withUnsafeBufferPointer { $0.baseAddress }?.advanced(by: Int(offset))
            return _overrideLifetime(UnsafeBufferPointer(start: start, count: Int(length)).span, borrowing: self)
        }
    }

    /// The bytes as UTF-8, with anything invalid replaced.
    public var text: String { span.withUnsafeBufferPointer { String(decoding: $0, as: UTF8.self) } }

    @inlinable @inline(__always) public func slice(_ range: Range<Int>) -> Bytes {
        precondition(range.lowerBound >= 0 && range.upperBound <= count)
        var slice = self
        slice.offset += UInt32(truncatingIfNeeded: range.lowerBound)
        slice.length = UInt32(truncatingIfNeeded: range.count)
        return slice
    }

    /// Whether the two are the very same range of one buffer, which is cheaper to tell than equality.
    @inlinable package func isSameRange(as other: borrowing Bytes) -> Bool { span.isIdentical(to: other.span) }

    /// Drops the first `count` bytes, and lets go of the buffer with the last of them.
    @inlinable public mutating func skip(_ count: Int) {
        precondition(count >= 0 && count <= self.count)
        offset += UInt32(truncatingIfNeeded: count)
        length -= UInt32(truncatingIfNeeded: count)
        if length == 0 { self = Bytes() }
    }

    /// Removes the first `count` bytes and returns them.
    @inlinable public mutating func take(_ count: Int) -> Bytes {
        let head = slice(0..<count)
        skip(count)
        return head
    }

    /// Shares `other` when this is empty, and otherwise takes amortised linear time.
    @inlinable public mutating func append(_ other: Bytes) {
        if length == 0 { self = other } else { appendByCopying(other) }
    }

    @usableFromInline mutating func appendByCopying(_ other: Bytes) {
        if count != storage?.count { self = Bytes(Array(self)) }
        storage?.append(other.span)
        length += other.length
    }
}

extension Bytes: RandomAccessCollection {
    @inlinable public var startIndex: Int { 0 }
    @inlinable public var endIndex: Int { Int(length) }
    @inlinable public var count: Int { Int(length) }
    @inlinable public var isEmpty: Bool { length == 0 }

    @inlinable public subscript(position: Int) -> UInt8 { span[position] }

    @inlinable public func withContiguousStorageIfAvailable<Result>(
        _ body: (UnsafeBufferPointer<UInt8>) throws -> Result
    ) rethrows -> Result? {
        try span.withUnsafeBufferPointer(body)
    }
}

extension Bytes: Hashable, CustomStringConvertible {
    public var description: String { text }

    public static func == (a: Bytes, b: Bytes) -> Bool { a.span.equals(b.span) }

    public func hash(into hasher: inout Hasher) { span.withUnsafeBytes { hasher.combine(bytes: $0) } }
}
