import SquallCore

/// What an observer knows of one connection.
///
/// It sees bytes when they are first sent, which may be long before they arrive and long after they were written.
/// Acknowledgements bound both, so that a slow link or a message that crossed another is never taken for a violation.
package struct Connection {
    package typealias Side = Conversation.Side

    /// One party and the direction in which it sends.
    struct End {
        let party: Party
        /// Since when it may have been holding bytes back, or never. Whatever it sends was written no earlier.
        var busySince: Instant
        /// The last time that its peer was known to hold all it had sent, and such a time a little further back.
        var settled: Instant = .never
        var settledEarlier: Instant = .never
        var hasSentClose: Bool = false
        var hasFinished: Bool = false

        var isSettled: Bool { busySince == .never }

        mutating func unsettle(at now: Instant) {
            guard isSettled else { return }
            busySince = now
            // An acknowledgement of this very instant says nothing of what is sent after it.
            if settled == now { settled = settledEarlier }
        }

        mutating func settle(at now: Instant) {
            noteReceipt(at: now)
            busySince = .never
        }

        mutating func noteReceipt(at now: Instant) {
            if settled == .never || now - settled >= Connection.grace { settledEarlier = settled }
            settled = now
        }
    }

    /// Apart from the rest, so that reading one end copies little.
    struct Ends {
        var client: End
        var server: End

        subscript(side: Side) -> End {
            get { side == .client ? client : server }
            set { if side == .client { client = newValue } else { server = newValue } }
        }
    }

    /// An answer that is due.
    struct PendingReply {
        let rule: Int
        let responder: Side
        /// Tells apart pending replies under one rule.
        let subject: Bytes
        let complaint: String
        let cause: WireMessage?
        /// When the responder is known to have had the cause, or never.
        var since: Instant
        /// Whether it was late when the other side began to close, though the capture could not yet show that.
        var wasLateAtClose: Bool = false
    }

    /// How long a party may take to answer what it has received.
    package static var patience: Interval { .seconds(5) }
    /// How long a party may go on as before, after it has received a reason not to.
    package static var grace: Interval { .seconds(1) }

    /// From the client to the server.
    let flow: Flow
    package let opened: Instant
    var ends: Ends
    /// False once its slot is free.
    private(set) var isLive: Bool = true
    /// Nil unless a request to upgrade waits for its answer.
    var isHandshakeSound: Bool?
    /// Whether the latest request was another application's.
    var hasForeignRequest: Bool = false
    var hasReminder: Bool = false
    /// True after a close frame, an error or the end of either direction, when nobody owes a new answer.
    var isWindingDown: Bool = false
    var pendingReplies: [PendingReply] = []
    var conversation: Conversation = Conversation()
    var transcript: Transcript = Transcript()

    init(_ flow: Flow, _ context: borrowing RuleContext) {
        self.flow = flow
        opened = context.now
        ends = Ends(
            client: End(party: context.party(flow.source.node), busySince: context.now),
            server: End(party: context.party(flow.destination.node), busySince: .never))
    }

    package var serverPort: UInt16 { flow.destination.port }

    /// Lets go of all that it holds.
    mutating func vacate() {
        (isLive, isWindingDown, pendingReplies, transcript) = (false, true, [], Transcript())
        conversation.stopReading()
    }

    /// Whether the side, when it wrote what it is sending now, had long had all that its peer sent up to `time`.
    func knew(_ side: Side, ofAllBy time: Instant, _ context: borrowing RuleContext) -> Bool {
        let (end, peer, awake) = (ends[side], ends[side.other], context.awakeSince(ends[side].party.node))
        return end.party.isPrompt
            && [peer.settled, peer.settledEarlier].contains {
                $0 >= time && max($0, awake) + Self.grace <= min(end.busySince, context.now)
            }
    }

    /// When the side's reply falls due, unless it is frozen or does not have the cause yet.
    func deadline(of pending: PendingReply, _ context: borrowing RuleContext) -> Instant {
        max(pending.since, context.awakeSince(ends[pending.responder].party.node)) + Self.patience
    }

    /// Whether an answer that the responder wrote by its deadline would have been seen by now.
    func isOverdue(_ pending: PendingReply, _ context: borrowing RuleContext) -> Bool {
        let (deadline, end) = (deadline(of: pending, context), ends[pending.responder])
        return deadline <= context.now && (end.busySince > deadline || pending.wasLateAtClose && end.hasFinished)
    }
}
