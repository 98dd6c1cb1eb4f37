import SquallCore

/// How checkers speak of a connection: what held, what was broken, and which answers are due.
extension ConnectionTracker {
    /// A peer that asks faster than it is answered gets only its latest questions followed.
    private static var pendingLimit: Int { 64 }

    package func party(_ side: Side, on slot: Int) -> Party { self[slot].ends[side].party }

    /// Whether either side has begun to close.
    package func isWindingDown(_ slot: Int) -> Bool { self[slot].isWindingDown }

    package func lastMessage(on slot: Int) -> WireMessage? { self[slot].transcript.last }

    /// No later than the moment at which the side wrote what it is sending now.
    package func writtenSince(_ side: Side, on slot: Int) -> Instant { self[slot].ends[side].busySince }

    /// Whether the side, when it wrote what it is sending now, had long had all that its peer sent up to `time`.
    package func knew(_ side: Side, ofAllBy time: Instant, on slot: Int, _ context: borrowing RuleContext) -> Bool {
        self[slot].knew(side, ofAllBy: time, context)
    }

    /// Since when nothing has been sent or on its way, or never.
    package func quietSince(on slot: Int) -> Instant {
        let (client, server) = (self[slot].ends.client, self[slot].ends.server)
        return client.isSettled && server.isSettled ? max(client.settled, server.settled) : .never
    }

    package func check(
        _ holds: Bool, _ rule: some RuleSet, by side: Side, _ complaint: @autoclosure () -> String, on slot: Int,
        _ context: inout RuleContext
    ) {
        guard holds else { return recordViolation(side, of: rule, complaint(), on: slot, &context) }
        context.exercise(rule, by: party(side, on: slot))
    }

    package func recordViolation(
        _ side: Side, of rule: some RuleSet, _ complaint: String, after cause: WireMessage? = nil, on slot: Int,
        _ context: inout RuleContext
    ) {
        let wire = pattern.masking(self[slot].transcript.messages(after: cause))
        context.recordViolation(party(side, on: slot), ofBreaking: rule.rawValue, complaint, wire: wire)
    }

    // MARK: Deadlines

    /// The side must answer what was last sent on the connection, or else `cause`.
    package mutating func expectReply(
        _ rule: some RuleSet, by side: Side, subject: Bytes = Bytes(), _ complaint: String,
        after cause: WireMessage? = nil, on slot: Int, _ context: inout RuleContext
    ) {
        let pending = Connection.PendingReply(
            rule: rule.rawValue, responder: side, subject: subject, complaint: complaint,
            cause: cause ?? lastMessage(on: slot), since: .never)
        add(pending, on: slot, &context)
    }

    /// Ends the side's pending replies under the rule: all of them, or those with this subject.
    package mutating func recordReply(
        _ rule: some RuleSet, by side: Side, subject: Bytes? = nil, andEarlier: Bool = false, on slot: Int,
        _ context: inout RuleContext
    ) {
        let paid = removePendingReplies(rule.rawValue, of: side, subject: subject, andEarlier: andEarlier, on: slot)
        if paid { context.exercise(rule, by: party(side, on: slot)) }
    }

    /// Drops replies that are no longer due.
    package mutating func cancelReply(_ rule: some RuleSet, of side: Side, subject: Bytes? = nil, on slot: Int) {
        _ = removePendingReplies(rule.rawValue, of: side, subject: subject, andEarlier: false, on: slot)
    }

    package mutating func remind(_ slot: Int, _ context: inout RuleContext) {
        self[slot].hasReminder = false
        recordOverdueReplies(on: slot, &context)
        setReminder(on: slot, &context)
    }

    mutating func recordOverdueReplies(on slot: Int, _ context: inout RuleContext) {
        guard !self[slot].pendingReplies.isEmpty else { return }
        let connection = self[slot]
        for pending in connection.pendingReplies where connection.isOverdue(pending, context) {
            let subject = pending.subject.isEmpty ? "" : " (\(pending.subject.text.prefix(200)))"
            context.recordViolation(
                connection.ends[pending.responder].party, ofBreaking: pending.rule,
                "\(pending.complaint)\(subject) within \(Connection.patience)",
                wire: pattern.masking(connection.transcript.messages(after: pending.cause)))
        }
        self[slot].pendingReplies.removeAll { connection.isOverdue($0, context) }
    }

    /// The side now has all that its peer sent.
    @inline(never) mutating func startClocks(of side: Side, on slot: Int, _ context: inout RuleContext) {
        for index in self[slot].pendingReplies.indices where self[slot].pendingReplies[index].responder == side {
            self[slot].pendingReplies[index].since = min(self[slot].pendingReplies[index].since, context.now)
        }
        setReminder(on: slot, &context)
    }

    private mutating func add(_ pending: Connection.PendingReply, on slot: Int, _ context: inout RuleContext) {
        guard !self[slot].isWindingDown, self[slot].ends[pending.responder].party.isPrompt else { return }
        if self[slot].pendingReplies.count == Self.pendingLimit { self[slot].pendingReplies.removeFirst() }
        self[slot].pendingReplies.append(pending)
        if self[slot].ends[pending.responder.other].isSettled { startClocks(of: pending.responder, on: slot, &context) }
    }

    private mutating func removePendingReplies(
        _ rule: Int, of side: Side, subject: Bytes?, andEarlier: Bool, on slot: Int
    )
        -> Bool
    {
        func isDue(_ pending: Connection.PendingReply) -> Bool { pending.rule == rule && pending.responder == side }
        func isMeant(_ pending: Connection.PendingReply) -> Bool {
            isDue(pending) && (subject == nil || pending.subject == subject)
        }
        guard let last = self[slot].pendingReplies.lastIndex(where: isMeant) else { return false }
        guard self[slot].pendingReplies.count > 1 else {
            self[slot].pendingReplies = []
            return true
        }
        self[slot].pendingReplies = self[slot].pendingReplies.enumerated().compactMap { index, pending in
            isMeant(pending) || andEarlier && isDue(pending) && index < last ? nil : pending
        }
        return true
    }

    private mutating func setReminder(on slot: Int, _ context: inout RuleContext) {
        guard !self[slot].hasReminder else { return }
        var first: Instant?
        for pending in self[slot].pendingReplies where pending.since != .never {
            first = min(first ?? .never, self[slot].deadline(of: pending, context))
        }
        guard let first else { return }
        // A responder that is frozen or held up is looked at again later.
        let time = first > context.now && first != .never ? first : nextLook(on: slot, context)
        context.reminders.add(RuleContext.Reminder(topic: Self.topic, subject: slot), at: time)
        self[slot].hasReminder = true
    }

    private func nextLook(on slot: Int, _ context: borrowing RuleContext) -> Instant {
        for pending in self[slot].pendingReplies
        where (context.now.next..<Instant.never).contains(self[slot].deadline(of: pending, context)) {
            return context.now + Connection.patience
        }
        return context.nextLook(every: Connection.patience)
    }
}
