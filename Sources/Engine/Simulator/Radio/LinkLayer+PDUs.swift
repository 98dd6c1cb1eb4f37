import SquallCore
import SquallModel

/// The sizes and bytes of advertising, of the link layer's control procedures, and of ATT over L2CAP.
extension LinkLayer {
    /// The header's LLID.
    private enum Kind: UInt8 {
        case continuation = 1
        case start, control
    }

    /// The one characteristic, and the descriptor by which the central subscribes to it.
    private static var valueHandle: UInt8 { 0x12 }
    private static var descriptorHandle: UInt8 { 0x13 }

    // MARK: Advertising

    /// With a service of 16 bytes.
    static var advertisementSize: Int { 27 }
    static var invitationSize: Int { 34 }

    static func advertisementSize(of service: Bytes) -> Int { advertisementSize - 16 + service.count }

    /// ADV_IND.
    static func advertisement(of service: Bytes, by node: NodeID) -> PDU {
        (0x40, Bytes(address(of: node) + [0x02, 0x01, 0x06, 0x11, 0x07] + service.reversed()))
    }

    /// CONNECT_IND, with a window of one slot, no latency and all channels.
    static func invitation(to link: RadioNetwork.Link, _ connection: BluetoothConnection) -> PDU {
        var payload = address(of: link.central.node) + address(of: link.peripheral.node)
        payload.append(littleEndian: connection.access.address, count: 4)
        payload.append(littleEndian: connection.access.crcSeed, count: 3)
        payload += [1, 0, 0]
        payload.append(littleEndian: connection.interval.nanoseconds / 1_250_000, count: 2)
        payload += [0, 0]
        payload.append(littleEndian: connection.supervisionTimeout.wholeMilliseconds / 10, count: 2)
        return (0xc5, Bytes(payload + [0xff, 0xff, 0xff, 0xff, 0x1f, connection.hop]))
    }

    /// A random static address, from c2:00:00:00:00:01 up.
    private static func address(of node: NodeID) -> [UInt8] {
        var address: [UInt8] = []
        address.append(littleEndian: node.index + 1, count: 5)
        return address + [0xc2]
    }

    // MARK: Connections

    static var emptyPDU: PDU { (Kind.continuation.rawValue, Bytes()) }

    /// The most of a message that one frame holds.
    private var pieceSize: Int { Int(mtu) - 4 }

    func start(of content: borrowing Content, from side: Side) -> Progress {
        switch content {
        case .dataLength: Progress(frameLeft: 9)
        case .mtu: Progress(frameLeft: 7)
        case .subscription: Progress(frameLeft: side == .central ? 9 : 5)
        case .termination: Progress(frameLeft: 2)
        case .message(let message): nextFrame(ofMessageLeft: message.count)
        }
    }

    /// L2CAP and ATT each put four bytes before a piece.
    func nextFrame(ofMessageLeft count: Int) -> Progress {
        let piece = min(count, pieceSize)
        return Progress(frameLeft: Int32(8 + piece), messageLeft: Int32(count - piece))
    }

    /// Its header has only the LLID.
    func fragment(of content: Content, from side: Side, at progress: Progress) -> PDU {
        var attribute: [UInt8]
        switch content {
        case .dataLength:
            var request: [UInt8] = [side == .central ? 0x14 : 0x15]
            for _ in ["receiving", "sending"] {
                request.append(littleEndian: Int(packetSize), count: 2)
                request.append(littleEndian: (Int(packetSize) + 14) * 8, count: 2)
            }
            return (Kind.control.rawValue, Bytes(request))
        case .termination:
            // LL_TERMINATE_IND: the remote user has ended the connection.
            return (Kind.control.rawValue, Bytes([0x02, 0x13]))
        case .mtu:
            attribute = [side == .central ? 0x02 : 0x03]
            attribute.append(littleEndian: Int(mtu), count: 2)
        case .subscription:
            attribute = side == .central ? [0x12, Self.descriptorHandle, 0, 1, 0] : [0x13]
        case .message(let message):
            // A write command or a notification, whose value starts with a byte that is 1 if the message goes on.
            let end = message.count - Int(progress.messageLeft)
            attribute = [side == .central ? 0x52 : 0x1b, Self.valueHandle, 0, end < message.count ? 1 : 0]
            attribute.append(message.slice(max(end - 1, 0) / pieceSize * pieceSize..<end))
        }
        var length: [UInt8] = []
        length.append(littleEndian: attribute.count, count: 2)
        let frame = Bytes(length + [0x04, 0x00] + attribute)
        let start = frame.count - Int(progress.frameLeft)
        let kind: Kind = start == 0 ? .start : .continuation
        return (kind.rawValue, frame.slice(start..<min(start + Int(packetSize), frame.count)))
    }
}
