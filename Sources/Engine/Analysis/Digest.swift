import SquallCore

/// A fingerprint of a whole run: its streams, transmissions, events and faults, with their times.
///
/// It leaves out the engine's own events, which tuning may change, and whatever is made only for a listener.
struct Digest {
    private(set) var fingerprint: Fingerprint = Fingerprint()
    private var segments: FingerprintMemo = FingerprintMemo()

    @inline(__always) mutating func add(_ change: StreamChange, on flow: Flow, at time: Instant) {
        switch change {
        case .opened, .accepted: begin(1, on: flow, at: time)
        case .finished: begin(2, on: flow, at: time)
        case .reset: begin(3, on: flow, at: time)
        case .settled, .received, .drained, .captureEnded, .forgotten: break
        case .data(let bytes): add(data: segments.fingerprint(of: bytes), on: flow, at: time)
        }
    }

    mutating func add(copiesOf bytes: Bytes, on flows: borrowing Table<Flow>, at time: Instant) {
        let data = segments.fingerprint(of: bytes)
        for index in flows.indices { add(data: data, on: flows[index], at: time) }
    }

    mutating func add(transmission message: Bytes, on link: RadioLink, by node: NodeID, at time: Instant) {
        begin(5, at: time)
        fingerprint.add(UInt64(node.index) << 32 | UInt64(link.peer.index), Fingerprint(message.span).value)
    }

    /// `content` is the fingerprint of the event's data.
    @inline(__always) mutating func add(
        _ event: Event, content: Fingerprint, on node: NodeID, at time: Instant,
        _ symbols: borrowing SymbolTable
    ) {
        begin(event.kind.id, at: time)
        fingerprint.add(UInt64(node.index), symbols.fingerprint(of: event.labels.0))
        fingerprint.add(symbols.fingerprint(of: event.labels.2), content.value)
        if event.labels.3 != .none { fingerprint.add(symbols.fingerprint(of: event.labels.3), 0) }
    }

    mutating func add(_ fault: FaultRecord, on node: NodeID, at time: Instant) {
        begin(Fingerprint(fault.kind.rawValue).value, at: time)
        fingerprint.add(UInt64(node.index), 0)
    }

    private mutating func add(data: Fingerprint, on flow: Flow, at time: Instant) {
        begin(4, on: flow, at: time)
        fingerprint.add(data.value, 0)
    }

    private mutating func begin(_ kind: UInt64, on flow: Flow, at time: Instant) {
        flow.add(to: &fingerprint)
        begin(kind, at: time)
    }

    private mutating func begin(_ kind: UInt64, at time: Instant) {
        fingerprint.add(kind, UInt64(time.sinceStart.nanoseconds))
    }
}
