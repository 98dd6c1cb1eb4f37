import SquallCore

/// A stretch of the stream: a write that waits to be sent, or the content of a segment. An empty one is the FIN.
struct Chunk {
    var bytes: Bytes
    /// What TLS adds to it on the wire.
    var overhead: UInt16 = 0
    var isHandshake: Bool = false
    /// When it was first sent.
    var sentAt: Instant = .start

    /// How many sequence numbers it takes.
    var length: Int { max(bytes.count, 1) }
    var wireSize: Int { bytes.count &+ Int(overhead) }
}

/// A queue of chunks, linked through one pool that all connections share: an idle one holds no memory.
struct ChunkQueue {
    struct Node {
        var chunk: Chunk
        var next: Int32
    }

    typealias Pool = Slab<Node>

    private var head: Int32 = -1
    private var tail: Int32 = -1

    var isEmpty: Bool { head < 0 }

    func firstSentAt(in pool: borrowing Pool) -> Instant { pool[head].chunk.sentAt }

    func prefetchFirst(in pool: borrowing Pool) { if !isEmpty { pool.prefetch(head) } }

    func chunks(in pool: borrowing Pool) -> [Chunk] {
        var chunks: [Chunk] = []
        var node = head
        while node >= 0 {
            chunks.append(pool[node].chunk)
            node = pool[node].next
        }
        return chunks
    }

    @inline(__always) mutating func append(_ chunk: Chunk, _ pool: inout Pool) {
        let node = pool.insert(Node(chunk: chunk, next: -1))
        if isEmpty { head = node } else { pool[tail].next = node }
        tail = node
    }

    @inline(__always) @discardableResult mutating func removeFirst(_ pool: inout Pool) -> Chunk {
        let node = pool.remove(head)
        head = node.next
        return node.chunk
    }

    /// Removes what fits in one segment, up to `count` bytes of the stream. It copies only if they span chunks.
    mutating func removeSegment(upTo count: Int, _ pool: inout Pool) -> Chunk {
        var segment = Chunk(bytes: Bytes())
        while !isEmpty {
            let overhead = pool[head].chunk.overhead
            let room = min(count - segment.bytes.count, Segment.maximumSize - segment.wireSize - Int(overhead))
            guard room > 0 else { break }
            pool[head].chunk.overhead = 0
            let bytes =
                pool[head].chunk.bytes.count <= room ? removeFirst(&pool).bytes : pool[head].chunk.bytes.take(room)
            if segment.bytes.isEmpty { segment.bytes = bytes } else { segment.bytes.append(bytes) }
            segment.overhead += overhead
        }
        return segment
    }

    mutating func removeAll(_ pool: inout Pool) {
        while !isEmpty { removeFirst(&pool) }
    }
}
