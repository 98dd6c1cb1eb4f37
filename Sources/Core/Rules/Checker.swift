/// Judges one protocol's rules. It sees what an observer could, and never a machine's state.
package protocol Checker: ~Copyable {
    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext)
    /// One node sends the same bytes on each of these flows, as it has just done on another.
    mutating func watch(copiesOf bytes: Bytes, on flows: borrowing Table<Flow>, _ context: inout RuleContext)
    /// Each of these flows, which are one node's, has `settled`.
    mutating func watch(settled flows: borrowing Table<Flow>, _ context: inout RuleContext)
    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext)
    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext)
    mutating func watch(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext)
    mutating func watch(_ input: RadioInput, on node: NodeID, _ context: inout RuleContext)
    mutating func watch(transmission: Bytes, on link: RadioLink, by node: NodeID, _ context: inout RuleContext)
    mutating func remind(_ reminder: RuleContext.Reminder, _ context: inout RuleContext)
    /// Judges what only the passing of time shows, such as a call that has not ended. It may be asked again later.
    mutating func checkOverdue(_ context: inout RuleContext)
    /// The run is over.
    mutating func finish(_ context: inout RuleContext)
    /// Of a level that it moves, over these nodes or all.
    mutating func caveat(about gauge: Gauge, among nodes: NodeSet?, _ context: borrowing RuleContext) -> Caveat?
}

/// Why a figure is not what it seems.
package enum Caveat: Sendable {
    /// The run cannot know it, so no check on it passes.
    case unknown(String)
    /// Nothing happened that it could have shown, so a check on it gets a warning.
    case empty(String)

    package var whyUnknown: String? { if case .unknown(let reason) = self { reason } else { nil } }
    package var whyEmpty: String? { if case .empty(let reason) = self { reason } else { nil } }
}

extension Checker where Self: ~Copyable {
    package mutating func watch(copiesOf bytes: Bytes, on flows: borrowing Table<Flow>, _ context: inout RuleContext) {
        for index in flows.indices { watch(.data(bytes), on: flows[index], &context) }
    }

    package mutating func watch(settled flows: borrowing Table<Flow>, _ context: inout RuleContext) {
        for index in flows.indices { watch(.settled, on: flows[index], &context) }
    }

    package mutating func checkOverdue(_ context: inout RuleContext) {}
    package mutating func caveat(about gauge: Gauge, among nodes: NodeSet?, _ context: borrowing RuleContext) -> Caveat?
    { nil }
    package mutating func watch(_ input: RadioInput, on node: NodeID, _ context: inout RuleContext) {}
    package mutating func watch(transmission: Bytes, on link: RadioLink, by node: NodeID, _ context: inout RuleContext)
    {}
}

/// Reads one connection of a real peer, and gives the events and notes that a simulated node would give for it.
package protocol Interpreter {
    /// Whether the peer counts as connected through it.
    var holdsSession: Bool { get }
    /// The events that a client's wire shows, beside `sent` and `received`. A server's shows no others.
    var clientEvents: [EventKind] { get }

    mutating func peerSent(_ bytes: Bytes, _ context: inout Context)
    mutating func peerReceived(_ bytes: Bytes, _ context: inout Context)
    /// The peer will send no more, though it may still read.
    mutating func peerFinished(_ context: inout Context)
    /// `inGoodOrder` if the other side finished, and did not reset.
    mutating func ended(inGoodOrder: Bool, _ context: inout Context)
    /// Its application has a newer session, and this one's end will change nothing.
    mutating func supersede()
}

/// How a real peer takes part in a run.
package enum RealPeer: Sendable {
    /// A server that simulated nodes dial.
    case target
    /// The only application behind its node, which therefore lives on from one connection to the next.
    case soleCaller
    /// One of any number of applications, each known only for as long as its connection lasts.
    case anyCaller
}

/// A protocol's rules, and the means to apply them to any peer.
package struct RuleChecking: Sendable {
    package let entries: [(number: Int, rule: Rule)]
    package let makeChecker: @Sendable (_ nodeCount: Int) -> any Checker & ~Copyable
    /// Nil if no real peer can take part.
    package let makeInterpreter: (@Sendable (RealPeer) -> any Interpreter)?

    package init(
        _ entries: [(number: Int, rule: Rule)], checker: @escaping @Sendable (Int) -> any Checker & ~Copyable,
        interpreter: (@Sendable (RealPeer) -> any Interpreter)? = nil
    ) {
        precondition(Set(entries.map(\.number)).count == entries.count, "two rules share a number")
        self.entries = entries
        makeChecker = checker
        makeInterpreter = interpreter
    }
}
