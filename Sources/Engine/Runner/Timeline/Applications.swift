import SquallCore
import SquallModel
import SquallSimulator

/// The applications above the SDKs: they make the calls that steps ask for, and make the standing ones again when
/// their node comes back.
struct Applications {
    struct Call: Hashable {
        /// The action's index in the node's role.
        let action: Int
        var arguments: Settings
    }

    private let topology: Topology
    /// False if no node ever comes back, when nothing need be kept.
    private let remembers: Bool
    private let mayReplicate: Bool
    private var standing: [NodeID: StandingCalls] = [:]
    private var payloads: Int = 0
    /// Where each node was last to be reached, as an application's own directory would have it.
    var addresses: [NodeID: Symbol] = [:]

    init(_ plan: Plan, isSteered: Bool) {
        topology = plan.topology
        mayReplicate = topology.groups.contains { $0.role.actions.contains { $0.replicated != nil } }
        remembers = isSteered || plan.steps.contains { [.crash, .restart, .churn].contains($0.fault?.kind) }
    }

    /// A standing call to a crashed node waits for its restart. Any other is an `error` event.
    mutating func perform(_ call: Call, on node: NodeID, _ simulator: inout Simulator) {
        if mayReplicate {
            for (name, afterCall) in topology.role(of: node).actions[call.action].replicated?(call.arguments) ?? [] {
                simulator.note(.toldToSync(database: simulator.context.symbol(name), afterCall: afterCall), on: node)
            }
        }
        guard simulator.isCrashed(node) else {
            if remembers { remember(call, on: node) }
            return simulator.perform(action: call.action, with: withPayload(call.arguments), on: node)
        }
        guard StandingCalls.isBegunOrEnded(by: call, in: topology.role(of: node)) else {
            return simulator.emit(on: node) { $0.error(code: "crashed", "the process is not running") }
        }
        remember(call, on: node)
        // It will not come back, so its service is no longer missed.
        if call.action == topology.role(of: node).departure { simulator.note(.leaving, on: node) }
    }

    /// The call that undoes this one.
    func opposite(of call: Call, on node: NodeID) -> Call? {
        let role = topology.role(of: node)
        return role.actions[call.action].undo.flatMap(role.action).map { Call(action: $0, arguments: call.arguments) }
    }

    /// Disconnects for a while, with every intention of coming back.
    func stepAway(_ node: NodeID, _ simulator: inout Simulator) {
        guard let action = topology.role(of: node).departure else { return }
        simulator.perform(action: action, with: Settings(), on: node)
    }

    /// Does what a process does by itself when it starts, though this one has only been away.
    func stepBack(_ node: NodeID, _ simulator: inout Simulator) {
        for (index, action) in topology.role(of: node).actions.enumerated() where action.isAutomatic {
            simulator.perform(action: index, with: Settings(), on: node)
        }
    }

    func resume(_ node: NodeID, repeatingSteps: Bool = true, _ simulator: inout Simulator) {
        guard !simulator.isCrashed(node) else { return }
        simulator.emit(on: node) { _ in Event(EventType.started.kind) }
        guard repeatingSteps else { return }
        for call in standing[node]?.all ?? [] {
            simulator.perform(action: call.action, with: call.arguments, on: node, isRepeat: true)
        }
    }

    /// It is about to die, and will not ask for service again by itself.
    mutating func forget(_ node: NodeID, _ simulator: inout Simulator) {
        standing[node] = nil
        simulator.note(.leaving, on: node)
    }

    private mutating func remember(_ call: Call, on node: NodeID) {
        standing[node, default: StandingCalls()].add(call, in: topology.role(of: node))
    }

    /// Turns a `size` into data: a serial number padded with spaces, which is also valid JSON.
    private mutating func withPayload(_ arguments: Settings) -> Settings {
        guard case .size(let wanted) = arguments.value(named: Payload.size.field.name) else { return arguments }
        let (size, serial) = (wanted.bytes, Bytes(decimal: payloads))
        payloads += 1
        var arguments = arguments
        arguments.filler = Bytes(capacity: size) { output in
            output.write(serial.span.extracting(last: size))
            let padding = max(size - serial.count, 0)
            output.write(padding) { $0?.initializeMemory(as: UInt8.self, repeating: UInt8(ascii: " "), count: padding) }
        }
        return arguments
    }
}
