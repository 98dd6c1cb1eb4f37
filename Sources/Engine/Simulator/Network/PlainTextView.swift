import SquallCore

/// Shows a connection that has TLS as a capture has it: in plain text, as if there had been no handshake.
struct PlainTextView {
    /// The sequence numbers of each direction's handshake.
    private var handshakes: [Flow: Range<Int>] = [:]

    /// Call it for each SYN of such a connection.
    mutating func add(syn: Packet) {
        let size = TLS.handshakeSize(ofClient: !syn.segment.flags.contains(.ack))
        handshakes[syn.flow] = syn.segment.end..<syn.segment.end + size
    }

    /// Nil for a packet that only carries or acknowledges the handshake.
    func show(_ packet: Packet) -> Packet? {
        guard let own = handshakes[packet.flow] else { return packet }
        var segment = packet.segment
        let other = handshakes[packet.flow.reversed] ?? 0..<0
        let blocks = segment.sackBlocks.map { other.removed(from: $0.lowerBound)..<other.removed(from: $0.upperBound) }
            .filter { !$0.isEmpty }
        let isBare = segment.flags == .ack && segment.payload.isEmpty && blocks.isEmpty
        let acknowledgesHandshake =
            other.contains(segment.acknowledgement - 1)
            || other.contains(segment.acknowledgement) && segment.sackCount > 0
        guard !segment.isHandshake, !(isBare && acknowledgesHandshake) else { return nil }

        segment.sequence = own.removed(from: segment.sequence)
        segment.acknowledgement = other.removed(from: segment.acknowledgement)
        segment.sackBlocks = blocks
        return Packet(segment, on: packet.flow)
    }
}

extension Range<Int> {
    /// What the sequence number would be if this range were not in the stream.
    fileprivate func removed(from sequence: Int) -> Int {
        sequence - Swift.min(Swift.max(sequence - lowerBound, 0), count)
    }
}
