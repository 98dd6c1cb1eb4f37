import SquallCore
import SquallModel

/// Who is in range of whom. Nothing is kept for a pair that is apart.
struct Neighbours: ~Copyable {
    private var lists: Table<[NodeID]>

    init(nodeCount: Int) { lists = Table(repeating: [], count: nodeCount) }

    subscript(node: NodeID) -> [NodeID] { lists[node.index] }

    subscript(node: NodeID, index: Int) -> NodeID { lists[node.index][index] }

    func count(of node: NodeID) -> Int { lists[node.index].count }

    func prefetch(_ node: Int) { lists.prefetch(node) }

    /// Once the node's own entry has come.
    mutating func prefetchList(of node: NodeID) { lists[node.index].prefetch(size: 192) }

    func contain(_ a: NodeID, _ b: NodeID) -> Bool { lists[a.index].contains(b) }

    /// Returns false if that is how they were.
    mutating func apply(_ change: ContactChange) -> Bool {
        guard contain(change.first, change.second) != change.isNear else { return false }
        edit(change.first, change.second, isNear: change.isNear)
        edit(change.second, change.first, isNear: change.isNear)
        return true
    }

    private mutating func edit(_ node: NodeID, _ other: NodeID, isNear: Bool) {
        if isNear { return lists[node.index].append(other) }
        if let index = lists[node.index].firstIndex(of: other) { lists[node.index].removeCompactly(at: index) }
    }
}
