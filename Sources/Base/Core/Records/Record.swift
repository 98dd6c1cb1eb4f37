/// One thing that happened. Captures, traces, metrics, verdicts and the digest all derive from these.
package struct Record: Sendable {
    package enum Body: Sendable {
        case stream(Flow, StreamChange)
        case event(Event)
        case note(Note)
        case fault(FaultRecord)
        /// The node sent a packet of this size.
        case traffic(ByteCount, isRetransmission: Bool)
        /// The queue of the node's link holds this much.
        case queued(ByteCount)
        case dropped(DropCause)
        /// A whole packet as it leaves the node or reaches it. Only made for a capture.
        case packet(Packet)
    }

    package let time: Instant
    package let node: NodeID
    package let body: Body

    package init(_ time: Instant, _ node: NodeID, _ body: Body) {
        self.time = time
        self.node = node
        self.body = body
    }
}

/// One direction of a connection, as its sender first transmits it: in order and without repeats.
package enum StreamChange: Sendable {
    case opened
    case data(Bytes)
    case finished
    case reset
}

package enum DropCause: Equatable, Sendable {
    case loss
    case linkQueue
    case acceptQueue
    /// The fault of this step of the timeline.
    case fault(step: Int)
}

/// A fault took effect on the record's node.
package struct FaultRecord: Sendable {
    package let kind: FaultKind
    package let step: Int
    /// How many connections it broke.
    package let connections: Int

    package init(_ kind: FaultKind, step: Int, connections: Int = 0) {
        self.kind = kind
        self.step = step
        self.connections = connections
    }
}
