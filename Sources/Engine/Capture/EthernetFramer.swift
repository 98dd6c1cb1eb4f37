import SquallCore
import SquallModel

/// Puts Ethernet II, IPv4 and TCP headers on packets. It keeps one set of headers, and patches that for each packet.
struct EthernetFramer {
    /// Where each word of the headers lies.
    private enum Word: Int {
        case destinationMAC = 2
        case sourceMAC = 8
        case versionAndLength = 14
        case fragment = 18
        case protocolAndChecksum = 22
        case source = 26
        case destination = 30
        case ports = 34
        case sequence = 38
        case acknowledgement = 42
        case flagsAndWindow = 46
        case checksum = 50
        case options = 54
    }

    private static var tcpProtocol: UInt32 { 6 }
    /// It leaves the identification free to be zero (RFC 6864).
    private static var doNotFragment: UInt32 { 0x4000 }

    /// With room for the longest options.
    private var headers: InlineArray<94, UInt8> = InlineArray(repeating: 0)
    /// The copies of a broadcast share one payload, which is summed for the first of them.
    private var lastPayload: Bytes = Bytes()
    private var lastPayloadSum: UInt64 = 0

    init() {
        // Locally administered addresses, which end in the host's IP address, and the type of IPv4.
        headers[0] = 0x02
        headers[6] = 0x02
        headers[12] = 0x08
        patch(.fragment, Self.doNotFragment)
    }

    /// `payload` counts only if the packet has one.
    mutating func write(_ packet: PacketHeaders, _ payload: borrowing Bytes, to frame: inout ByteWriter) {
        let (source, destination) = (packet.addresses.source.node.ipv4, packet.addresses.destination.node.ipv4)
        let size = Int(packet.frameSize)
        patch(.destinationMAC, destination)
        patch(.sourceMAC, source)

        let addresses = patch(.source, source) &+ patch(.destination, destination)
        let length = patch(.versionAndLength, 0x4500_0000 | UInt32(size - Word.versionAndLength.rawValue))
        let hopsAndProtocol = 64 << 24 | Self.tcpProtocol << 16
        let ipSum = addresses &+ length &+ UInt64(Self.doNotFragment) &+ UInt64(hopsAndProtocol)
        patch(.protocolAndChecksum, hopsAndProtocol | Self.checksum(of: ipSum))

        let pseudoHeader = addresses &+ UInt64(Self.tcpProtocol << 16 | UInt32(size - Word.ports.rawValue))
        let tcpSum = pseudoHeader &+ patchTCP(for: packet) &+ (packet.hasPayload ? sum(ofShared: payload) : 0)
        patch(.checksum, Self.checksum(of: tcpSum) << 16)

        frame.write(headers.span.extracting(first: Word.options.rawValue + Int(packet.optionsSize)))
        if packet.hasPayload { frame.write(payload.span) }
    }

    // Each of these returns what its words add to a checksum.

    @discardableResult private mutating func patch(_ word: Word, _ value: UInt32, skipping words: Int = 0) -> UInt64 {
        var span = headers.mutableSpan
        var bytes = span.mutableBytes
        bytes.storeBytes(of: value.bigEndian, toByteOffset: word.rawValue + 4 * words, as: UInt32.self)
        return UInt64(value)
    }

    private mutating func patchTCP(for packet: PacketHeaders) -> UInt64 {
        let (flow, flags) = (packet.addresses, packet.flags)
        let window = UInt32(packet.window >> (flags.contains(.syn) ? 0 : Segment.windowScale))
        let length = UInt32(5 + packet.optionsSize / 4)
        var sum = patch(.ports, UInt32(flow.source.port) << 16 | UInt32(flow.destination.port))
        sum &+= patch(.sequence, packet.sequence)
        sum &+= patch(.acknowledgement, packet.acknowledgement)
        sum &+= patch(.flagsAndWindow, length << 28 | UInt32(flags.rawValue) << 16 | window)
        return flags.contains(.reset) ? sum : sum &+ patchOptions(for: packet)
    }

    /// Laid out as Linux does, with no-ops (1) for alignment.
    private mutating func patchOptions(for packet: PacketHeaders) -> UInt64 {
        var count = 0
        var sum: UInt64 = 0
        func add(_ word: UInt32) {
            sum &+= patch(.options, word, skipping: count)
            count += 1
        }
        // The maximum segment size (2), SACK permitted (4), timestamps (8), the window scale (3) and SACK (5).
        let isSyn = packet.flags.contains(.syn)
        if isSyn { add(0x0204_0000 | UInt32(Segment.announcedSize)) }
        add(isSyn ? 0x0402_080a : 0x0101_080a)
        add(packet.timestamp)
        add(packet.echo)
        if isSyn {
            add(0x0103_0300 | UInt32(Segment.windowScale))
        } else if packet.sackEdgeCount > 0 {
            add(0x0101_0500 | UInt32(2 + 4 * packet.sackEdgeCount))
            for index in 0..<Int(packet.sackEdgeCount) { add(packet.sackEdges[index]) }
        }
        return sum
    }

    // The Internet checksum (RFC 1071) may be summed in wider words, and in either byte order.

    private static func checksum(of sum: UInt64) -> UInt32 { UInt32(~folded(sum)) }

    private mutating func sum(ofShared payload: borrowing Bytes) -> UInt64 {
        if !payload.isSameRange(as: lastPayload) {
            lastPayload = copy payload
            lastPayloadSum = Self.sum(of: lastPayload)
        }
        return lastPayloadSum
    }

    private static func sum(of payload: Bytes) -> UInt64 {
        let bytes = payload.span
        var sum: UInt64 = 0
        for index in 0..<bytes.count / 4 {
            let word = bytes.bytes.unsafeLoadUnaligned(fromUncheckedByteOffset: index &* 4, as: UInt32.self)
            sum &+= UInt64(UInt32(littleEndian: word))
        }
        for index in (bytes.count & ~3)..<bytes.count { sum += UInt64(bytes[index]) << (index % 2 * 8) }
        return UInt64(folded(sum).byteSwapped)
    }

    private static func folded(_ sum: UInt64) -> UInt16 {
        var sum = sum
        while sum > 0xffff { sum = (sum >> 16) + (sum & 0xffff) }
        return UInt16(sum)
    }
}
