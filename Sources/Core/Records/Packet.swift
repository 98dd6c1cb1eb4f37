/// The addresses of one direction of a connection.
@usableFromInline package struct Flow: Hashable, Sendable {
    @usableFromInline package let source: Endpoint
    @usableFromInline package let destination: Endpoint

    @inlinable package init(from source: Endpoint, to destination: Endpoint) {
        self.source = source
        self.destination = destination
    }

    @inlinable package var reversed: Flow { Flow(from: destination, to: source) }

    @inlinable package static func == (a: Flow, b: Flow) -> Bool {
        a.source == b.source && a.destination == b.destination
    }

    @inlinable package func add(to fingerprint: inout Fingerprint) { fingerprint.add(source.bits, destination.bits) }
}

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

    @inlinable package static var maximumSize: Int { 1460 }
    /// The shift that both SYNs announce, which lets 16 bits describe a whole buffer.
    @inlinable package static var windowScale: Int { 3 }

    @usableFromInline package var payload: Bytes
    @usableFromInline package var sequence: Int
    @usableFromInline package var acknowledgement: Int
    /// In bytes, before scaling.
    @usableFromInline package var window: Int32
    @usableFromInline package var flags: Flags
    @usableFromInline package var isRetransmission: Bool

    @inlinable package init(
        _ flags: Flags, sequence: Int, acknowledgement: Int = 0, window: Int = 0, payload: consuming Bytes = Bytes(),
        isRetransmission: Bool = false
    ) {
        self.payload = payload
        self.sequence = sequence
        self.acknowledgement = acknowledgement
        self.window = Int32(truncatingIfNeeded: window)
        self.flags = flags
        self.isRetransmission = isRetransmission
    }

    /// The sequence number after this segment. A SYN and a FIN each take one.
    @inlinable package var end: Int { sequence &+ payload.count &+ (flags.contains(.syn | .fin) ? 1 : 0) }

    /// With the Ethernet, IPv4 and TCP headers, and the options of a SYN.
    @inlinable package var frameSize: ByteCount { ByteCount(54 + (flags.contains(.syn) ? 8 : 0) + payload.count) }
}

@usableFromInline package struct Packet: Sendable {
    @usableFromInline package let segment: Segment
    @usableFromInline package let flow: Flow

    @inlinable package init(_ segment: consuming Segment, on flow: Flow) {
        self.segment = segment
        self.flow = flow
    }
}
