import SquallCore

/// How referees speak of a connection: what held, what was broken, and which answers are due.
extension Wiretap {
    /// A peer that asks faster than it is answered gets only its latest questions followed.
    private static var debtLimit: Int { 64 }

    @inline(__always) package func party(_ side: Side, on slot: Int) -> Party { self[slot][side].party }

    /// Whether either side has begun to close.
    package func isWindingDown(_ slot: Int) -> Bool { self[slot].isWindingDown }

    package func lastMessage(on slot: Int) -> WireMessage? { self[slot].transcript.last }

    /// No later than the moment at which the side wrote what it is sending now.
    package func writtenSince(_ side: Side, on slot: Int) -> Instant { self[slot][side].busySince }

    /// Whether the side, when it wrote what it is sending now, had long had all that its peer sent up to `time`.
    package func knew(_ side: Side, ofAllBy time: Instant, on slot: Int, _ court: borrowing Court) -> Bool {
        self[slot].knew(side, ofAllBy: time, court)
    }

    /// Since when nothing has been sent or on its way, or never.
    package func quietSince(on slot: Int) -> Instant {
        let (client, server) = (self[slot][.client], self[slot][.server])
        return client.isSettled && server.isSettled ? max(client.settled, server.settled) : .never
    }

    @inline(__always) package func check(
        _ holds: Bool, _ rule: some RuleBook, by side: Side, _ complaint: @autoclosure () -> String, on slot: Int,
        _ court: inout Court
    ) {
        guard holds else { return convict(side, of: rule, complaint(), on: slot, &court) }
        court.exercise(rule, by: party(side, on: slot))
    }

    package func convict(
        _ side: Side, of rule: some RuleBook, _ complaint: String, after cause: WireMessage? = nil, on slot: Int,
        _ court: inout Court
    ) {
        let wire = pattern.masking(self[slot].transcript.messages(after: cause))
        court.convict(party(side, on: slot), ofBreaking: rule.rawValue, complaint, wire: wire)
    }

    // MARK: Deadlines

    /// The side must answer what was last sent on the connection, or else `cause`.
    @inline(__always) package mutating func owe(
        _ rule: some RuleBook, by side: Side, subject: Bytes = Bytes(), _ complaint: String,
        after cause: WireMessage? = nil, on slot: Int, _ court: inout Court
    ) {
        let debt = Connection.Debt(
            rule: rule.rawValue, debtor: side, subject: subject, complaint: complaint,
            cause: cause ?? lastMessage(on: slot), since: .never)
        add(debt, on: slot, &court)
    }

    /// Ends the side's debts under the rule: all of them, or those with this subject.
    @inline(__always) package mutating func pay(
        _ rule: some RuleBook, by side: Side, subject: Bytes? = nil, andEarlier: Bool = false, on slot: Int,
        _ court: inout Court
    ) {
        let paid = removeDebts(rule.rawValue, of: side, subject: subject, andEarlier: andEarlier, on: slot)
        if paid { court.exercise(rule, by: party(side, on: slot)) }
    }

    /// Drops debts that no longer need an answer.
    package mutating func waive(_ rule: some RuleBook, of side: Side, subject: Bytes? = nil, on slot: Int) {
        _ = removeDebts(rule.rawValue, of: side, subject: subject, andEarlier: false, on: slot)
    }

    package mutating func remind(_ slot: Int, _ court: inout Court) {
        self[slot].hasReminder = false
        convictOverdue(on: slot, &court)
        setReminder(on: slot, &court)
    }

    mutating func convictOverdue(on slot: Int, _ court: inout Court) {
        guard !self[slot].debts.isEmpty else { return }
        let connection = self[slot]
        for debt in connection.debts where connection.isOverdue(debt, court) {
            let subject = debt.subject.isEmpty ? "" : " (\(debt.subject.text.prefix(200)))"
            court.convict(
                connection[debt.debtor].party, ofBreaking: debt.rule,
                "\(debt.complaint)\(subject) within \(Connection.patience)",
                wire: pattern.masking(connection.transcript.messages(after: debt.cause)))
        }
        self[slot].debts.removeAll { connection.isOverdue($0, court) }
    }

    /// The side now has all that its peer sent.
    @inline(never) mutating func startClocks(of side: Side, on slot: Int, _ court: inout Court) {
        for index in self[slot].debts.indices where self[slot].debts[index].debtor == side {
            self[slot].debts[index].since = min(self[slot].debts[index].since, court.now)
        }
        setReminder(on: slot, &court)
    }

    private mutating func add(_ debt: Connection.Debt, on slot: Int, _ court: inout Court) {
        guard !self[slot].isWindingDown, self[slot][debt.debtor].party.isPrompt else { return }
        if self[slot].debts.count == Self.debtLimit { self[slot].debts.removeFirst() }
        self[slot].debts.append(debt)
        if self[slot][debt.debtor.other].isSettled { startClocks(of: debt.debtor, on: slot, &court) }
    }

    private mutating func removeDebts(_ rule: Int, of side: Side, subject: Bytes?, andEarlier: Bool, on slot: Int)
        -> Bool
    {
        func isDue(_ debt: Connection.Debt) -> Bool { debt.rule == rule && debt.debtor == side }
        func isMeant(_ debt: Connection.Debt) -> Bool { isDue(debt) && (subject == nil || debt.subject == subject) }
        guard let last = self[slot].debts.lastIndex(where: isMeant) else { return false }
        guard self[slot].debts.count > 1 else {
            self[slot].debts = []
            return true
        }
        self[slot].debts = self[slot].debts.enumerated().compactMap { index, debt in
            isMeant(debt) || andEarlier && isDue(debt) && index < last ? nil : debt
        }
        return true
    }

    private mutating func setReminder(on slot: Int, _ court: inout Court) {
        guard !self[slot].hasReminder else { return }
        var first: Instant?
        for debt in self[slot].debts where debt.since != .never {
            first = min(first ?? .never, self[slot].deadline(of: debt, court))
        }
        guard let first else { return }
        // A debtor that is frozen or held up is looked at again later.
        let time = first > court.now && first != .never ? first : nextLook(on: slot, court)
        court.reminders.add(Court.Reminder(topic: Self.topic, subject: slot), at: time)
        self[slot].hasReminder = true
    }

    private func nextLook(on slot: Int, _ court: borrowing Court) -> Instant {
        for debt in self[slot].debts
        where (court.now.next..<Instant.never).contains(self[slot].deadline(of: debt, court)) {
            return court.now + Connection.patience
        }
        return court.nextLook(every: Connection.patience)
    }
}
