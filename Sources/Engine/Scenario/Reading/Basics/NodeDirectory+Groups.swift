import SquallCore

extension NodeDirectory {
    /// The groups that have a member among `nodes`.
    func groups(in nodes: NodeSet) -> [Int] {
        var groups: [Int] = []
        var position = 0
        while position < nodes.count {
            let group = locate(nodes[position]).group
            groups.append(group)
            position = nodes.partitionPoint { $0.index >= entries[group].nodes.upperBound }
        }
        return groups
    }
}
