import CPcap
import SquallCore

enum LinkType {
    case ethernet, cooked, cooked2, loopback, raw

    init?(_ number: Int32) {
        switch number {
        case DLT_EN10MB: self = .ethernet
        case DLT_LINUX_SLL: self = .cooked
        case DLT_LINUX_SLL2: self = .cooked2
        case DLT_NULL, DLT_LOOP: self = .loopback
        case DLT_RAW, DLT_IPV4, DLT_IPV6: self = .raw
        default: return nil
        }
    }

    /// Where the IP header starts. Nil for a frame of another protocol.
    fileprivate func start(of frame: Span<UInt8>) -> Int? {
        var (type, start): (Int, Int)
        switch self {
        case .raw: return 0
        case .loopback: return 4
        case .ethernet: (type, start) = (12, 14)
        case .cooked: (type, start) = (14, 16)
        case .cooked2: (type, start) = (0, 20)
        }
        while start <= frame.count {
            switch frame.number(at: type, size: 2) {
            case 0x0800, 0x86dd: return start
            // The tags of a VLAN, which may be nested.
            case 0x8100, 0x88a8, 0x9100: (type, start) = (start + 2, start + 4)
            default: return nil
            }
        }
        return nil
    }
}

/// An IPv6 address, or an IPv4 address in its mapped form.
package struct HostAddress: Hashable {
    fileprivate let high: UInt64
    fileprivate let low: UInt64

    package var ipv4: UInt32? { high == 0 && low >> 32 == 0xffff ? UInt32(truncatingIfNeeded: low) : nil }
}

package struct SocketAddress: Hashable, CustomStringConvertible {
    package let host: HostAddress
    package let port: UInt16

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

    /// Nil unless the frame holds TCP up to its flags and window. A fragment counts as missing.
    init?(_ frame: Span<UInt8>, of frameLength: Int, on link: LinkType) {
        guard let ip = link.start(of: frame), ip + 20 <= frame.count else { return nil }
        func word(_ offset: Int, _ size: Int) -> UInt64 {
            UInt64(truncatingIfNeeded: frame.number(at: ip + offset, size: size))
        }
        let hosts: (HostAddress, HostAddress)
        var (tcp, end, next): (Int, Int, UInt8)
        switch frame[ip] >> 4 {
        case 4 where frame.number(at: ip + 6, size: 2) & 0x3fff == 0:
            hosts = (
                HostAddress(high: 0, low: 0xffff << 32 | word(12, 4)),
                HostAddress(high: 0, low: 0xffff << 32 | word(16, 4))
            )
            (tcp, end, next) = (ip + Int(frame[ip] & 15) * 4, ip + frame.number(at: ip + 2, size: 2), frame[ip + 9])
            // A card that splits large segments itself is given no length.
            if end == ip { end = frameLength }
        case 6 where ip + 40 <= frame.count:
            hosts = (HostAddress(high: word(8, 8), low: word(16, 8)), HostAddress(high: word(24, 8), low: word(32, 8)))
            (tcp, end, next) = (ip + 40, ip + 40 + frame.number(at: ip + 4, size: 2), frame[ip + 6])
            if end == tcp { end = frameLength }
            // Options for each hop or for the destination, and routing.
            while next == 0 || next == 43 || next == 60, tcp + 2 <= frame.count {
                (next, tcp) = (frame[tcp], tcp + 8 * (Int(frame[tcp + 1]) + 1))
            }
        default: return nil
        }
        guard next == 6, tcp + 16 <= frame.count, case let start = tcp + Int(frame[tcp + 12] >> 4) * 4,
            tcp + 20 <= start, start <= end
        else { return nil }
        source = SocketAddress(host: hosts.0, port: UInt16(frame.number(at: tcp, size: 2)))
        destination = SocketAddress(host: hosts.1, port: UInt16(frame.number(at: tcp + 2, size: 2)))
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
    fileprivate func number(at offset: Int, size: Int) -> Int {
        var number = 0
        for index in offset..<offset + size { number = number &<< 8 | Int(self[index]) }
        return number
    }
}
