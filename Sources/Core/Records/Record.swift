/// One thing that happened. Captures, traces, metrics, verdicts and the digest all derive from these.
@usableFromInline package struct Record: Sendable {
    @usableFromInline package enum Body: Sendable {
        case stream(Flow, StreamChange)
        /// The machine handed this to its radio.
        case transmission(RadioLink, Bytes)
        /// The machine is about to be given this.
        case radio(RadioInput)
        case event(Event)
        case note(Note)
        case fault(FaultRecord)
        /// The node sent a packet of this size.
        case traffic(ByteCount, isRetransmission: Bool)
        /// The queue of the node's link holds this much.
        case queued(ByteCount)
        case dropped(DropCause)
        /// So many more of the node's cores are at work from now on.
        case busyCores(change: Int)
        /// A whole packet as it leaves the node or reaches it. Only made for a capture, and boxed to keep the rest small.
        indirect case packet(Packet)
        indirect case radioPacket(RadioPacket)
        /// The packet has reached the node, or is about to be dropped on the way to it. Only made for a capture.
        indirect case journeyEnded(Packet)
    }

    @usableFromInline package let time: Instant
    @usableFromInline package let node: NodeID
    @usableFromInline package let body: Body

    @inlinable package init(_ time: Instant, _ node: NodeID, _ body: consuming Body) {
        self.time = time
        self.node = node
        self.body = body
    }

    package var address: Symbol? { body.address }
}

extension Record.Body {
    @inlinable package var address: Symbol? { if case .note(.addressable(let address)) = self { address } else { nil } }
}

/// One direction of a connection, as its sender first transmits it: in order and without repeats.
@usableFromInline package enum StreamChange: Sendable {
    case opened
    /// The answer to the other direction's opening.
    case accepted
    case data(Bytes)
    /// The peer has acknowledged all that was written, and has room for more.
    case settled
    /// The peer has all that was sent, but the sender may not know that, and may be holding more back. Only in a capture.
    case received
    /// All that the sender wrote up to this time has been seen. Only in a capture.
    case drained(upTo: Instant)
    /// The capture ends while the connection is open.
    case captureEnded
    case finished
    case reset
    /// The sender's end is gone. Without a `finished` or `reset` before it, the peer has not been told.
    case forgotten
}

@usableFromInline package enum DropCause: Equatable, Sendable {
    case loss
    case linkQueue
    case acceptQueue
    /// A NAT does not know the flow, or no longer.
    case nat
    /// The fault of this step of the timeline.
    case fault(step: Int)
}

/// A fault took effect on the record's node.
@usableFromInline package struct FaultRecord: Sendable {
    @usableFromInline package let kind: FaultKind
    @usableFromInline package let step: Int
    /// How many connections it broke.
    @usableFromInline package let connections: Int

    @inlinable package init(_ kind: FaultKind, step: Int, connections: Int = 0) {
        self.kind = kind
        self.step = step
        self.connections = connections
    }
}
