import SquallCore
import SquallWeb

/// The rules that need nothing but what a simulated client tells its application.
struct ApplicationChecker: ~Copyable {
    /// What an application has had of one subject.
    struct SubjectProgress {
        /// Nil where the next message may be any: at the start, and after DATA_RESYNC.
        var position: Position?
        /// Those of the last message, and of the last retained one, which may come again as a snapshot.
        var last: Fingerprint?
        var lastRetained: Fingerprint?
    }

    struct View {
        /// By the keys of their subjects.
        var threads: SubjectMap<SubjectProgress> = SubjectMap()
        /// When each publish that has no status yet was made, by ticket.
        var publishes: NumberMap<Instant> = NumberMap()
        var waitingSince: Instant = .never
        var retries: Int = 0
        /// Whether a setter has changed its schedule, and whether a server has lied to it.
        var isRescheduled: Bool = false
        var isMisled: Bool = false
    }

    /// A message's head, read once for all who are given it.
    private struct Head {
        var symbol: Symbol = .none
        var identity: Fingerprint = Fingerprint()
        var isRetained: Bool = false
        /// Nil for a message that is no part of its subject's run.
        var run: (previous: Position, position: Position)?
    }

    private static let resyncStatus: Bytes = Bytes(Status.dataResync.rawValue)
    private static let scheduleOptions: [Bytes] = ReconnectSchedule.fields.map { Bytes($0.name) }

    private var views: Table<View>
    private var head: Head = Head()

    init(nodeCount: Int) { views = Table(repeating: View(), count: nodeCount) }

    mutating func excuse(_ node: NodeID) { views[node.index].isMisled = true }

    mutating func checkOverdue(_ context: inout RuleContext) {
        for index in views.indices { checkOverdue(on: NodeID(index), &context) }
    }

    /// The process is over.
    mutating func end(_ node: NodeID, _ context: inout RuleContext) {
        checkOverdue(on: node, &context)
        views[node.index] = View()
    }

    private mutating func checkOverdue(on node: NodeID, _ context: inout RuleContext) {
        guard !views[node.index].publishes.isEmpty, let (number, time) = views[node.index].publishes.entries.first
        else { return }
        let timeout = context.options(of: node)[ClientOptions.publishTimeout]
        guard context.isOverdue(max(time, context.awakeSince(node)) + timeout, on: node) else { return }
        recordViolation(node, of: .reportsPublish, "gave no status for publish \(number), made at \(time)", &context)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        switch note {
        case .subscribed(let subject) where !context.party(node).isReal:
            views[node.index].threads.set(SubjectProgress(), for: symbols[subject].key)
        case .unsubscribed(let subject): views[node.index].threads.remove(symbols[subject].key)
        case .published(_, _, _, _, let ticket?, _) where !context.party(node).isReal:
            views[node.index].publishes.set(context.now, for: Int(ticket.number))
        case .settled(let ticket, _):
            if views[node.index].publishes.remove(Int(ticket.number)) != nil {
                context.exercise(MigratoryDataRule.reportsPublish, by: context.party(node))
            }
        default: break
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        switch event.kind {
        case .state:
            if let state = Client.State(rawValue: symbols[event.labels.0].text) { watch(state, on: node, &context) }
        case ClientEvent.status.kind where symbols[event.labels.0] == Self.resyncStatus:
            views[node.index].threads.update(event.data.key) { $0.position = nil }
        case ClientEvent.optionSet.kind
        where Self.scheduleOptions.contains(symbols[event.labels.0]):
            views[node.index].isRescheduled = true
        default: break
        }
    }

    // MARK: Messages

    mutating func delivered(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        if event.labels.3 != head.symbol { head = Self.head(event.labels.3, symbols) }
        let (head, key) = (head, Int(truncatingIfNeeded: symbols.fingerprint(of: event.labels.0)))
        let before = views[node.index].threads.update(key) { thread in
            defer {
                thread.last = head.identity
                if head.isRetained { thread.lastRetained = head.identity }
                if let run = head.run { thread.position = max(thread.position ?? .start, run.position) }
            }
            return thread
        }
        guard let before, head.symbol != .none else { return }
        var isRepeat = head.identity == before.last || head.identity == before.lastRetained
        if let run = head.run, let last = before.position {
            isRepeat = run.position <= last
            if isRepeat || run.previous == last || views[node.index].isMisled {
                context.exerciseBySimulatedNode(MigratoryDataRule.noSilentGap)
            } else {
                recordViolation(
                    node, of: .noSilentGap,
                    "went from \(last) to \(run.position) of \(symbols[event.labels.0]), which follows \(run.previous)",
                    &context)
            }
        }
        guard isRepeat else { return context.exerciseBySimulatedNode(MigratoryDataRule.noDuplicate) }
        recordViolation(node, of: .noDuplicate, "gave a message of \(symbols[event.labels.0]) a second time", &context)
    }

    private static func head(_ symbol: Symbol, _ symbols: borrowing SymbolTable) -> Head {
        guard let delivery = Delivery(head: symbols[symbol]), case let message = delivery.message else { return Head() }
        var identity = Fingerprint()
        identity.add(UInt64(message.publication.id.publisher), UInt64(message.publication.id.number))
        identity.add(UInt64(message.stamp.epoch), UInt64(message.stamp.number + 1))
        return Head(
            symbol: symbol, identity: identity, isRetained: message.publication.isRetained,
            run: message.isGuaranteed && delivery.kind != .snapshot ? (message.previous, message.position) : nil)
    }

    // MARK: States

    private mutating func watch(_ state: Client.State, on node: NodeID, _ context: inout RuleContext) {
        let since = views[node.index].waitingSince
        views[node.index].waitingSince = state == .reconnecting ? context.now : .never
        if state != .connecting {
            views[node.index].retries = state == .reconnecting ? views[node.index].retries + 1 : 0
        }
        guard state == .connecting, since != .never, !views[node.index].isRescheduled, context.party(node).isPrompt,
            context.awakeSince(node) < since || context.awakeSince(node) == .start
        else { return }
        let (schedule, retry, wait) = (
            ReconnectSchedule(context.options(of: node)), views[node.index].retries, context.now - since
        )
        let (shortest, longest) = (
            schedule.wait(beforeRetry: retry, chance: 1), schedule.wait(beforeRetry: retry, chance: 0)
        )
        guard shortest <= wait, wait <= longest || wait == ReconnectSchedule.cautiousWait else {
            return recordViolation(
                node, of: .backoff, "waited \(wait) before retry \(retry), where \(shortest) to \(longest) was due",
                &context)
        }
        context.exercise(MigratoryDataRule.backoff, by: context.party(node))
    }

    private func recordViolation(
        _ node: NodeID, of rule: MigratoryDataRule, _ complaint: String, _ context: inout RuleContext
    ) {
        context.recordViolation(context.party(node), ofBreaking: rule.rawValue, complaint, wire: [])
    }
}
