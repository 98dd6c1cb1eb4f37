import SquallCore
import SquallModel

/// An IPv6 address, or an IPv4 address in its mapped form.
package struct HostAddress: Hashable {
    let high: UInt64
    let low: UInt64

    package var ipv4: UInt32? { high == 0 && low >> 32 == 0xffff ? UInt32(truncatingIfNeeded: low) : nil }
}

extension HostAddress {
    init(ipv4 bytes: Span<UInt8>, at offset: Int) {
        self.init(high: 0, low: 0xffff << 32 | UInt64(bytes.number(at: offset, size: 4)))
    }

    init(ipv6 bytes: Span<UInt8>, at offset: Int) {
        self.init(
            high: UInt64(truncatingIfNeeded: bytes.number(at: offset, size: 8)),
            low: UInt64(truncatingIfNeeded: bytes.number(at: offset + 8, size: 8)))
    }
}

package struct SocketAddress: Hashable, CustomStringConvertible {
    package let host: HostAddress
    package let port: UInt16

    package var fingerprint: Fingerprint {
        var fingerprint = Fingerprint()
        fingerprint.add(host.high, host.low)
        fingerprint.add(UInt64(port), 0)
        return fingerprint
    }

    package var description: String {
        if let ipv4 = host.ipv4 {
            return [24, 16, 8, 0].map { String(ipv4 >> $0 & 255) }.joined(separator: ".") + ":\(port)"
        }
        let groups = [host.high, host.low].flatMap { half in
            [48, 32, 16, 0].map { String(half >> $0 & 0xffff, radix: 16) }
        }
        let zeros = groups.drop { $0 != "0" }.prefix { $0 == "0" }.indices
        let parts = zeros.count < 2 ? [groups[...]] : [groups[..<zeros.lowerBound], groups[zeros.upperBound...]]
        return "[\(parts.map { $0.joined(separator: ":") }.joined(separator: "::"))]:\(port)"
    }
}

/// A TCP segment as a capture has it. Checksums are not looked at, since a network card fills them in later.
package struct CapturedSegment {
    package let source: SocketAddress
    package let destination: SocketAddress
    let sequence: UInt32
    let acknowledgement: UInt32
    let flags: Segment.Flags
    /// Before scaling.
    let window: Int
    /// What a SYN announces.
    private(set) var windowScale: Int?
    package let payload: Bytes
    /// Of the payload on the wire, which may be more than was captured.
    let length: Int

    /// The frame must hold TCP up to its flags and window.
    init(_ frame: Span<UInt8>, in packet: IPPacket) throws(SkipReason) {
        let (tcp, end) = (packet.start, packet.end)
        guard packet.content == IPPacket.tcp else { throw .notTCP }
        guard tcp + 16 <= frame.count, case let start = tcp + Int(frame[tcp + 12] >> 4) * 4, tcp + 20 <= start,
            start <= end
        else { throw .badHeader }
        source = SocketAddress(host: packet.source, port: UInt16(frame.number(at: tcp, size: 2)))
        destination = SocketAddress(host: packet.destination, port: UInt16(frame.number(at: tcp + 2, size: 2)))
        (sequence, acknowledgement) = (
            UInt32(frame.number(at: tcp + 4, size: 4)), UInt32(frame.number(at: tcp + 8, size: 4))
        )
        (flags, window, length) = (
            Segment.Flags(rawValue: frame[tcp + 13]), frame.number(at: tcp + 14, size: 2), end - start
        )
        let captured = min(start, frame.count)..<min(end, frame.count)
        payload = captured.isEmpty ? Bytes() : Bytes(capacity: captured.count) { $0.write(frame.extracting(captured)) }

        var option = tcp + 20
        while flags.contains(.syn), option + 3 <= captured.lowerBound, frame[option] != 0 {
            if frame[option] == 3 { windowScale = min(Int(frame[option + 2]), 14) }
            option += frame[option] == 1 ? 1 : max(Int(frame[option + 1]), 2)
        }
    }
}

extension Span<UInt8> {
    /// In the network's order of bytes.
    func number(at offset: Int, size: Int) -> Int {
        if size == 2 { return Int(self[offset]) << 8 | Int(self[offset + 1]) }
        if size == 4 { return Int(bytes.unsafeLoadUnaligned(fromByteOffset: offset, as: UInt32.self).bigEndian) }
        var number = 0
        for index in offset..<offset + size { number = number &<< 8 | Int(self[index]) }
        return number
    }
}
