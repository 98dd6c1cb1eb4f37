import CPcap
import SquallCore
import SquallModel

/// What an interface puts in front of IP.
enum LinkType {
    case ethernet, cooked, cooked2, loopback, raw
    case unknown(name: String)

    /// libpcap's numbers are those of the files, but for raw IP, which is 101 there.
    init(_ number: Int32) {
        self =
            switch number {
            case DLT_EN10MB: .ethernet
            case DLT_LINUX_SLL: .cooked
            case DLT_LINUX_SLL2: .cooked2
            case DLT_NULL, DLT_LOOP: .loopback
            case DLT_RAW, 101, DLT_IPV4, DLT_IPV6: .raw
            default:
                .unknown(
                    name: squall_libpcap().pcap_datalink_val_to_name(number).map { String(cString: $0) } ?? "\(number)")
            }
    }

    fileprivate func startOfIP(in frame: Span<UInt8>) throws(SkipReason) -> Int {
        switch self {
        case .raw: 0
        case .loopback: 4
        case .ethernet: try frame.startOfIP(inEthernetAt: 0)
        case .cooked: try frame.startOfIP(typeAt: 14, contentAt: 16)
        case .cooked2: try frame.startOfIP(typeAt: 0, contentAt: 20)
        case .unknown(let name): throw .linkType(name)
        }
    }
}

/// The addresses of an IPv4 or IPv6 packet, and where its content lies in the frame.
struct IPPacket {
    static var tcp: UInt8 { 6 }

    let source: HostAddress
    let destination: HostAddress
    /// The number of the protocol that it carries.
    private(set) var content: UInt8
    private(set) var start: Int
    /// On the wire, which may be beyond what was captured.
    let end: Int

    /// The packet inside all tunnels: VXLAN, Geneve, GRE and IP in IP.
    init(innermostOf frame: Span<UInt8>, length: Int, on link: LinkType) throws(SkipReason) {
        try self.init(frame, length: length, at: link.startOfIP(in: frame))
        while content != Self.tcp, let inner = try startOfTunnelledPacket(in: frame) {
            self = try IPPacket(frame, length: length, at: inner)
        }
    }

    private init(_ frame: Span<UInt8>, length: Int, at ip: Int) throws(SkipReason) {
        guard ip + 20 <= frame.count else { throw .badHeader }
        // A card that splits large segments itself is given no length, so the frame's length stands in for it.
        switch frame[ip] >> 4 {
        case 4:
            guard frame[ip] & 15 >= 5 else { throw .badHeader }
            guard frame.number(at: ip + 6, size: 2) & 0x3fff == 0 else { throw .fragment }
            let stated = frame.number(at: ip + 2, size: 2)
            source = HostAddress(ipv4: frame, at: ip + 12)
            destination = HostAddress(ipv4: frame, at: ip + 16)
            content = frame[ip + 9]
            start = ip + Int(frame[ip] & 15) * 4
            end = stated == 0 ? length : ip + stated
        case 6:
            guard ip + 40 <= frame.count else { throw .badHeader }
            let stated = frame.number(at: ip + 4, size: 2)
            source = HostAddress(ipv6: frame, at: ip + 8)
            destination = HostAddress(ipv6: frame, at: ip + 24)
            content = frame[ip + 6]
            start = ip + 40
            end = stated == 0 ? length : ip + 40 + stated
            // Options for each hop or for the destination, and routing.
            while content == 0 || content == 43 || content == 60, start + 2 <= frame.count {
                content = frame[start]
                start += 8 * (Int(frame[start + 1]) + 1)
            }
            guard content != 44 else { throw .fragment }
        default:
            throw .notIP
        }
    }

    /// Nil unless this packet is a tunnel's.
    private func startOfTunnelledPacket(in frame: Span<UInt8>) throws(SkipReason) -> Int? {
        switch Int(content) {
        case IPPROTO_IPIP, IPPROTO_IPV6:
            return start
        case IPPROTO_GRE where start + 4 <= frame.count && frame[start + 1] & 7 == 0:
            // A checksum, a key and a sequence number take four bytes each.
            let inner = start + 4 + 4 * (frame[start] & 0xb0).nonzeroBitCount
            return try frame.startOfIP(typeAt: start + 2, contentAt: inner)
        case IPPROTO_UDP where start + 16 <= frame.count:
            let header = start + 8
            switch frame.number(at: start + 2, size: 2) {
            // VXLAN, on its own port and on that of Linux.
            case 4789, 8472: return try frame.startOfIP(inEthernetAt: header + 8)
            // Geneve, which states the length of its options.
            case 6081:
                return try frame.startOfIP(typeAt: header + 2, contentAt: header + 8 + 4 * Int(frame[header] & 63))
            default: return nil
            }
        default:
            return nil
        }
    }
}

extension Span<UInt8> {
    fileprivate func startOfIP(inEthernetAt start: Int) throws(SkipReason) -> Int {
        try startOfIP(typeAt: start + 12, contentAt: start + 14)
    }

    /// Follows an EtherType to the IP header.
    fileprivate func startOfIP(typeAt type: Int, contentAt start: Int) throws(SkipReason) -> Int {
        var (type, start) = (type, start)
        while start <= count {
            switch number(at: type, size: 2) {
            case 0x0800, 0x86dd: return start
            // The tags of a VLAN, which may be nested.
            case 0x8100, 0x88a8, 0x9100: (type, start) = (start + 2, start + 4)
            // Ethernet in a tunnel.
            case 0x6558: (type, start) = (start + 12, start + 14)
            default: throw .notIP
            }
        }
        throw .badHeader
    }
}
