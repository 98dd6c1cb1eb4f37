/// The payloads of another queue's entries. The copies of a broadcast share one, and so count no references.
@usableFromInline package struct PayloadQueue: ~Copyable {
    /// The first is that of the entry that was read last.
    @usableFromInline var payloads: Queue<Bytes> = Queue()

    // A buffer of its own, since all empty ones are the same range.
    package init() { payloads.append(Bytes([0])) }

    /// That of the entry that was read last.
    @inlinable package var current: Bytes {
        @inline(__always) unsafeAddress { payloads.firstAddress }
    }

    @inlinable package func ends(with bytes: borrowing Bytes) -> Bool {
        payloads[payloads.count &- 1].isSameRange(as: bytes)
    }

    /// Returns true if the bytes are one more copy of those before. The reader must ``advance()`` for any others.
    @inlinable @inline(__always) package mutating func appendOrRepeat(_ bytes: borrowing Bytes) -> Bool {
        if ends(with: bytes) { return true }
        payloads.append(copy bytes)
        return false
    }

    @inlinable package mutating func advance() { _ = payloads.removeFirst() }
}
