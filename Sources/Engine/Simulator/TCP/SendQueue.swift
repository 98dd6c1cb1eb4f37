import SquallCore

/// What has been written and not yet sent, which it cuts into segments.
struct SendQueue {
    private enum End {
        case open, closing, closed
    }

    private var count: Int = 0
    private var chunks: ChunkQueue = ChunkQueue()
    /// Bytes of a TLS handshake, which go ahead of all writes.
    private var handshakeCount: UInt16 = 0
    /// What TLS adds to each write.
    private(set) var recordOverhead: UInt8 = 0
    private(set) var awaitsHandshake: Bool = false
    private var end: End = .open

    var isClosing: Bool { end != .open }
    var hasSentFin: Bool { end == .closed }
    var isEmpty: Bool { count == 0 && handshakeCount == 0 && end != .closing }

    /// At most how many bytes the next segment has, or nil if there is none. The FIN has none.
    var nextSize: Int? {
        guard handshakeCount == 0 else { return min(Int(handshakeCount), Segment.maximumSize) }
        return isEmpty || awaitsHandshake ? nil : min(count, Segment.maximumSize)
    }

    /// Holds writes back until the last flight.
    mutating func startTLS() {
        recordOverhead = TLS.recordOverhead
        awaitsHandshake = true
    }

    mutating func append(_ flight: TLS.Flight) {
        handshakeCount += flight.size
        awaitsHandshake = !flight.isLast
    }

    mutating func append(_ bytes: consuming Bytes, _ pool: inout ChunkQueue.Pool) {
        count += bytes.count
        while !bytes.isEmpty {
            let record = bytes.take(recordOverhead == 0 ? bytes.count : min(bytes.count, TLS.largestRecord))
            chunks.append(Chunk(bytes: record, overhead: UInt16(recordOverhead)), &pool)
        }
    }

    mutating func close() { end = .closing }

    /// `size` is no more than `nextSize`.
    mutating func removeSegment(upTo size: Int, _ pool: inout ChunkQueue.Pool) -> Chunk {
        if handshakeCount > 0 {
            handshakeCount -= UInt16(size)
            return Chunk(bytes: TLS.filler.slice(0..<size), isHandshake: true)
        }
        if size == 0 { end = .closed }
        let chunk = chunks.removeSegment(upTo: size, &pool)
        count -= chunk.bytes.count
        return chunk
    }

    mutating func discard(_ pool: inout ChunkQueue.Pool) { chunks.removeAll(&pool) }
}
