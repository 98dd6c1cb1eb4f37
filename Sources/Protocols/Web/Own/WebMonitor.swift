import SquallCore

/// A monitor that is shown whole messages of HTTP and WebSocket, in place of the bytes that were sent.
public protocol WebMonitor: Monitor {
    /// Judges a message as it leaves the jury's node. `connection` has another number for each connection of the run.
    ///
    /// What a proxy passes on is shown too, so that each connection is whole. Findings about a proxy are dropped.
    mutating func watch(_ message: WebMessage, on connection: Int, _ jury: inout Jury)
    /// Those of its rules that compare connections. `squall check` leaves them unjudged if a capture may lack some.
    var rulesAcrossConnections: [Rule] { get }
    /// Those of its rules that rest on events or faults, which no capture holds. `squall check` leaves them unjudged.
    var rulesBeyondTheWire: [Rule] { get }
}

extension WebMonitor {
    /// By default it passes over events, faults and reminders.
    public mutating func watch(_ sighting: Sighting, _ jury: inout Jury) {}
    /// None by default.
    public var rulesAcrossConnections: [Rule] { [] }
    /// None by default.
    public var rulesBeyondTheWire: [Rule] { [] }
}

/// Judges HTTP and WebSocket, and shows the messages to a ``WebMonitor``.
struct WebMonitorChecker<Judge: WebMonitor>: WireChecker, ~Copyable {
    var tracker: ConnectionTracker
    private var monitor: MonitorChecker<Judge>
    /// By the tracker's slots, each with what tells its present connection from an earlier one.
    private var numbers: [Int: (flow: Flow, opened: Instant, number: Int)] = [:]
    private var connectionCount: Int = 0

    init(_ monitor: Judge, roles: [Role], pattern: TrafficPattern) {
        tracker = ConnectionTracker(pattern: pattern)
        self.monitor = MonitorChecker(monitor, roles: roles)
    }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        context.showsDeliveries = true
        guard let slot = tracker.add(change, on: flow, &context) else { return }
        while let observation = tracker.next(on: slot, &context) {
            if let message = WebMessage(observation) { show(message, on: slot, &context) }
        }
    }

    private mutating func show(_ message: WebMessage, on slot: Int, _ context: inout RuleContext) {
        let (flow, opened) = (tracker[slot].flow, tracker[slot].opened)
        if numbers[slot]?.flow != flow || numbers[slot]?.opened != opened {
            connectionCount += 1
            numbers[slot] = (flow, opened, connectionCount)
        }
        let (number, evidence) = (
            numbers[slot]?.number ?? 0, tracker.pattern.masking(tracker[slot].transcript.messages)
        )
        let sender = tracker.party(message.isFromClient ? .client : .server, on: slot).node
        monitor.judge(sender, evidence: evidence, &context) { $0.watch(message, on: number, &$1) }
    }

    mutating func watch(_ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext)
    {
        tracker.watch(event, on: node, symbols, &context)
        monitor.watch(event, on: node, symbols, &context)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        tracker.watch(note, on: node)
        monitor.watch(note, on: node, symbols, &context)
    }

    mutating func judge(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        monitor.watch(fault, on: node, &context)
    }

    mutating func judge(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {
        monitor.remind(reminder, &context)
    }
}
