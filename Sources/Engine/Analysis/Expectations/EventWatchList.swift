import SquallCore
import SquallModel

/// The expectations about events. It shows each event only to those that it may concern.
struct EventWatchList: ~Copyable {
    private struct Subject: Hashable {
        let nodes: NodeSet
        let pattern: Fingerprint
    }

    private(set) var watches: Table<EventWatch> = Table()
    private var patterns: PatternIndex = PatternIndex()
    /// Those with a path into JSON that no event has had yet. They look for it also in events that do not match.
    private var seekers: ScopeIndex = ScopeIndex()
    /// Counts up to many moments share one more watch, which counts throughout, and copy from it when their time is up.
    private var counters: [Subject: Int] = [:]
    private var copies: TimerHeap<(watch: Int, counter: Int)> = TimerHeap()

    var isEmpty: Bool { watches.count == 0 }
    var warnings: [Diagnostic] { watches.indices.compactMap { watches[$0].warning } }

    /// Returns the index of its watch.
    mutating func expect(_ expectation: Expectation, claim: EventClaim, nodes: NodeSet) -> Int {
        let (index, window) = (watches.count, expectation.period.window)
        watches.append(EventWatch(expectation, claim: claim, nodes: nodes))
        if case .at = expectation.period, case .count = claim.demand {
            let counter = counter(for: expectation, claim: claim, nodes: nodes)
            copies.add((index, counter), at: window.upperBound)
        } else {
            patterns.add(index, claim.pattern, for: nodes, during: window)
        }
        if claim.pattern.conditions.contains(where: { !$0.path.members.isEmpty }) {
            seekers.add(index, for: nodes, during: window, under: Self.label(of: claim.pattern.type.kind))
        }
        return index
    }

    @inline(never) mutating func add(
        _ event: Event, on node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable
    ) {
        if copies.nextDue <= time { copyCounts(dueBy: time) }
        seekers.sift(covering: node, at: time, under: Self.label(of: event.kind)) {
            watches[$0].hasSeenAllPaths(after: event, symbols)
        }
        for index in patterns.candidates(for: event, on: node, at: time, symbols)
        where watches[index].kind == event.kind {
            watches[index].add(event, on: node, at: time, symbols)
        }
    }

    /// Call it before asking for verdicts.
    mutating func conclude() { copyCounts(dueBy: .never) }

    private mutating func copyCounts(dueBy time: Instant) {
        while copies.nextDue <= time, copies.nextDue != .never {
            let (watch, counter) = copies.removeFirst().task
            let counts = watches[counter].counts
            watches[watch].counts = counts
        }
    }

    private mutating func counter(for expectation: Expectation, claim: EventClaim, nodes: NodeSet) -> Int {
        let subject = Subject(nodes: nodes, pattern: claim.pattern.fingerprint)
        if let known = counters[subject] { return known }
        let throughout = Expectation(
            position: expectation.position, claim: expectation.claim, who: nodes, period: .wholeRun,
            text: expectation.text)
        counters[subject] = watches.count
        patterns.add(watches.count, claim.pattern, for: nodes, during: throughout.period.window)
        watches.append(EventWatch(throughout, claim: claim, nodes: nodes))
        return watches.count - 1
    }

    private static func label(of kind: EventKind) -> Fingerprint {
        var label = Fingerprint()
        label.add(kind.id, 0)
        return label
    }
}
