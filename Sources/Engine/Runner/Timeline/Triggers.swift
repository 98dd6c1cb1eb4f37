import SquallAnalysis
import SquallCore
import SquallModel

/// The `when` of each step that has one, and how far it has come.
struct Triggers {
    struct State {
        let step: Int
        let trigger: Trigger
        var firings: Int = 0
    }

    /// The events that a trigger waits for.
    private struct Interest: Hashable {
        let nodes: NodeSet
        let window: Range<Instant>
        let pattern: Fingerprint
    }

    /// Counts the matches of all the triggers that have one interest, and differ at most in their `nth`.
    private final class Counter {
        let trigger: Trigger
        /// By node.
        var matches: NumberMap<Int> = NumberMap()
        /// The indices of their states. Those with no `nth` are under zero.
        var byNth: NumberMap<[Int]> = NumberMap()

        init(_ trigger: Trigger) { self.trigger = trigger }
    }

    var states: [State] = []
    private var counters: [Counter] = []
    private var countersByInterest: [Interest: Counter] = [:]
    private var patterns: PatternIndex = PatternIndex()

    mutating func add(_ trigger: Trigger, ofStep step: Int) {
        let index = states.count
        states.append(State(step: step, trigger: trigger))
        counter(for: trigger).byNth.update(trigger.nth ?? 0, default: []) { $0.append(index) }
    }

    /// Counts the event. Returns the states that it sets off, in order, and the number of its match on this node.
    func fired(by event: Event, on node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable)
        -> [(state: Int, matches: Int)]
    {
        var fired: [(state: Int, matches: Int)] = []
        for index in patterns.candidates(for: event, on: node, at: time, symbols) {
            let counter = counters[index]
            guard counter.trigger.window.contains(time), counter.trigger.nodes.contains(node),
                counter.trigger.pattern.matches(event, symbols)
            else { continue }
            let matches = (counter.matches[node.index] ?? 0) + 1
            counter.matches.set(matches, for: node.index)
            for nth in [0, matches] { fired += (counter.byNth[nth] ?? []).lazy.map { ($0, matches) } }
        }
        return fired.count < 2 ? fired : fired.sorted { $0.state < $1.state }
    }

    private mutating func counter(for trigger: Trigger) -> Counter {
        let interest = Interest(nodes: trigger.nodes, window: trigger.window, pattern: trigger.pattern.fingerprint)
        // A trigger that comes during the run counts from then on.
        if let known = countersByInterest[interest], known.matches.isEmpty { return known }
        let counter = Counter(trigger)
        patterns.add(counters.count, trigger.pattern, for: trigger.nodes, during: trigger.window)
        counters.append(counter)
        countersByInterest[interest] = counter
        return counter
    }
}
