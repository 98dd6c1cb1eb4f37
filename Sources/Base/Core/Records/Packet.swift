/// The addresses of one direction of a connection.
package struct Flow: Hashable, Sendable {
    package let source: Endpoint
    package let destination: Endpoint

    package init(from source: Endpoint, to destination: Endpoint) {
        self.source = source
        self.destination = destination
    }

    package var reversed: Flow { Flow(from: destination, to: source) }
}

/// A TCP segment. Sequence numbers are 64 bits wide so that they never wrap; a capture keeps the low 32.
package struct Segment: Sendable {
    /// The raw values are those of the TCP header.
    package struct Flags: OptionSet, Sendable {
        package let rawValue: UInt8

        package init(rawValue: UInt8) { self.rawValue = rawValue }

        package static var fin: Flags { Flags(rawValue: 0x01) }
        package static var syn: Flags { Flags(rawValue: 0x02) }
        package static var reset: Flags { Flags(rawValue: 0x04) }
        package static var push: Flags { Flags(rawValue: 0x08) }
        package static var ack: Flags { Flags(rawValue: 0x10) }
    }

    package static var maximumSize: Int { 1460 }
    /// The shift that both SYNs announce, which lets 16 bits describe a whole buffer.
    package static var windowScale: Int { 3 }

    package var payload: Bytes
    package var sequence: Int
    package var acknowledgement: Int
    /// In bytes, before scaling.
    package var window: Int32
    package var flags: Flags
    package var isRetransmission: Bool

    package init(
        _ flags: Flags, sequence: Int, acknowledgement: Int = 0, window: Int = 0, payload: Bytes = Bytes(),
        isRetransmission: Bool = false
    ) {
        self.payload = payload
        self.sequence = sequence
        self.acknowledgement = acknowledgement
        self.window = Int32(window)
        self.flags = flags
        self.isRetransmission = isRetransmission
    }

    /// The sequence number after this segment. A SYN and a FIN each take one.
    package var end: Int { sequence + payload.count + (flags.isDisjoint(with: [.syn, .fin]) ? 0 : 1) }

    /// With the Ethernet, IPv4 and TCP headers, and the options of a SYN.
    package var frameSize: ByteCount { ByteCount(54 + (flags.contains(.syn) ? 8 : 0) + payload.count) }
}

package struct Packet: Sendable {
    package let segment: Segment
    package let flow: Flow

    package init(_ segment: Segment, on flow: Flow) {
        self.segment = segment
        self.flow = flow
    }
}
