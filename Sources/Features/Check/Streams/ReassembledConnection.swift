import SquallCore
import SquallModel

/// One TCP connection of a capture, turned back into the changes that a simulation would have recorded.
package struct ReassembledConnection {
    package enum News {
        case change(StreamChange, fromClient: Bool)
        /// A side that seemed to have nothing to send was waiting on a packet that was lost.
        case stalled(isClient: Bool)
        /// Nothing more can be told of it.
        case unjudged(UnjudgedReason)
    }

    /// What one side has sent. Offsets count its bytes from 0.
    private struct Direction {
        /// The sequence number of its first byte. Nil until its SYN.
        var origin: UInt32?
        var next: Int = 0
        /// What came ahead of a hole, by rising offset.
        var early: [(offset: Int, bytes: Bytes)] = []
        var earlySize: Int = 0
        var finishesAt: Int?
        var hasFinished: Bool = false
        var windowScale: Int?
        var backlog: SenderBacklog = SenderBacklog()
        /// How far its peer's window lets it send.
        var windowEnd: Int = .max

        /// Sequence numbers wrap round, so the nearest offset is meant.
        func offset(of sequence: UInt32) -> Int {
            next + Int(Int32(truncatingIfNeeded: sequence &- (origin ?? 0) &- UInt32(truncatingIfNeeded: next)))
        }
    }

    /// More than any receiver's window.
    private static var earlyLimit: (size: Int, count: Int) { (16 << 20, 16_384) }

    /// No usual path cuts a stream into smaller segments, so one that is shorter had nothing behind it.
    private static var leastFullSegment: Int { 1200 }

    private var client: Direction = Direction()
    private var server: Direction = Direction()
    package private(set) var isOver: Bool = false

    /// Nil unless the segment opens a connection.
    package init?(opening segment: CapturedSegment) {
        guard segment.isOpening else { return nil }
        (client.origin, client.windowScale) = (segment.sequence &+ 1, segment.windowScale)
    }

    /// The client's and the server's, each once its SYN has come.
    package var initialSequences: [UInt32?] { [client.origin, server.origin] }
    /// Whether the capture seems to have been made at the client.
    package var isServerDistant: Bool { server.backlog.isDistant(peer: client.backlog) }
    /// Whether bytes have come ahead of some that have not.
    package var hasHole: Bool { !client.early.isEmpty || !server.early.isEmpty }
    /// Whether both sides have opened it, and neither has finished.
    package var isEstablished: Bool { server.origin != nil && !client.hasFinished && !server.hasFinished }

    /// Whether the segment opens a new connection between the same addresses.
    package func isReplaced(by segment: CapturedSegment) -> Bool {
        segment.isOpening && segment.sequence &+ 1 != client.origin
    }

    /// When the side will have been silent for so long that it can be holding nothing back, or never.
    mutating func settlement(ofClient isClient: Bool) -> Instant {
        isClient ? client.backlog.settlement(peer: server.backlog) : server.backlog.settlement(peer: client.backlog)
    }

    /// Call it once that time has come.
    mutating func settle(client isClient: Bool) {
        if isClient { client.backlog.isSettled = true } else { server.backlog.isSettled = true }
    }

    package mutating func add(_ segment: CapturedSegment, fromClient: Bool, at now: Instant, to news: inout [News]) {
        guard !segment.flags.contains(.reset) else {
            // Its receiver ignores a reset that lies beyond the window.
            let own = fromClient ? client : server
            guard own.origin == nil || own.offset(of: segment.sequence) - 1 <= max(own.next, own.windowEnd) else {
                return
            }
            news.append(hasHole ? .unjudged(.gap) : .change(.reset, fromClient: fromClient))
            isOver = true
            return
        }
        let spot =
            fromClient
            ? Self.add(segment, from: &client, to: &server, isClient: true, at: now, &news)
            : Self.add(segment, from: &server, to: &client, isClient: false, at: now, &news)
        if let spot { news.append(.unjudged(spot)) }
        isOver = spot != nil || client.hasFinished && server.hasFinished
    }

    private static func add(
        _ segment: CapturedSegment, from own: inout Direction, to other: inout Direction, isClient: Bool,
        at now: Instant, _ news: inout [News]
    ) -> UnjudgedReason? {
        let isSyn = segment.flags.contains(.syn)
        if isSyn, own.origin == nil { (own.origin, own.windowScale) = (segment.sequence &+ 1, segment.windowScale) }
        guard own.origin != nil, other.origin != nil || !segment.flags.contains(.ack) else { return .gap }

        if segment.flags.contains(.ack) {
            let acknowledged = other.offset(of: segment.acknowledgement)
            // The side may now answer bytes that were not seen, which would look like a fault of its own.
            guard acknowledged <= other.next + (other.finishesAt == other.next ? 1 : 0) else { return .gap }
            let window = segment.window << (isSyn || other.windowScale == nil ? 0 : own.windowScale ?? 0)
            other.windowEnd = acknowledged + window
            other.backlog.retransmission.acknowledged(upTo: acknowledged, isBare: segment.length == 0, at: now)
            if other.backlog.received == .never, acknowledged >= other.next, other.early.isEmpty,
                window >= Segment.maximumSize
            {
                other.backlog.received = now
                news.append(.change(.received, fromClient: !isClient))
            }
        }

        let offset = own.offset(of: segment.sequence) + (isSyn ? 1 : 0)
        let end = offset + segment.length
        if segment.flags.contains(.fin) { own.finishesAt = end }
        let isNew = end > own.next && segment.length > 0
        // A segment of one byte that is not new is a keep-alive.
        let isRepeat = !isNew && segment.length > 1
        let isBeyondHole = offset > own.next + (own.hasFinished ? 1 : 0)
        if isRepeat || isBeyondHole, own.backlog.isSettled {
            news.append(.stalled(isClient: isClient))
            news.append(.change(.data(Bytes()), fromClient: isClient))
        }
        if isNew || isRepeat || isBeyondHole { (own.backlog.isSettled, own.backlog.received) = (false, .never) }
        // A segment that fills a hole was sent before.
        if isRepeat || isNew && own.early.first.map({ offset < $0.offset }) == true {
            own.backlog.retransmission.resent(from: offset, at: now)
        } else if isNew || isSyn {
            own.backlog.retransmission.sent(offset..<end, at: now)
        }
        if isNew, let spot = take(segment, at: offset, into: &own, isClient: isClient, &news) { return spot }
        if end == own.next, own.early.isEmpty, !isSyn, own.finishesAt == nil {
            let isShort = segment.flags.contains(.push) && segment.length < leastFullSegment && end < own.windowEnd
            let drained =
                segment.length == 0
                ? own.backlog.sentBareSegment(at: now, peer: other.backlog)
                : isNew ? own.backlog.sentData(isShort: isShort, at: now, peer: other.backlog) : nil
            if let drained { news.append(.change(.drained(upTo: drained), fromClient: isClient)) }
        }
        if own.finishesAt == own.next, !own.hasFinished {
            own.hasFinished = true
            news.append(.change(.finished, fromClient: isClient))
        }
        return nil
    }

    /// Passes on the bytes that are now in order.
    private static func take(
        _ segment: CapturedSegment, at offset: Int, into own: inout Direction, isClient: Bool, _ news: inout [News]
    ) -> UnjudgedReason? {
        guard segment.payload.count == segment.length else { return .cutShort }
        own.early.insert((offset, segment.payload), at: own.early.partitionPoint { $0.offset > offset })
        own.earlySize += segment.length
        guard own.earlySize <= earlyLimit.size, own.early.count <= earlyLimit.count else { return .gap }
        // Where segments overlap, the bytes that came first count.
        while let (offset, bytes) = own.early.first, offset <= own.next {
            own.early.removeFirst()
            own.earlySize -= bytes.count
            guard offset + bytes.count > own.next else { continue }
            news.append(.change(.data(bytes.slice(own.next - offset..<bytes.count)), fromClient: isClient))
            own.next = offset + bytes.count
        }
        return nil
    }
}

extension CapturedSegment {
    package var isOpening: Bool { flags.contains(.syn) && !flags.contains(.ack) }
    package var hasData: Bool { length > 0 }
}
