/// Records in their order, kept as columns.
///
/// Each has a head of plain values, which is all there is to the most frequent ones. So the analysis can loop over a
/// broadcast without copying anything, and whoever else wants a ``Record`` gets it put together.
@usableFromInline package struct RecordQueue: ~Copyable {
    @usableFromInline package enum Kind: UInt8 {
        /// The flow carries the next of the payloads.
        case data
        /// It carries the same bytes as the data before.
        case copy
        case settled
        /// A packet of the head's size.
        case packet, retransmission
        /// It is the next of the events, or of the others.
        case event, other
    }

    @usableFromInline package struct Head {
        @usableFromInline package let time: Instant
        @usableFromInline package let flow: Flow
        @usableFromInline package let node: NodeID
        @usableFromInline package let size: UInt16
        @usableFromInline package let kind: Kind

        @inlinable init(_ kind: Kind, at time: Instant, on flow: Flow, by node: NodeID, size: UInt16 = 0) {
            self.time = time
            self.flow = flow
            self.node = node
            self.size = size
            self.kind = kind
        }

        @inlinable init(_ kind: Kind, at time: Instant, by node: NodeID, size: UInt16 = 0) {
            let nowhere = Endpoint(NodeID(0), port: 0)
            self.init(kind, at: time, on: Flow(from: nowhere, to: nowhere), by: node, size: size)
        }
    }

    @usableFromInline package var heads: Queue<Head> = Queue()
    @usableFromInline package var payloads: PayloadQueue = PayloadQueue()
    @usableFromInline package var events: Queue<Event> = Queue()
    @usableFromInline package var others: Queue<Record.Body> = Queue()

    package init() {}

    @inlinable package var count: Int { heads.count }
    @inlinable package var isEmpty: Bool { heads.isEmpty }

    @inlinable @inline(__always) package mutating func append(data: borrowing Bytes, on flow: Flow, at time: Instant) {
        heads.append(Head(payloads.appendOrRepeat(data) ? .copy : .data, at: time, on: flow, by: flow.source.node))
    }

    @inlinable package mutating func append(settled flow: Flow, at time: Instant) {
        heads.append(Head(.settled, at: time, on: flow, by: flow.source.node))
    }

    /// For a TCP segment, which is small.
    @inlinable package mutating func append(
        packet size: ByteCount, isRetransmission: Bool, by node: NodeID, at time: Instant
    ) {
        let kind: Kind = isRetransmission ? .retransmission : .packet
        heads.append(Head(kind, at: time, by: node, size: UInt16(truncatingIfNeeded: size.bytes)))
    }

    @inlinable @inline(__always) package mutating func append(
        _ event: consuming Event, on node: NodeID, at time: Instant
    ) {
        heads.append(Head(.event, at: time, by: node))
        events.append(event)
    }

    /// For anything but an event.
    @inlinable package mutating func append(_ body: consuming Record.Body, on node: NodeID, at time: Instant) {
        heads.append(Head(.other, at: time, by: node))
        others.append(body)
    }

    package mutating func removeFirst() -> Record {
        let head = heads.removeFirst()
        if head.kind == .data { payloads.advance() }
        let body: Record.Body =
            switch head.kind {
            case .data, .copy: .stream(head.flow, .data(payloads.current))
            case .settled: .stream(head.flow, .settled)
            case .packet, .retransmission:
                .traffic(ByteCount(Int(head.size)), isRetransmission: head.kind == .retransmission)
            case .event: .event(events.removeFirst())
            case .other: others.removeFirst()
            }
        return Record(head.time, head.node, body)
    }
}
