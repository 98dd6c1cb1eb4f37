/// What a field of the kind `weightedNodes` holds, in the order written.
public struct WeightedNodes: SettingValue {
    /// The weight of an entry that states none.
    public static var fullWeight: Int { 100 }

    public let nodes: [NodeID]
    public let weights: [Int]

    public static func reading(_ value: Value?) -> Self? {
        switch value {
        case .weighted(let nodes, let weights): WeightedNodes(nodes: nodes, weights: weights)
        case .nodes(let nodes): WeightedNodes(nodes: nodes, weights: nodes.map { _ in fullWeight })
        default: nil
        }
    }

    public var value: Value? { .weighted(nodes, weights: weights) }
}

/// The nodes of one role that give the same name for a field, as the member list of a cluster's configuration.
public struct Circle: Hashable, SettingValue {
    public let name: String
    /// In the order of the scenario's nodes.
    public package(set) var members: [NodeID] = []

    public init(_ name: String) { self.name = name }

    public static func reading(_ value: Value?) -> Self? { if case .circle(let circle) = value { circle } else { nil } }
    public var value: Value? { .circle(self) }
}
