import SquallCore

/// A queue of byte ranges, linked through one pool that all connections share: an idle one holds no memory.
struct ChunkQueue {
    struct Node {
        var bytes: Bytes
        var next: Int32
    }

    typealias Pool = Slab<Node>

    private var head: Int32 = -1
    private var tail: Int32 = -1

    var isEmpty: Bool { head < 0 }

    func first(in pool: borrowing Pool) -> Bytes { pool[head].bytes }

    func prefetchFirst(in pool: borrowing Pool) { if !isEmpty { pool.prefetch(head) } }

    func firstCount(in pool: borrowing Pool) -> Int { pool[head].bytes.count }

    @inline(__always) mutating func append(_ bytes: consuming Bytes, _ pool: inout Pool) {
        let node = pool.insert(Node(bytes: bytes, next: -1))
        if isEmpty { head = node } else { pool[tail].next = node }
        tail = node
    }

    @inline(__always) @discardableResult mutating func removeFirst(_ pool: inout Pool) -> Bytes {
        let node = pool.remove(head)
        head = node.next
        return node.bytes
    }

    /// Removes `count` bytes, copying only if they span chunks.
    mutating func remove(bytes count: Int, _ pool: inout Pool) -> Bytes {
        var taken = removeFromFirst(upTo: count, &pool)
        while taken.count < count { taken.append(removeFromFirst(upTo: count - taken.count, &pool)) }
        return taken
    }

    private mutating func removeFromFirst(upTo count: Int, _ pool: inout Pool) -> Bytes {
        firstCount(in: pool) <= count ? removeFirst(&pool) : pool[head].bytes.take(count)
    }

    /// Moves all of `other` to the front.
    mutating func prepend(_ other: inout ChunkQueue, _ pool: inout Pool) {
        guard !other.isEmpty else { return }
        if isEmpty { tail = other.tail } else { pool[other.tail].next = head }
        head = other.head
        other = ChunkQueue()
    }

    mutating func removeAll(_ pool: inout Pool) {
        while !isEmpty { removeFirst(&pool) }
    }
}
