import SquallCore

/// Puts Ethernet II, IPv4 and TCP headers on a packet.
enum EthernetFrame {
    private static var ipStart: Int { 14 }
    private static var tcpStart: Int { 34 }
    private static var tcpProtocol: UInt8 { 6 }

    /// Replaces the contents of `frame`.
    static func write(_ packet: Packet, to frame: inout [UInt8]) {
        let (segment, source, destination) = (packet.segment, packet.flow.source, packet.flow.destination)
        let isSyn = segment.flags.contains(.syn)
        let tcpLength = segment.frameSize.bytes - tcpStart
        frame.removeAll(keepingCapacity: true)

        // Locally administered addresses that end in the host's IP address.
        frame.append(bigEndian: 0x0200 as UInt16)
        frame.append(bigEndian: destination.node.ipv4)
        frame.append(bigEndian: 0x0200 as UInt16)
        frame.append(bigEndian: source.node.ipv4)
        frame.append(bigEndian: 0x0800 as UInt16)

        frame.append(bigEndian: 0x4500_0000 | UInt32(20 + tcpLength))
        // "Don't fragment", which leaves the identification free to be zero (RFC 6864).
        frame.append(bigEndian: 0x0000_4000 as UInt32)
        frame.append(bigEndian: 64 << 24 | UInt32(tcpProtocol) << 16)
        frame.append(bigEndian: source.node.ipv4)
        frame.append(bigEndian: destination.node.ipv4)
        storeChecksum(from: ipStart, adding: 0, at: ipStart + 10, in: &frame)

        frame.append(bigEndian: UInt32(source.port) << 16 | UInt32(destination.port))
        frame.append(bigEndian: UInt32(truncatingIfNeeded: segment.sequence))
        frame.append(bigEndian: UInt32(truncatingIfNeeded: segment.acknowledgement))
        frame.append(bigEndian: (isSyn ? 0x7000 : 0x5000) | UInt16(segment.flags.rawValue))
        frame.append(bigEndian: UInt16(isSyn ? segment.window : segment.window >> Segment.windowScale))
        frame.append(bigEndian: 0 as UInt32)
        if isSyn {
            // The maximum segment size, a no-op for alignment, and the window scale.
            frame.append(bigEndian: 0x0204_0000 | UInt32(Segment.maximumSize))
            frame.append(bigEndian: 0x0103_0300 | UInt32(Segment.windowScale))
        }
        frame.append(segment.payload)
        // The addresses just before the TCP header double as the first part of its pseudo-header.
        storeChecksum(
            from: tcpStart - 8, adding: UInt16(tcpProtocol) + UInt16(tcpLength), at: tcpStart + 16, in: &frame)
    }

    private static func storeChecksum(from start: Int, adding extra: UInt16, at offset: Int, in frame: inout [UInt8]) {
        let checksum = checksum(of: frame.span.extracting(start..<frame.count), adding: extra)
        frame[offset] = UInt8(checksum >> 8)
        frame[offset + 1] = UInt8(checksum & 0xff)
    }

    /// The Internet checksum (RFC 1071), which may be summed in wider words and in either byte order.
    private static func checksum(of bytes: Span<UInt8>, adding extra: UInt16) -> UInt16 {
        var sum = UInt64(extra.byteSwapped)
        let whole = bytes.count & ~7
        for index in stride(from: 0, to: whole, by: 8) {
            let word = bytes.word(at: index)
            sum += (word >> 32) + (word & 0xffff_ffff)
        }
        for index in whole..<bytes.count { sum += UInt64(bytes[index]) << (index % 2 * 8) }
        while sum > 0xffff { sum = (sum >> 16) + (sum & 0xffff) }
        return ~UInt16(sum).byteSwapped
    }
}
