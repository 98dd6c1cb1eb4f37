/// Everything that the rest of Squall knows of a protocol. Scenarios are checked against it.
public struct ProtocolDescription: Sendable {
    public let name: String
    public let roles: [Role]

    public init(_ name: String, roles: [Role]) {
        self.name = name
        self.roles = roles
    }
}

/// A kind of node, such as a client: its options, actions and events, and how to make its machine.
public struct Role: Sendable {
    public let name: String
    public let options: [Field]
    public let actions: [ActionDescription]
    public let events: [EventType]
    /// Makes a group, given each member's options. When `uniform`, the first member's options stand for all.
    public let makeGroup: @Sendable (_ count: Int, _ uniform: Bool, @escaping (Int) -> Settings) -> MachineGroup

    @inlinable @inline(__always)
    public init<M: Machine & SendableMetatype>(
        _ name: String, options: [Field] = [], actions: [Action<M.Command>] = [], events: [EventType] = [],
        make: @escaping @Sendable (Settings) -> M
    ) {
        self.name = name
        self.options = options
        self.actions = actions.map(\.description)
        self.events = events + [.started, .error]
        makeGroup = { count, uniform, options in
            let prototype = uniform ? make(options(0)) : nil
            return MachineGroup(count: count, actions: actions) { prototype ?? make(options($0)) }
        }
    }

    package func action(named name: String) -> Int? { actions.firstIndex { $0.name == name } }
}
