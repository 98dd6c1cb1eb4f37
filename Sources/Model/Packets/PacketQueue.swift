import SquallCore

/// Packets on their way to a capture. The copies of a broadcast share one payload here, and so count no references.
@usableFromInline package struct PacketQueue: ~Copyable {
    @usableFromInline struct Entry {
        let time: Instant
        let headers: PacketHeaders
        /// Whether it has a payload, and another than the last that had one.
        let bringsPayload: Bool
    }

    /// That of the last packet to be removed that had one.
    package var payload: Bytes { payloads.current }
    private var entries: Queue<Entry> = Queue()
    @usableFromInline var payloads: PayloadQueue = PayloadQueue()

    package init() {}

    package var isEmpty: Bool { entries.isEmpty }

    /// Whether a packet with this payload has only headers to add.
    @inlinable package func holds(_ payload: borrowing Bytes) -> Bool {
        payload.isEmpty || payloads.ends(with: payload)
    }

    package mutating func append(_ packet: borrowing Packet, at time: Instant) {
        let bringsPayload = !packet.segment.payload.isEmpty && !payloads.appendOrRepeat(packet.segment.payload)
        let headers = PacketHeaders(packet.segment, between: packet.addresses)
        entries.append(Entry(time: time, headers: headers, bringsPayload: bringsPayload))
    }

    /// For a packet whose payload it ``holds(_:)``.
    package mutating func append(_ headers: PacketHeaders, at time: Instant) {
        entries.append(Entry(time: time, headers: headers, bringsPayload: false))
    }

    package mutating func removeFirst() -> (time: Instant, headers: PacketHeaders) {
        let entry = entries.removeFirst()
        if entry.bringsPayload { payloads.advance() }
        return (entry.time, entry.headers)
    }
}
