import SquallCodecs
import SquallCore

/// Follows every connection of a protocol, judges its HTTP and WebSocket, and hands the protocol's checker the rest.
///
/// The checker passes each stream record to ``add(_:on:_:)``, then takes observations until there are no more.
package struct ConnectionTracker: ~Copyable {
    package typealias Side = Conversation.Side

    package enum Observation {
        indirect case request(HTTPRequest)
        indirect case response(HTTPResponse, to: HTTPRequest)
        /// The connection ended before the body did, so only the status and the headers are there.
        indirect case cutResponse(HTTPResponse, to: HTTPRequest)
        /// The client asks to upgrade.
        case handshake
        /// The connection is a WebSocket from now on.
        indirect case upgraded(HTTPRequest)
        case text(Bytes, from: Side)
        case binary(Bytes, from: Side)
        case ping(from: Side)
        case pong(from: Side)
        case close(code: Int?, from: Side)
        /// Nothing more can be told of the connection. `lostBy` is the side whose end went without a proper close.
        case over(lostBy: Side?)
    }

    /// The topic of the reminders that are for ``remind(_:_:)``. The checker's own count from 1.
    static var topic: UInt8 { 0 }

    let pattern: TrafficPattern
    /// By slot. Slots are reused.
    var connections: Table<Connection> = Table()
    var scripts: [NodeID: ScriptView] = [:]
    private var vacancies: [Int] = []
    private var slots: [Flow: Int] = [:]
    /// For each node, the slot that it last used as a client, which most often saves the dictionary.
    private var hints: Table<Int32>

    /// The segment being read.
    var segment: Bytes = Bytes()
    /// The last segment that was exactly one message, since the copies of a broadcast are one buffer.
    /// It starts as a buffer of its own, since all empty ones are the same.
    private var broadcast: (segment: Bytes, payload: Bytes, isText: Bool) = (Bytes([0]), Bytes(), true)
    private var reading: Reading = .done
    /// By side, the last message that was read.
    var latest: InlineArray<2, Bytes> = InlineArray(repeating: Bytes())

    enum Reading {
        case done
        case repeatedBroadcast
        /// `isFresh` if the segment started a server's message, and none has been read from it yet.
        case segment(isFresh: Bool)
        /// The server can send no more, and may have been in the middle of a response.
        case lastResponse(lostBy: Side?, isGone: Bool)
        /// The same, though the connection goes on unseen.
        case cutOff
        case ending(lostBy: Side?, isGone: Bool)
        /// The slot stays the connection's until the checker has dealt with its end.
        case freeing
    }

    package init(nodeCount: Int, pattern: TrafficPattern) {
        self.pattern = pattern
        hints = Table(repeating: -1, count: nodeCount)
    }

    /// Returns the connection's slot if there may be observations.
    package mutating func add(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) -> Int? {
        switch change {
        case .data(let bytes):
            guard let (slot, side) = find(flow) else { return nil }
            add(bytes, from: side, on: slot, at: context.now)
            return slot
        case .settled:
            guard let (slot, side) = find(flow) else { return nil }
            self[slot][side].settle(at: context.now)
            guard !self[slot].pendingReplies.isEmpty else { return nil }
            startClocks(of: side.other, on: slot, &context)
            // A capture may say so only after a deadline has passed.
            if context.isCapture { recordOverdueReplies(on: slot, &context) }
            return nil
        case .received, .drained:
            learn(change, on: flow, &context)
            return nil
        case .captureEnded:
            reading = .cutOff
            return search(flow)?.slot
        case .opened: return open(flow, context)
        // A refusal may have been lost, and the same SYN sent again.
        case .accepted: return search(flow) == nil ? open(flow.reversed, context) : nil
        case .finished: return end(flow, inGoodOrder: true, &context)
        case .reset, .forgotten: return end(flow, inGoodOrder: false, &context)
        }
    }

    /// A capture shows apart the two things that `settled` says.
    @inline(never) private mutating func learn(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        guard let (slot, side) = find(flow) else { return }
        if case .drained(let time) = change {
            self[slot][side].busySince = max(time, self[slot][side].busySince)
            return recordOverdueReplies(on: slot, &context)
        }
        self[slot][side].noteReceipt(at: context.now)
        if !self[slot].pendingReplies.isEmpty { startClocks(of: side.other, on: slot, &context) }
    }

    @inline(never) private mutating func end(_ flow: Flow, inGoodOrder: Bool, _ context: inout RuleContext) -> Int? {
        guard let (slot, side) = find(flow) else { return nil }
        if inGoodOrder { self[slot][side].hasFinished = true }
        if self[slot].pendingReplies.contains(where: \.wasLateAtClose) { recordOverdueReplies(on: slot, &context) }
        hangUp(side, on: slot, &context)
        let lostBy = inGoodOrder ? nil : side
        let isGone = !inGoodOrder || self[slot][side.other].hasFinished
        reading =
            side == .server || !inGoodOrder
            ? .lastResponse(lostBy: lostBy, isGone: isGone) : .ending(lostBy: lostBy, isGone: isGone)
        return slot
    }

    /// Judges the segment just added, if it is one more copy of a broadcast of this text. It then gives no observation.
    package mutating func judgeCopy(of text: Bytes, on slot: Int, _ context: inout RuleContext) -> Bool {
        guard case .repeatedBroadcast = reading, broadcast.isText, text.isSameRange(as: broadcast.payload),
            !self[slot][.server].hasSentClose
        else { return false }
        reading = .done
        admit(message: text, isText: true, from: .server, on: slot, &context)
        return true
    }

    package mutating func next(on slot: Int, _ context: inout RuleContext) -> Observation? {
        if case .done = reading { nil } else { sight(on: slot, &context) }
    }

    @inline(never) private mutating func sight(on slot: Int, _ context: inout RuleContext) -> Observation? {
        switch reading {
        case .done:
            return nil
        case .repeatedBroadcast:
            reading = .done
            return judge(
                message: broadcast.payload, keeping: broadcast.payload, isText: broadcast.isText, from: .server,
                on: slot, &context)
        case .segment(let isFresh):
            return read(slot, isFresh: isFresh, &context)
        case .lastResponse(let lostBy, let isGone):
            reading = .ending(lostBy: lostBy, isGone: isGone)
            // A server may break a response off once its client has left.
            let inGoodOrder = lostBy == nil && !self[slot][.client].hasFinished
            return judgeLastResponse(inGoodOrder: inGoodOrder, on: slot, &context) ?? sight(on: slot, &context)
        case .cutOff:
            reading = .done
            return judgeLastResponse(inGoodOrder: false, on: slot, &context)
        case .ending(let lostBy, let isGone):
            reading = isGone ? .freeing : .done
            return .over(lostBy: lostBy)
        case .freeing:
            reading = .done
            free(slot)
            return nil
        }
    }

    package subscript(slot: Int) -> Connection {
        @inline(__always) unsafeAddress { UnsafePointer(connections.address(of: slot)) }
        @inline(__always) unsafeMutableAddress { connections.address(of: slot) }
    }

    // MARK: Reading

    @inline(__always) private mutating func add(_ bytes: Bytes, from side: Side, on slot: Int, at now: Instant) {
        self[slot][side].unsettle(at: now)
        let isFresh = side == .server && self[slot].conversation.isBetweenMessages
        guard isFresh && bytes.isSameRange(as: broadcast.segment) else {
            return append(bytes, from: side, on: slot, isFresh: isFresh)
        }
        reading = .repeatedBroadcast
    }

    @inline(never) private mutating func append(_ bytes: Bytes, from side: Side, on slot: Int, isFresh: Bool) {
        self[slot].conversation.append(bytes, from: side)
        (segment, reading) = (bytes, .segment(isFresh: isFresh))
    }

    @inline(never) private mutating func read(_ slot: Int, isFresh: Bool, _ context: inout RuleContext) -> Observation?
    {
        var isFresh = isFresh
        while let (side, utterance) = self[slot].conversation.next() {
            reading = .segment(isFresh: false)
            if isFresh, self[slot].conversation.isBetweenMessages, let (payload, isText) = utterance.message {
                (broadcast, reading) = ((segment, payload, isText), .done)
            }
            isFresh = false
            if let observation = judge(utterance, from: side, on: slot, &context) { return observation }
        }
        reading = .done
        return nil
    }

    // MARK: Slots

    /// Fetches the connections that these records are probably about, and gives `more` their slots.
    @inline(__always) package func prefetch(for records: borrowing Queue<Record>, _ more: (Int) -> Void = { _ in }) {
        for index in 0..<records.count {
            guard let flow = records[index].flow else { continue }
            let slot = Int(max(hints[flow.destination.node.index], hints[flow.source.node.index]))
            guard slot >= 0 else { continue }
            connections.prefetch(slot, size: .max)
            more(slot)
        }
    }

    @inline(__always) private func find(_ flow: Flow) -> (slot: Int, side: Side)? {
        let (toClient, fromClient) = (Int(hints[flow.destination.node.index]), Int(hints[flow.source.node.index]))
        if toClient >= 0, connections[toClient].carries(flow.reversed) { return (toClient, .server) }
        if fromClient >= 0, connections[fromClient].carries(flow) { return (fromClient, .client) }
        return search(flow)
    }

    @inline(never) private func search(_ flow: Flow) -> (slot: Int, side: Side)? {
        slots[flow.reversed].map { ($0, .server) } ?? slots[flow].map { ($0, .client) }
    }

    /// A connection whose addresses are taken again is over, and its slot goes to the new one between the same nodes.
    @inline(never) private mutating func open(_ flow: Flow, _ context: borrowing RuleContext) -> Int? {
        let earlier = slots[flow]
        let slot = earlier ?? vacancies.popLast() ?? connections.count
        var connection = Connection(flow, context)
        // The slot's reminder comes before any deadline of the new connection. A second one would never be rid of.
        connection.hasReminder = slot < connections.count && connections[slot].hasReminder
        if slot == connections.count { connections.append(connection) } else { connections[slot] = connection }
        slots[flow] = slot
        // A live socket is busier than the requests beside it, so it keeps the hint.
        let hint = Int(hints[flow.source.node.index])
        if hint < 0 || !isLiveSocket(hint, of: flow.source.node) { hints[flow.source.node.index] = Int32(slot) }
        reading = .ending(lostBy: nil, isGone: false)
        return earlier
    }

    private func isLiveSocket(_ slot: Int, of client: NodeID) -> Bool {
        self[slot].flow.source.node == client && self[slot].conversation.isUpgraded && !self[slot].isWindingDown
    }

    @inline(never) private mutating func free(_ slot: Int) {
        slots[self[slot].flow] = nil
        connections[slot].vacate()
        vacancies.append(slot)
    }
}
