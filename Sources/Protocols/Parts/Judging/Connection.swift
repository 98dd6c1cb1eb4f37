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

        @inline(__always) mutating func unsettle(at now: Instant) {
            guard isSettled else { return }
            busySince = now
            // An acknowledgement of this very instant says nothing of what is sent after it.
            if settled == now { settled = settledEarlier }
        }

        @inline(__always) mutating func settle(at now: Instant) {
            noteReceipt(at: now)
            busySince = .never
        }

        @inline(__always) mutating func noteReceipt(at now: Instant) {
            if settled == .never || now - settled >= Connection.grace { settledEarlier = settled }
            settled = now
        }
    }

    /// An answer that is due.
    struct Debt {
        let rule: Int
        let debtor: Side
        /// Tells apart debts under one rule.
        let subject: Bytes
        let complaint: String
        let cause: WireMessage?
        /// When the debtor is known to have had the cause, or never.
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
    /// By side.
    private var ends: InlineArray<2, End>
    /// False once its slot is free.
    private var isLive: Bool = true
    /// Nil unless a request to upgrade waits for its answer.
    var isHandshakeSound: Bool?
    /// Whether the latest request was another application's.
    var hasForeignRequest: Bool = false
    var debts: [Debt] = []
    var conversation: Conversation = Conversation()
    var transcript: Transcript = Transcript()
    var hasReminder: Bool = false
    /// True after a close frame, an error or the end of either direction, when nobody owes a new answer.
    var isWindingDown: Bool = false

    init(_ flow: Flow, _ court: borrowing Court) {
        self.flow = flow
        opened = court.now
        ends = [
            End(party: court.party(flow.source.node), busySince: court.now),
            End(party: court.party(flow.destination.node), busySince: .never),
        ]
    }

    package var serverPort: UInt16 { flow.destination.port }

    @inline(__always) func carries(_ flow: Flow) -> Bool { isLive && self.flow == flow }

    /// Lets go of all that it holds.
    mutating func vacate() {
        (isLive, isWindingDown, debts, transcript) = (false, true, [], Transcript())
        conversation.stopReading()
    }

    @inline(__always) subscript(side: Side) -> End {
        // With an index that varies, a read would copy both.
        @inline(__always) get { side == .client ? ends[0] : ends[1] }
        @inline(__always) _modify { yield &ends[side.rawValue] }
    }

    /// Whether the side, when it wrote what it is sending now, had long had all that its peer sent up to `time`.
    func knew(_ side: Side, ofAllBy time: Instant, _ court: borrowing Court) -> Bool {
        let (end, peer, awake) = (self[side], self[side.other], court.awakeSince(self[side].party.node))
        return end.party.isPrompt
            && [peer.settled, peer.settledEarlier].contains {
                $0 >= time && max($0, awake) + Self.grace <= min(end.busySince, court.now)
            }
    }

    /// When the side's debt falls due, unless it is frozen or does not have the cause yet.
    func deadline(of debt: Debt, _ court: borrowing Court) -> Instant {
        max(debt.since, court.awakeSince(self[debt.debtor].party.node)) + Self.patience
    }

    /// Whether an answer that the debtor wrote by its deadline would have been seen by now.
    func isOverdue(_ debt: Debt, _ court: borrowing Court) -> Bool {
        let (deadline, end) = (deadline(of: debt, court), self[debt.debtor])
        return deadline <= court.now && (end.busySince > deadline || debt.wasLateAtClose && end.hasFinished)
    }
}
