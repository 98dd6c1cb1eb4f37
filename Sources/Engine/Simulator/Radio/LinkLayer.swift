import SquallCore
import SquallModel

/// Both ends of one connection's link layer: what each has to send, and its one-bit sequence numbers.
///
/// Each end queues whole messages and counts off their fragments. The bytes of a fragment are made only for a capture.
struct LinkLayer {
    enum Side: Int, CaseIterable {
        case central, peripheral

        var other: Side { self == .central ? .peripheral : .central }
    }

    /// What is complete once its last fragment has arrived.
    enum Content {
        /// The steps of the set-up. Each of the central's has one in answer.
        case dataLength, mtu, subscription
        case termination
        case message(Bytes)
    }

    struct QueueEntry {
        let content: Content
        fileprivate let start: Progress
        fileprivate var next: Int32 = -1
    }

    /// Holds the queues of all connections, so that a connection itself is a plain value.
    typealias Queues = Slab<QueueEntry>

    /// How much of the first message in a queue has yet to be acknowledged.
    struct Progress {
        /// Of the present frame, and of the message beyond that frame.
        var frameLeft: Int32 = 0
        var messageLeft: Int32 = 0
    }

    /// A packet as a capture shows it.
    typealias PDU = (header: UInt8, payload: Bytes)

    private enum Unacknowledged {
        case nothing, emptyPacket, fragment
    }

    private struct End {
        /// The ends of its queue, or -1. A message stays there until all of it is acknowledged.
        var first: Int32 = -1
        var last: Int32 = -1
        var progress: Progress = Progress()
        var unacknowledged: Unacknowledged = .nothing
        /// Whether the first message is to go no further than its unacknowledged fragment.
        var isCutShort: Bool = false
        var number: Bool = false
        var expected: Bool = false
    }

    let mtu: Int16
    let packetSize: Int16
    private var ends: InlineArray<2, End> = InlineArray(repeating: End())

    init(_ terms: Bluetooth) {
        mtu = Int16(terms.mtu)
        packetSize = Int16(terms.packetSize)
    }

    /// Without any, the ends exchange only empty packets, which are not simulated.
    var hasWork: Bool { ends[0].first >= 0 || ends[1].first >= 0 }

    /// How long the next packet and its answer are likely to take.
    var nextExchange: Interval {
        Bluetooth.airtime(ofPayload: fragmentSize(at: .central))
            + Bluetooth.airtime(ofPayload: fragmentSize(at: .peripheral)) + Bluetooth.gap * 2
    }

    // MARK: Queues

    mutating func add(_ content: Content, to side: Side, _ queues: inout Queues) {
        let (last, progress) = (ends[side.rawValue].last, start(of: content, from: side))
        let entry = queues.insert(QueueEntry(content: content, start: progress))
        ends[side.rawValue].last = entry
        guard last < 0 else {
            queues[last].next = entry
            return
        }
        ends[side.rawValue].first = entry
        ends[side.rawValue].progress = progress
    }

    /// A fragment that is on its way is still repeated until it is acknowledged.
    mutating func discardQueue(of side: Side, _ queues: inout Queues) {
        guard ends[side.rawValue].unacknowledged == .fragment else { return emptyQueue(of: side, &queues) }
        let first = ends[side.rawValue].first
        var entry = exchange(&queues[first].next, with: -1)
        while entry >= 0 { entry = queues.remove(entry).next }
        ends[side.rawValue].last = first
        ends[side.rawValue].isCutShort = true
    }

    /// The connection is over.
    mutating func release(_ queues: inout Queues) {
        emptyQueue(of: .central, &queues)
        emptyQueue(of: .peripheral, &queues)
    }

    private mutating func emptyQueue(of side: Side, _ queues: inout Queues) {
        while ends[side.rawValue].first >= 0 { _ = removeFirst(at: side, &queues) }
    }

    private mutating func removeFirst(at side: Side, _ queues: inout Queues) -> Content {
        let entry = queues.remove(ends[side.rawValue].first)
        ends[side.rawValue].first = entry.next
        ends[side.rawValue].progress = entry.next < 0 ? Progress() : queues[entry.next].start
        ends[side.rawValue].isCutShort = false
        if entry.next < 0 { ends[side.rawValue].last = -1 }
        return entry.content
    }

    // MARK: Packets

    /// Puts the side's next packet on its way, and returns the size of its payload.
    mutating func send(from side: Side) -> (size: Int, isRepeat: Bool) {
        let before = ends[side.rawValue].unacknowledged
        if before == .nothing {
            ends[side.rawValue].unacknowledged = ends[side.rawValue].first < 0 ? .emptyPacket : .fragment
        }
        return (ends[side.rawValue].unacknowledged == .fragment ? fragmentSize(at: side) : 0, before == .fragment)
    }

    /// The packet that the side has just sent.
    func pdu(from side: Side, _ queues: borrowing Queues) -> PDU {
        let end = ends[side.rawValue]
        var (pdu, hasMore) = (Self.emptyPDU, end.first >= 0)
        if end.unacknowledged == .fragment {
            pdu = fragment(of: queues[end.first].content, from: side, at: end.progress)
            hasMore = end.first != end.last || !end.isCutShort && !isAtLastFragment(side)
        }
        return (pdu.header | (end.expected ? 4 : 0) | (end.number ? 8 : 0) | (hasMore ? 16 : 0), pdu.payload)
    }

    /// The packet that `sender` has just sent arrives. Returns whether it confirms a message of its receiver's, and what
    /// it completes.
    mutating func receive(from sender: Side, _ queues: inout Queues) -> (confirms: Bool, completes: Content?) {
        let (packet, side) = (ends[sender.rawValue], sender.other)
        let confirms = packet.expected != ends[side.rawValue].number && acknowledge(at: side, &queues)
        guard packet.number == ends[side.rawValue].expected else { return (confirms, nil) }
        ends[side.rawValue].expected.toggle()
        let isLast = packet.unacknowledged == .fragment && isAtLastFragment(sender)
        return (confirms, isLast ? queues[packet.first].content : nil)
    }

    /// Returns whether that was the last of a message.
    private mutating func acknowledge(at side: Side, _ queues: inout Queues) -> Bool {
        ends[side.rawValue].number.toggle()
        guard exchange(&ends[side.rawValue].unacknowledged, with: .nothing) == .fragment else { return false }
        let isLast = isAtLastFragment(side)
        guard !isLast, !ends[side.rawValue].isCutShort else {
            guard case .message = removeFirst(at: side, &queues) else { return false }
            return isLast
        }
        ends[side.rawValue].progress.frameLeft -= Int32(fragmentSize(at: side))
        if case let progress = ends[side.rawValue].progress, progress.frameLeft == 0 {
            ends[side.rawValue].progress = nextFrame(ofMessageLeft: Int(progress.messageLeft))
        }
        return false
    }

    /// That of the message whose last fragment the side has on its way.
    func endingEntry(at side: Side) -> Int32? {
        ends[side.rawValue].unacknowledged == .fragment && isAtLastFragment(side) ? ends[side.rawValue].first : nil
    }

    private func fragmentSize(at side: Side) -> Int {
        min(Int(ends[side.rawValue].progress.frameLeft), Int(packetSize))
    }

    private func isAtLastFragment(_ side: Side) -> Bool {
        let progress = ends[side.rawValue].progress
        return progress.messageLeft == 0 && progress.frameLeft <= Int32(packetSize)
    }
}
