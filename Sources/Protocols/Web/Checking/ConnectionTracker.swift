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
    /// By the flow from the client.
    private var slots: HashIndex = HashIndex()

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

    package init(pattern: TrafficPattern) { self.pattern = pattern }

    /// Returns the connection's slot if there may be observations.
    package mutating func add(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) -> Int? {
        switch change {
        case .data(let bytes):
            guard let (slot, side) = find(flow, context) else { return nil }
            add(bytes, from: side, on: slot, at: context.now)
            return slot
        case .settled:
            settle(flow, &context)
            return nil
        case .received, .drained:
            learn(change, on: flow, &context)
            return nil
        case .captureEnded:
            reading = .cutOff
            return search(flow)?.slot
        case .opened: return open(flow, &context)
        // A refusal may have been lost, and the same SYN sent again.
        case .accepted: return find(flow, context) == nil ? open(flow.reversed, &context) : nil
        case .finished: return end(flow, inGoodOrder: true, &context)
        case .reset, .forgotten: return end(flow, inGoodOrder: false, &context)
        }
    }

    /// The same as adding `settled`, which gives no observation.
    package mutating func settle(_ flow: Flow, _ context: inout RuleContext) {
        guard let (slot, side) = find(flow, context) else { return }
        if side == .server {
            self[slot].ends.server.settle(at: context.now)
        } else {
            self[slot].ends.client.settle(at: context.now)
        }
        guard !self[slot].pendingReplies.isEmpty else { return }
        startClocks(of: side.other, on: slot, &context)
        // A capture may say so only after a deadline has passed.
        if context.isCapture { recordOverdueReplies(on: slot, &context) }
    }

    /// A capture shows apart the two things that `settled` says.
    @inline(never) private mutating func learn(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        guard let (slot, side) = find(flow, context) else { return }
        if case .drained(let time) = change {
            self[slot].ends[side].busySince = max(time, self[slot].ends[side].busySince)
            return recordOverdueReplies(on: slot, &context)
        }
        self[slot].ends[side].noteReceipt(at: context.now)
        if !self[slot].pendingReplies.isEmpty { startClocks(of: side.other, on: slot, &context) }
    }

    @inline(never) private mutating func end(_ flow: Flow, inGoodOrder: Bool, _ context: inout RuleContext) -> Int? {
        guard let (slot, side) = find(flow, context) else { return nil }
        if inGoodOrder { self[slot].ends[side].hasFinished = true }
        if self[slot].pendingReplies.contains(where: \.wasLateAtClose) { recordOverdueReplies(on: slot, &context) }
        hangUp(side, on: slot, &context)
        let lostBy = inGoodOrder ? nil : side
        let isGone = !inGoodOrder || self[slot].ends[side.other].hasFinished
        reading =
            side == .server || !inGoodOrder
            ? .lastResponse(lostBy: lostBy, isGone: isGone) : .ending(lostBy: lostBy, isGone: isGone)
        return slot
    }

    // MARK: Broadcasts

    /// Whether the segment is the last that a server sent as exactly one message, and this is that message's text.
    package func isBroadcast(_ segment: Bytes, of text: Bytes) -> Bool {
        broadcast.isText && segment.isSameRange(as: broadcast.segment) && text.isSameRange(as: broadcast.payload)
    }

    /// The slot of the flow's connection, if a copy of that segment would be just one more such message on it.
    package mutating func slot(forCopyOn flow: Flow, _ context: borrowing RuleContext) -> Int? {
        guard case (let slot, .server)? = find(flow, context), self[slot].conversation.isBetweenMessages,
            !self[slot].ends.server.hasSentClose
        else { return nil }
        return slot
    }

    /// In the place of ``add(_:on:_:)``, for such a slot. The checker counts its copies for `exerciseMessages`.
    package mutating func addCopy(on slot: Int, from server: NodeID, at now: Instant) {
        self[slot].ends.server.unsettle(at: now)
        record(WireMessage(.text, broadcast.payload, from: server, at: now), on: slot)
    }

    // MARK: Observations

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
            let inGoodOrder = lostBy == nil && !self[slot].ends.client.hasFinished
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
        unsafeAddress { UnsafePointer(connections.address(of: slot)) }
        unsafeMutableAddress { connections.address(of: slot) }
    }

    // MARK: Reading

    private mutating func add(_ bytes: Bytes, from side: Side, on slot: Int, at now: Instant) {
        self[slot].ends[side].unsettle(at: now)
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

    /// Like others that are called for each message, it is mutating only so that the tracker is read where it lies.
    private mutating func find(_ flow: Flow, _ context: borrowing RuleContext) -> (slot: Int, side: Side)? {
        let toClient = Int(context.usualConnections[flow.destination.node.index])
        if toClient >= 0, self[toClient].flow == flow.reversed, self[toClient].isLive { return (toClient, .server) }
        let fromClient = Int(context.usualConnections[flow.source.node.index])
        if fromClient >= 0, self[fromClient].flow == flow, self[fromClient].isLive { return (fromClient, .client) }
        return search(flow)
    }

    @inline(never) private mutating func search(_ flow: Flow) -> (slot: Int, side: Side)? {
        slot(dialledAs: flow.reversed).map { ($0, .server) } ?? slot(dialledAs: flow).map { ($0, .client) }
    }

    private mutating func slot(dialledAs flow: Flow) -> Int? {
        slots.place(hash: flow.key) { connections[$0].flow == flow }
    }

    /// A connection whose addresses are taken again is over, and its slot goes to the new one between the same nodes.
    @inline(never) private mutating func open(_ flow: Flow, _ context: inout RuleContext) -> Int? {
        let earlier = slot(dialledAs: flow)
        let slot = earlier ?? vacancies.popLast() ?? connections.count
        var connection = Connection(flow, context)
        // The slot's reminder comes before any deadline of the new connection. A second one would never be rid of.
        connection.hasReminder = slot < connections.count && connections[slot].hasReminder
        if slot == connections.count { connections.append(connection) } else { connections[slot] = connection }
        if earlier == nil { slots.insert(slot, hash: flow.key) }
        context.connectionMemory = connections.region
        // A live socket is busier than the requests beside it, so it stays the usual one.
        let (client, usual) = (flow.source.node, Int(context.usualConnections[flow.source.node.index]))
        if usual < 0 || !isLiveSocket(usual, of: client) { context.usualConnections[client.index] = Int32(slot) }
        reading = .ending(lostBy: nil, isGone: false)
        return earlier
    }

    private func isLiveSocket(_ slot: Int, of client: NodeID) -> Bool {
        self[slot].flow.source.node == client && self[slot].conversation.isUpgraded && !self[slot].isWindingDown
    }

    @inline(never) private mutating func free(_ slot: Int) {
        slots.remove(slot, hash: self[slot].flow.key)
        connections[slot].vacate()
        vacancies.append(slot)
    }
}
