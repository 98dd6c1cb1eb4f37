import SquallCore

/// What has been written and not yet sent, which it cuts into segments.
struct SendQueue {
    enum Stage {
        /// Writes wait for the last flight of a TLS handshake.
        case handshake
        /// The first write after it leaves whatever the congestion window. Rules and captures do not see the handshake,
        /// and so would take a write that waited behind it for one that was never made.
        case firstRecord
        case stream
    }

    private enum End {
        case open, closing, closed
    }

    private var count: Int = 0
    private var chunks: ChunkQueue = ChunkQueue()
    /// Bytes of a TLS handshake, which go ahead of all writes.
    private var handshakeCount: UInt16 = 0
    /// What TLS adds to each write.
    private(set) var recordOverhead: UInt8 = 0
    private(set) var stage: Stage = .stream
    private var end: End = .open

    var isClosing: Bool { end != .open }
    var hasSentFin: Bool { end == .closed }
    var isEmpty: Bool { count == 0 && handshakeCount == 0 && end != .closing }

    /// At most how many bytes the next segment has, or nil if there is none. The FIN has none.
    var nextSize: Int? {
        guard handshakeCount == 0 else { return min(Int(handshakeCount), Segment.maximumSize) }
        return isEmpty || stage == .handshake ? nil : min(count, Segment.maximumSize)
    }

    /// Whether the next segment may leave though the congestion window is full, as Linux lets a FIN.
    var isUrgent: Bool { nextSize == 0 || stage == .firstRecord && count > 0 }

    mutating func startTLS() {
        recordOverhead = TLS.recordOverhead
        stage = .handshake
    }

    mutating func append(_ flight: TLS.Flight) {
        handshakeCount += flight.size
        if flight.isLast { stage = .firstRecord }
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
        stage = .stream
        if size == 0 { end = .closed }
        let chunk = chunks.removeSegment(upTo: size, &pool)
        count -= chunk.bytes.count
        return chunk
    }

    mutating func discard(_ pool: inout ChunkQueue.Pool) { chunks.removeAll(&pool) }
}
