/// A TCP segment. Sequence numbers are 64 bits wide so that they never wrap; a capture keeps the low 32.
@usableFromInline package struct Segment: Sendable {
    /// The raw values are those of the TCP header. As an `OptionSet`, each literal would allocate an array.
    @usableFromInline package struct Flags: Equatable, Sendable {
        @usableFromInline package let rawValue: UInt8

        @inlinable package init(rawValue: UInt8) { self.rawValue = rawValue }

        /// Whether any of these flags is set.
        @inlinable package func contains(_ flag: Flags) -> Bool { rawValue & flag.rawValue != 0 }
        @inlinable package static func | (a: Flags, b: Flags) -> Flags { Flags(rawValue: a.rawValue | b.rawValue) }
        @inlinable package static func == (a: Flags, b: Flags) -> Bool { a.rawValue == b.rawValue }

        @inlinable package static var fin: Flags { Flags(rawValue: 0x01) }
        @inlinable package static var syn: Flags { Flags(rawValue: 0x02) }
        @inlinable package static var reset: Flags { Flags(rawValue: 0x04) }
        @inlinable package static var push: Flags { Flags(rawValue: 0x08) }
        @inlinable package static var ack: Flags { Flags(rawValue: 0x10) }
    }

    /// What a SYN announces: an Ethernet packet, less the IP and TCP headers.
    @inlinable package static var announcedSize: Int { 1460 }
    /// The timestamps take 12 of those bytes.
    @inlinable package static var maximumSize: Int { announcedSize - 12 }
    /// The shift that both SYNs announce, which lets 16 bits describe the largest buffer.
    @inlinable package static var windowScale: Int { 10 }
    /// As many as fit beside the timestamps.
    @inlinable package static var mostSACKBlocks: Int { 3 }

    @usableFromInline package var payload: Bytes
    /// In bytes, before scaling.
    @usableFromInline package var window: Int32
    @usableFromInline package var sequence: Int
    @usableFromInline package var acknowledgement: Int
    /// The sender's clock in milliseconds, and the latest that it has heard of its peer's (RFC 7323).
    @usableFromInline package var timestamp: UInt32
    @usableFromInline package var echo: UInt32
    /// What TLS adds to the payload. These bytes cross the links, but have no sequence numbers.
    @usableFromInline package var overhead: UInt16
    @usableFromInline package var flags: Flags
    @usableFromInline package var isRetransmission: Bool = false
    /// Whether the payload only stands for so many bytes of a TLS handshake.
    @usableFromInline package var isHandshake: Bool = false
    /// Nil rather than empty, which spares the usual segment some reference counting.
    @usableFromInline var blocks: [Range<Int>]?

    @inlinable package init(
        _ flags: Flags, sequence: Int, acknowledgement: Int = 0, window: Int = 0, timestamp: UInt32 = 0,
        echo: UInt32 = 0, payload: consuming Bytes = Bytes(), overhead: UInt16 = 0
    ) {
        self.payload = payload
        self.sequence = sequence
        self.acknowledgement = acknowledgement
        self.window = Int32(truncatingIfNeeded: window)
        self.timestamp = timestamp
        self.echo = echo
        self.overhead = overhead
        self.flags = flags
    }

    /// The sequence number after this segment. A SYN and a FIN each take one.
    @inlinable package var end: Int { sequence &+ payload.count &+ (flags.contains(.syn | .fin) ? 1 : 0) }

    /// What has arrived beyond a hole, the latest first (RFC 2018).
    package var sackBlocks: [Range<Int>] {
        get { blocks ?? [] }
        set { blocks = newValue.isEmpty ? nil : newValue }
    }

    @inlinable package var sackCount: Int { blocks?.count ?? 0 }

    /// Whether the first block tells of a segment that has arrived twice (RFC 2883).
    package var reportsDuplicate: Bool {
        guard let blocks else { return false }
        return blocks[0].lowerBound < acknowledgement || blocks.count > 1 && blocks[1].contains(blocks[0])
    }

    package var reportsHole: Bool { blocks.map { $0.count > 1 || $0[0].lowerBound > acknowledgement } ?? false }

    @inlinable package var optionsSize: Int {
        guard !flags.contains(.syn | .reset) else { return flags.contains(.syn) ? 20 : 0 }
        return sackCount == 0 ? 12 : 16 &+ 8 &* sackCount
    }

    /// In a capture: with the Ethernet, IPv4 and TCP headers.
    @inlinable package var frameSize: ByteCount { ByteCount(54 &+ optionsSize &+ payload.count) }

    /// On a link.
    @inlinable package var wireSize: ByteCount { ByteCount(frameSize.bytes &+ Int(overhead)) }
}
