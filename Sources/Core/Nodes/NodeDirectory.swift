/// The names of a scenario's nodes. The members of a group have consecutive ids.
package struct NodeDirectory: Sendable {
    package struct Entry: Sendable {
        package let name: String
        package let nodes: Range<Int>
        /// Whether members are called `name.0` and so on. A node given no `count` is just `name`.
        package let isNumbered: Bool
    }

    package private(set) var entries: [Entry] = []

    package init() {}

    package var count: Int { entries.last?.nodes.upperBound ?? 0 }
    package var everyone: NodeSet { NodeSet(0..<count) }

    package mutating func add(_ name: String, count members: Int?) {
        entries.append(Entry(name: name, nodes: count..<count + (members ?? 1), isNumbered: members != nil))
    }

    package func locate(_ node: NodeID) -> (group: Int, member: Int) {
        let group = entries.partitionPoint { $0.nodes.upperBound > node.index }
        return (group, node.index - entries[group].nodes.lowerBound)
    }

    package func name(of node: NodeID) -> String {
        let (group, member) = locate(node)
        return entries[group].isNumbered ? "\(entries[group].name).\(member)" : entries[group].name
    }

    /// The node called `name.3`, or `name` in a group of one.
    package func node(named text: String) -> NodeID? {
        let parts = text.split(separator: ".", maxSplits: 1, omittingEmptySubsequences: false)
        guard let nodes = entries.first(where: { $0.name == parts[0] })?.nodes,
            let member = parts.count == 2 ? Int(parts[1]) : nodes.count == 1 ? 0 : nil,
            (0..<nodes.count).contains(member)
        else { return nil }
        return NodeID(nodes.lowerBound + member)
    }

    /// The address of a node after so many handovers. Each round of addresses follows on the one before.
    package func address(of node: NodeID, afterHandovers moves: Int) -> NodeID {
        NodeID((node.index + moves * count) & 0x7fff_ffff)
    }

    package func node(withAddress address: NodeID) -> NodeID { NodeID(address.index % count) }
}
