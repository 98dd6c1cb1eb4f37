import SquallCore
import SquallModel

/// The expectations about events. It shows each event only to those that it may concern.
struct EventWatchList: ~Copyable {
    private(set) var watches: Table<EventWatch> = Table()
    private var patterns: PatternIndex = PatternIndex()
    /// Those with a path into JSON that no event has had yet. They look for it also in events that do not match.
    private var seekers: ScopeIndex = ScopeIndex()

    var isEmpty: Bool { watches.count == 0 }
    var warnings: [Diagnostic] { watches.indices.compactMap { watches[$0].warning } }

    /// Returns the index of its watch.
    mutating func expect(_ expectation: Expectation, claim: EventClaim, nodes: NodeSet) -> Int {
        let (index, window) = (watches.count, expectation.period.window)
        watches.append(EventWatch(expectation, claim: claim, nodes: nodes))
        patterns.add(index, claim.pattern, for: nodes, during: window)
        if claim.pattern.conditions.contains(where: { !$0.path.members.isEmpty }) {
            seekers.add(index, for: nodes, during: window, under: Self.label(of: claim.pattern.type.kind))
        }
        return index
    }

    @inline(never) mutating func add(
        _ event: Event, on node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable
    ) {
        seekers.sift(covering: node, at: time, under: Self.label(of: event.kind)) {
            watches[$0].hasSeenAllPaths(after: event, symbols)
        }
        for index in patterns.candidates(for: event, on: node, at: time, symbols)
        where watches[index].kind == event.kind {
            watches[index].add(event, on: node, at: time, symbols)
        }
    }

    private static func label(of kind: EventKind) -> Fingerprint {
        var label = Fingerprint()
        label.add(kind.id, 0)
        return label
    }
}
