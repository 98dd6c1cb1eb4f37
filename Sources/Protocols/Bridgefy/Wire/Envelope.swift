import SquallCore

enum Mode: String, CaseIterable, SettingValue {
    case p2p, mesh, broadcast
}

/// One copy of an application's message. Most copies are duplicates, so a field is read from the packet only when asked for.
struct Envelope {
    /// With the byte that gives the packet's type.
    private static var headerSize: Int { 70 }
    /// The bits of the byte of flags.
    private static var sealedFlag: UInt8 { 1 }
    private static var copiesFlag: UInt8 { 2 }

    static var mostCopies: Int { Int(UInt16.max) }

    let packet: Bytes

    init(wellFormed packet: Bytes) { self.packet = packet }

    static func isWellFormed(_ bytes: Span<UInt8>) -> Bool {
        guard bytes.count >= headerSize, bytes[0] == MeshPacket.Kind.message.number, bytes[1] < 3, bytes[2] < 4,
            (bytes.word(at: 54) | bytes.word(at: 62)) >> 56 == 0
        else { return false }
        let trackEnd = headerSize + 4 * Int(bytes[5])
        guard bytes[2] & copiesFlag != 0 else { return trackEnd <= bytes.count }
        return trackEnd + 2 <= bytes.count && (bytes[trackEnd] > 1 || bytes[trackEnd + 1] > 0)
    }

    var mode: Mode { packet[1] == 0 ? .p2p : packet[1] == 1 ? .mesh : .broadcast }
    var isSealed: Bool { packet[2] & Self.sealedFlag != 0 }
    /// After this transfer: how many more links it may cross, and how many it has.
    var hopsLeft: Int { Int(packet[3]) }
    var hopsTaken: Int { Int(packet[4]) }
    /// Its track list has the tags of those who have forwarded it, the latest last.
    var trackLength: Int { Int(packet[5]) }
    var id: Identifier { Identifier(packet.span, at: 6) }
    var sender: Identifier { Identifier(packet.span, at: 22) }
    /// Nobody, for a broadcast.
    var receiver: Identifier { Identifier(packet.span, at: 38) }
    /// In milliseconds: since 1970 by its sender's clock, and for how long from then it may spread.
    var created: Int { Int(packet.span.word(at: 54)) }
    var lifetime: Int { Int(packet.span.word(at: 62)) }
    var expiry: Int { created + lifetime }
    /// How many copies its receiver is to count it as. It is on the wire only if that is not 1.
    var copies: Int { contentStart == trackEnd ? 1 : Int(packet[trackEnd]) | Int(packet[trackEnd + 1]) << 8 }
    var content: Bytes { packet.slice(contentStart..<packet.count) }

    private var trackEnd: Int { Self.headerSize + 4 * trackLength }
    private var contentStart: Int { trackEnd + (packet[2] & Self.copiesFlag == 0 ? 0 : 2) }

    func isAddressed(to user: Identifier) -> Bool { mode != .broadcast && receiver == user }

    func tag(at index: Int) -> UInt32 { packet.span.halfWord(endingAt: Self.headerSize + 4 * index + 4) }

    /// The hops left on the copy of the phone at this place in the track list. Each had one hop more than the next.
    func hopsLeft(ofForwarderAt index: Int) -> Int { hopsLeft + trackLength - index }

    /// Nil if the track list does not name that phone.
    func hopsLeft(ofForwarder tag: UInt32) -> Int? {
        let bytes = packet.span
        for index in 0..<trackLength where bytes.halfWord(endingAt: Self.headerSize + 4 * index + 4) == tag {
            return hopsLeft(ofForwarderAt: index)
        }
        return nil
    }
}

/// Writing one.
extension Envelope {
    /// All fields but the track list and the content.
    struct Header {
        let mode: Mode
        var isSealed: Bool = false
        var hopsLeft: Int
        var hopsTaken: Int = 0
        let id: Identifier
        let sender: Identifier
        let receiver: Identifier
        let created: Int
        let lifetime: Int
        var copies: Int = 1
    }

    var header: Header {
        Header(
            mode: mode, isSealed: isSealed, hopsLeft: hopsLeft, hopsTaken: hopsTaken, id: id, sender: sender,
            receiver: receiver, created: created, lifetime: lifetime, copies: copies)
    }

    /// With an empty track list.
    init(_ header: Header, content: Bytes) {
        let track = Bytes()
        self.init(header, track: track.span, content: content.span)
    }

    /// As it leaves this user, whose list has so much room. A hop can be counted only if one is left.
    func forwarded(by tag: UInt32, trackLimit: Int, countingHop: Bool = true) -> Envelope {
        var next = header
        if countingHop { next.hopsLeft -= 1 }
        next.hopsTaken = min(next.hopsTaken + 1, 255)
        let kept = max(0, min(trackLength, trackLimit - 1))
        return Envelope(
            next, track: packet.span.extracting(trackEnd - 4 * kept..<trackEnd), then: trackLimit > 0 ? tag : nil,
            content: packet.span.extracting(contentStart..<packet.count))
    }

    func standing(for copies: Int) -> Envelope {
        guard copies != self.copies else { return self }
        var next = header
        next.copies = copies
        return Envelope(
            next, track: packet.span.extracting(Self.headerSize..<trackEnd),
            content: packet.span.extracting(contentStart..<packet.count))
    }

    private init(_ header: Header, track: Span<UInt8>, then forwarder: UInt32? = nil, content: Span<UInt8>) {
        let trackLength = track.count / 4 + (forwarder == nil ? 0 : 1)
        let hasCopies = header.copies != 1
        packet = Bytes(capacity: Self.headerSize + 4 * trackLength + (hasCopies ? 2 : 0) + content.count) { writer in
            writer.write(MeshPacket.Kind.message.number)
            writer.write(header.mode == .p2p ? 0 : header.mode == .mesh ? 1 : 2)
            writer.write((header.isSealed ? Self.sealedFlag : 0) | (hasCopies ? Self.copiesFlag : 0))
            writer.write(UInt8(header.hopsLeft))
            writer.write(UInt8(header.hopsTaken))
            writer.write(UInt8(trackLength))
            header.id.write(to: &writer)
            header.sender.write(to: &writer)
            header.receiver.write(to: &writer)
            writer.write(littleEndian: UInt64(header.created))
            writer.write(littleEndian: UInt64(header.lifetime))
            writer.write(track)
            if let forwarder { writer.write(littleEndian: forwarder) }
            if hasCopies { writer.write(littleEndian: UInt16(header.copies)) }
            writer.write(content)
        }
    }
}
