/// A handle on one node of a `World`, good for as long as that is. Each protocol adds its SDK's methods to it.
///
/// A call takes effect at the world's present time, once the world runs. `run` throws if it makes no sense.
public struct Node<Kind: NodeKind> {
    /// As errors give it, and as an argument names this node.
    public let name: String
    private let id: NodeID
    private weak var world: (any Driver)?

    package init(_ name: String, id: NodeID, in world: any Driver) {
        (self.name, self.id, self.world) = (name, id, world)
    }

    private var driver: any Driver {
        guard let world else { preconditionFailure("'\(name)' is used after its World is gone") }
        return world
    }

    /// Does any action of the node's role, or any fault, with the keys that a scenario's step would have.
    public func perform(_ action: String, _ arguments: [String: Literal] = [:]) {
        driver.perform(action, arguments, on: id)
    }

    /// Calls back at each event of this name, from now on. Simulated time stands still meanwhile.
    public func on(_ event: String, _ callback: @escaping (NodeEvent) -> Void) {
        driver.listen(to: event, of: id, callback)
    }

    /// Kills the process, which loses all but its disk. After `duration` it restarts, and repeats its standing calls.
    public func crash(for duration: Duration? = nil) { strike(.crash, for: duration) }

    /// Stops the process from reading and from acting, while its TCP still answers.
    public func freeze(for duration: Duration? = nil) { strike(.freeze, for: duration) }

    /// Has the node's link drop everything. Only if that is `noticed` does its system tell it.
    public func goOffline(for duration: Duration? = nil, noticed: Bool = false) {
        strike(.offline, for: duration, ["noticed": Literal(booleanLiteral: noticed)])
    }

    /// Drops everything between these two.
    public func partition(from other: Node<some NodeKind>, for duration: Duration? = nil) {
        strike(.partition, for: duration, ["from": Literal(other.name)])
    }

    private func strike(_ fault: FaultKind, for duration: Duration?, _ arguments: [String: Literal] = [:]) {
        perform(fault.rawValue, arguments.adding(["for": duration.map { Literal($0) }]))
    }

    /// The same as ``on(_:_:)``, for the events that have this in a field.
    package func on(_ type: EventType, where field: String, is value: String, _ callback: @escaping (NodeEvent) -> Void)
    {
        on(type.name) { if $0[field] == value { callback($0) } }
    }

    package func onState<State: RawRepresentable<String>>(_ callback: @escaping (State) -> Void) {
        on("state") { State(rawValue: $0["to"]).map(callback) }
    }

    /// To tell the events of one call from those of others.
    package func nextSerial() -> Int { driver.nextSerial() }

    /// Reads the machine's own state, as an SDK's properties do.
    package func inspect<M: Machine, Answer>(_: M.Type, _ read: (M, borrowing Context) -> Answer?) -> Answer? {
        driver.inspect(id, read)
    }
}
