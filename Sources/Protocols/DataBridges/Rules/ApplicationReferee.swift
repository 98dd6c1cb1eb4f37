import SquallCore
import SquallParts

/// The rules that need nothing but what a simulated library tells its application: its calls and its states.
///
/// It sets no reminders. Whatever is overdue is found when the next thing happens, or at the end.
struct ApplicationReferee: ~Copyable {
    struct View {
        var state: Library.State = .disconnected
        var since: Instant = .start
        var hasSession: Bool = false
        /// Attempts since the last session that lasted.
        var attempts: Int = 0
        /// The wait that its process has been seen to start from.
        var firstWait: Interval?
        /// The deadlines of its open calls, by ticket.
        var calls: NumberMap<Instant> = NumberMap()
    }

    private var views: Table<View>

    init(nodeCount: Int) { views = Table(repeating: View(), count: nodeCount) }

    mutating func checkOverdue(_ court: inout Court) {
        for index in views.indices { checkOverdue(on: NodeID(index), &court) }
    }

    /// The process is over.
    mutating func end(_ node: NodeID, _ court: inout Court) {
        checkOverdue(on: node, &court)
        views[node.index] = View()
    }

    private mutating func checkOverdue(on node: NodeID, _ court: inout Court) {
        for (ticket, deadline) in views[node.index].calls.entries
        where isOverdue(deadline, on: node, court) {
            convict(
                node, of: .settlesCalls, "had not ended the call \(ticket), whose ttl ran out at \(deadline)",
                &court)
        }
        if !views[node.index].state.isConnected, views[node.index].state != .disconnected {
            checkDuration(on: node, &court)
        }
    }

    // MARK: Calls

    mutating func callStarted(_ ticket: Ticket, deadline: Instant, on node: NodeID) {
        views[node.index].calls.set(deadline, for: Int(ticket.number))
    }

    /// Returns true if the call had run out of time.
    mutating func callEnded(_ ticket: Ticket, on node: NodeID, _ court: inout Court) -> Bool {
        guard let deadline = views[node.index].calls.remove(Int(ticket.number)) else {
            convict(node, of: .settlesCalls, "ended the call \(ticket.number) a second time", &court)
            return false
        }
        if isOverdue(deadline, on: node, court) {
            convict(
                node, of: .settlesCalls, "ended the call \(ticket.number) long after its ttl ran out at \(deadline)",
                &court)
        } else {
            court.exercise(EnvelopeRule.settlesCalls, by: court.party(node))
        }
        return deadline <= court.now
    }

    // MARK: States

    mutating func watch(_ note: Note, on node: NodeID) {
        switch note {
        case .connected, .sessionsChanged(by: 1): views[node.index].hasSession = true
        default: views[node.index].hasSession = false
        }
    }

    mutating func watch(_ state: Library.State, on node: NodeID, _ court: inout Court) {
        let (party, view) = (court.party(node), views[node.index])
        guard !party.isReal else { return }
        if view.hasSession, !state.isConnected {
            convict(node, of: .truthfulState, "reported \(state.rawValue), though its session goes on", &court)
        } else if state == .reconnecting {
            checkWait(on: node, &court)
        } else if view.state == .connecting || view.state == .reconnecting {
            checkDuration(on: node, &court)
        }
        (views[node.index].state, views[node.index].since) = (state, court.now)
        if state.isConnected || state == .disconnected { views[node.index].attempts = 0 }
    }

    /// Neither an attempt nor the wait for the next may go on for ever.
    private func checkDuration(on node: NodeID, _ court: inout Court) {
        let view = views[node.index]
        let isAttempt = view.state == .connecting || view.state == .reconnecting
        if isAttempt { court.exercise(EnvelopeRule.truthfulState, by: court.party(node)) }
        guard isOverdue(view.since, on: node, court), !view.hasSession || isAttempt else { return }
        let schedule = ReconnectSchedule(court.options(of: node))
        let limit =
            isAttempt
            ? schedule.timeout + schedule.uptime
            : schedule.wait(beforeAttempt: view.attempts + 1, first: schedule.firstWaits.upperBound)
        // A freeze may have come between the attempt's two timers.
        guard isOverdue(max(view.since, court.awakeSince(node)) + limit, on: node, court) else { return }
        convict(
            node, of: isAttempt ? .truthfulState : .backoff, "stayed in \(view.state.rawValue) from \(view.since) on",
            &court)
    }

    private mutating func checkWait(on node: NodeID, _ court: inout Court) {
        views[node.index].attempts += 1
        let (view, schedule) = (views[node.index], ReconnectSchedule(court.options(of: node)))
        guard schedule.isOn, view.attempts <= schedule.retries else {
            return convict(node, of: .backoff, "made attempt \(view.attempts), which its options do not allow", &court)
        }
        guard court.party(node).isPrompt, court.awakeSince(node) < view.since || court.awakeSince(node) == .start else {
            return
        }
        let (wait, firsts) = (court.now - view.since, view.firstWait.map { $0...$0 } ?? schedule.firstWaits)
        let due = [firsts.lowerBound, firsts.upperBound].map { schedule.wait(beforeAttempt: view.attempts, first: $0) }
        guard due[0] <= wait, wait <= due[1] else {
            let wanted = due[0] == due[1] ? "\(due[0])" : "\(due[0]) to \(due[1])"
            return convict(
                node, of: .backoff, "waited \(wait) before attempt \(view.attempts), where \(wanted) was due", &court)
        }
        if view.attempts == 1 { views[node.index].firstWait = wait }
        court.exercise(EnvelopeRule.backoff, by: court.party(node))
    }

    private func isOverdue(_ deadline: Instant, on node: NodeID, _ court: borrowing Court) -> Bool {
        deadline + Connection.patience < court.now && court.awakeSince(node) + Connection.patience < court.now
            && court.party(node).isPrompt
    }

    private func convict(_ node: NodeID, of rule: EnvelopeRule, _ complaint: String, _ court: inout Court) {
        court.convict(court.party(node), ofBreaking: rule.rawValue, complaint, wire: [])
    }
}
