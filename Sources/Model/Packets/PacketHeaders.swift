import SquallCore

/// All that a capture shows of a packet but its payload. It holds no reference, so a copy costs only its bytes.
@usableFromInline package struct PacketHeaders {
    @usableFromInline package let addresses: Flow
    @usableFromInline package let sequence: UInt32
    @usableFromInline package let acknowledgement: UInt32
    /// In bytes, before scaling.
    @usableFromInline package let window: Int32
    @usableFromInline package let timestamp: UInt32
    @usableFromInline package let echo: UInt32
    /// With the Ethernet, IPv4 and TCP headers, and the payload.
    @usableFromInline package let frameSize: Int32
    @usableFromInline package let hasPayload: Bool
    @usableFromInline package let optionsSize: UInt8
    @usableFromInline package let flags: Segment.Flags
    /// Where each block of a selective acknowledgement begins and ends.
    @usableFromInline package var sackEdges: InlineArray<6, UInt32>
    @usableFromInline package var sackEdgeCount: UInt8

    package init(_ segment: borrowing Segment, between addresses: Flow) {
        self.init(withoutSACK: segment, between: addresses)
        for block in segment.sackBlocks {
            sackEdges[Int(sackEdgeCount)] = UInt32(truncatingIfNeeded: block.lowerBound)
            sackEdges[Int(sackEdgeCount) + 1] = UInt32(truncatingIfNeeded: block.upperBound)
            sackEdgeCount += 2
        }
    }

    /// For a segment that has no such blocks. It makes no call, and so reads the segment where it lies.
    @inlinable package init(withoutSACK segment: borrowing Segment, between addresses: Flow) {
        self.addresses = addresses
        sequence = UInt32(truncatingIfNeeded: segment.sequence)
        acknowledgement = UInt32(truncatingIfNeeded: segment.acknowledgement)
        window = segment.window
        timestamp = segment.timestamp
        echo = segment.echo
        frameSize = Int32(segment.frameSize.bytes)
        hasPayload = !segment.payload.isEmpty
        optionsSize = UInt8(segment.optionsSize)
        flags = segment.flags
        sackEdges = InlineArray(repeating: 0)
        sackEdgeCount = 0
    }
}
