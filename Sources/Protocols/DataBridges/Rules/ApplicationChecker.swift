import SquallCore
import SquallWeb

/// The rules that need nothing but what a simulated library tells its application: its calls and its states.
///
/// It sets no reminders. Whatever is overdue is found when the next thing happens, or at the end.
struct ApplicationChecker: ~Copyable {
    struct View {
        var state: Library.State = .disconnected
        var since: Instant = .start
        var hasSession: Bool = false
        /// Attempts since the last session that lasted.
        var attempts: Int = 0
        /// The wait that its process has been seen to start from.
        var firstWait: Interval?
        var calls: OpenCalls = OpenCalls()
    }

    private var views: Table<View>

    init(nodeCount: Int) { views = Table(repeating: View(), count: nodeCount) }

    mutating func checkOverdue(_ context: inout RuleContext) {
        for index in views.indices { checkOverdue(on: NodeID(index), &context) }
    }

    /// The process is over.
    mutating func end(_ node: NodeID, _ context: inout RuleContext) {
        checkOverdue(on: node, &context)
        views[node.index] = View()
    }

    private mutating func checkOverdue(on node: NodeID, _ context: inout RuleContext) {
        for (ticket, deadline) in views[node.index].calls.overdue(on: node, context) {
            recordViolation(
                node, of: .settlesCalls, "had not ended the call \(ticket), whose ttl ran out at \(deadline)",
                &context)
        }
        if !views[node.index].state.isConnected, views[node.index].state != .disconnected {
            checkDuration(on: node, &context)
        }
    }

    // MARK: Calls

    mutating func callStarted(_ ticket: Ticket, deadline: Instant, on node: NodeID) {
        views[node.index].calls.start(ticket, deadline: deadline)
    }

    /// Returns true if the call had run out of time.
    mutating func callEnded(_ ticket: Ticket, on node: NodeID, _ context: inout RuleContext) -> Bool {
        switch views[node.index].calls.end(ticket, on: node, context) {
        case .inTime(let deadline):
            context.exerciseBySimulatedNode(DataBridgesRule.settlesCalls)
            return deadline <= context.now
        case .late(let deadline):
            recordViolation(
                node, of: .settlesCalls, "ended the call \(ticket.number) long after its ttl ran out at \(deadline)",
                &context)
            return true
        case .repeated:
            recordViolation(node, of: .settlesCalls, "ended the call \(ticket.number) a second time", &context)
            return false
        }
    }

    // MARK: States

    mutating func watch(_ note: Note, on node: NodeID) {
        switch note {
        case .connected, .sessionsChanged(by: 1): views[node.index].hasSession = true
        default: views[node.index].hasSession = false
        }
    }

    mutating func watch(_ state: Library.State, on node: NodeID, _ context: inout RuleContext) {
        let (party, view) = (context.party(node), views[node.index])
        guard !party.isReal else { return }
        if view.hasSession, !state.isConnected {
            recordViolation(
                node, of: .truthfulState, "reported \(state.rawValue), though its session goes on", &context)
        } else if state == .reconnecting {
            checkWait(on: node, &context)
        } else if view.state == .connecting || view.state == .reconnecting {
            checkDuration(on: node, &context)
        }
        (views[node.index].state, views[node.index].since) = (state, context.now)
        if state.isConnected || state == .disconnected { views[node.index].attempts = 0 }
    }

    /// Neither an attempt nor the wait for the next may go on for ever.
    private func checkDuration(on node: NodeID, _ context: inout RuleContext) {
        let view = views[node.index]
        let isAttempt = view.state == .connecting || view.state == .reconnecting
        if isAttempt { context.exercise(DataBridgesRule.truthfulState, by: context.party(node)) }
        guard context.isOverdue(view.since, on: node), !view.hasSession || isAttempt else { return }
        let schedule = ReconnectSchedule(context.options(of: node))
        let limit =
            isAttempt
            ? schedule.timeout + schedule.uptime
            : schedule.wait(beforeAttempt: view.attempts + 1, first: schedule.firstWaits.upperBound)
        // A freeze may have come between the attempt's two timers.
        guard context.isOverdue(max(view.since, context.awakeSince(node)) + limit, on: node) else { return }
        recordViolation(
            node, of: isAttempt ? .truthfulState : .backoff, "stayed in \(view.state.rawValue) from \(view.since) on",
            &context)
    }

    private mutating func checkWait(on node: NodeID, _ context: inout RuleContext) {
        views[node.index].attempts += 1
        let (view, schedule) = (views[node.index], ReconnectSchedule(context.options(of: node)))
        guard schedule.isOn, view.attempts <= schedule.retries else {
            return recordViolation(
                node, of: .backoff, "made attempt \(view.attempts), which its options do not allow", &context)
        }
        guard context.party(node).isPrompt, context.awakeSince(node) < view.since || context.awakeSince(node) == .start
        else {
            return
        }
        let (wait, firsts) = (context.now - view.since, view.firstWait.map { $0...$0 } ?? schedule.firstWaits)
        let due = [firsts.lowerBound, firsts.upperBound].map { schedule.wait(beforeAttempt: view.attempts, first: $0) }
        guard due[0] <= wait, wait <= due[1] else {
            let wanted = due[0] == due[1] ? "\(due[0])" : "\(due[0]) to \(due[1])"
            return recordViolation(
                node, of: .backoff, "waited \(wait) before attempt \(view.attempts), where \(wanted) was due", &context)
        }
        if view.attempts == 1 { views[node.index].firstWait = wait }
        context.exercise(DataBridgesRule.backoff, by: context.party(node))
    }

    private func recordViolation(
        _ node: NodeID, of rule: DataBridgesRule, _ complaint: String, _ context: inout RuleContext
    ) {
        context.recordViolation(context.party(node), ofBreaking: rule.rawValue, complaint, wire: [])
    }
}
