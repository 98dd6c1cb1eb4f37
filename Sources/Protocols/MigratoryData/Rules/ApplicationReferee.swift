import SquallCore
import SquallParts

/// The rules that need nothing but what a simulated client tells its application.
struct ApplicationReferee: ~Copyable {
    /// What an application has had of one subject.
    struct Thread {
        /// Nil where the next message may be any: at the start, and after DATA_RESYNC.
        var position: Position?
        /// Those of the last message, and of the last retained one, which may come again as a snapshot.
        var last: Fingerprint?
        var lastRetained: Fingerprint?
    }

    struct View {
        /// By the keys of their subjects.
        var threads: SubjectMap<Thread> = SubjectMap()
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

    private var views: Table<View>
    private var head: Head = Head()

    init(nodeCount: Int) { views = Table(repeating: View(), count: nodeCount) }

    mutating func excuse(_ node: NodeID) { views[node.index].isMisled = true }

    mutating func checkOverdue(_ court: inout Court) {
        for index in views.indices { checkOverdue(on: NodeID(index), &court) }
    }

    /// The process is over.
    mutating func end(_ node: NodeID, _ court: inout Court) {
        checkOverdue(on: node, &court)
        views[node.index] = View()
    }

    private mutating func checkOverdue(on node: NodeID, _ court: inout Court) {
        guard let (number, time) = views[node.index].publishes.entries.first, court.party(node).isPrompt,
            max(time, court.awakeSince(node)) + court.options(of: node)[ClientOptions.publishTimeout]
                + Connection.patience < court.now
        else { return }
        convict(node, of: .reportsPublish, "gave no status for publish \(number), made at \(time)", &court)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court) {
        switch note {
        case .subscribed(let subject) where !court.party(node).isReal:
            views[node.index].threads.set(Thread(), for: symbols[subject].key)
        case .unsubscribed(let subject): views[node.index].threads.remove(symbols[subject].key)
        case .published(_, _, _, _, let ticket?, _) where !court.party(node).isReal:
            views[node.index].publishes.set(court.now, for: Int(ticket.number))
        case .settled(let ticket, _):
            if views[node.index].publishes.remove(Int(ticket.number)) != nil {
                court.exercise(SubjectRule.reportsPublish, by: court.party(node))
            }
        default: break
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
    ) {
        switch event.kind {
        case .state:
            if let state = Client.State(rawValue: symbols[event.labels.0].text) { watch(state, on: node, &court) }
        case ClientEvent.status.kind where symbols[event.labels.0].text == Status.dataResync.rawValue:
            views[node.index].threads.update(event.data.key) { $0.position = nil }
        case ClientEvent.optionSet.kind
        where ReconnectSchedule.fields.map(\.name).contains(symbols[event.labels.0].text):
            views[node.index].isRescheduled = true
        default: break
        }
    }

    // MARK: Messages

    @inline(__always) mutating func delivered(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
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
                court.exerciseBySimulatedNode(SubjectRule.noSilentGap)
            } else {
                convict(
                    node, of: .noSilentGap,
                    "went from \(last) to \(run.position) of \(symbols[event.labels.0]), which follows \(run.previous)",
                    &court)
            }
        }
        guard isRepeat else { return court.exerciseBySimulatedNode(SubjectRule.noDuplicate) }
        convict(node, of: .noDuplicate, "gave a message of \(symbols[event.labels.0]) a second time", &court)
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

    private mutating func watch(_ state: Client.State, on node: NodeID, _ court: inout Court) {
        let since = views[node.index].waitingSince
        views[node.index].waitingSince = state == .reconnecting ? court.now : .never
        if state != .connecting {
            views[node.index].retries = state == .reconnecting ? views[node.index].retries + 1 : 0
        }
        guard state == .connecting, since != .never, !views[node.index].isRescheduled, court.party(node).isPrompt,
            court.awakeSince(node) < since || court.awakeSince(node) == .start
        else { return }
        let (schedule, retry, wait) = (
            ReconnectSchedule(court.options(of: node)), views[node.index].retries, court.now - since
        )
        let (shortest, longest) = (
            schedule.wait(beforeRetry: retry, chance: 1), schedule.wait(beforeRetry: retry, chance: 0)
        )
        guard shortest <= wait, wait <= longest || wait == ReconnectSchedule.cautiousWait else {
            return convict(
                node, of: .backoff, "waited \(wait) before retry \(retry), where \(shortest) to \(longest) was due",
                &court)
        }
        court.exercise(SubjectRule.backoff, by: court.party(node))
    }

    private func convict(_ node: NodeID, of rule: SubjectRule, _ complaint: String, _ court: inout Court) {
        court.convict(court.party(node), ofBreaking: rule.rawValue, complaint, wire: [])
    }
}
