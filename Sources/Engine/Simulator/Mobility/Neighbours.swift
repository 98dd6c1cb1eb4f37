import SquallCore
import SquallModel

/// Who is in range of whom. Nothing is kept for a pair that is apart.
struct Neighbours: ~Copyable {
    struct List {
        var nodes: [NodeID] = []
        var address: BufferAddress = BufferAddress()
    }

    private var lists: Table<List>

    init(nodeCount: Int) { lists = Table(repeating: List(), count: nodeCount) }

    subscript(node: NodeID) -> [NodeID] { lists[node.index].nodes }

    subscript(node: NodeID, index: Int) -> NodeID { lists[node.index].nodes[index] }

    func count(of node: NodeID) -> Int { lists[node.index].nodes.count }

    func prefetch(_ node: Int) { lists.prefetch(node) }

    /// Once the node's own entry has come.
    func prefetchList(of node: NodeID) { lists[node.index].address.prefetch(size: 192) }

    func contain(_ a: NodeID, _ b: NodeID) -> Bool { lists[a.index].nodes.contains(b) }

    /// Returns false if that is how they were.
    mutating func apply(_ change: ContactChange) -> Bool {
        guard contain(change.first, change.second) != change.isNear else { return false }
        edit(change.first, change.second, isNear: change.isNear)
        edit(change.second, change.first, isNear: change.isNear)
        return true
    }

    private mutating func edit(_ node: NodeID, _ other: NodeID, isNear: Bool) {
        if isNear {
            lists[node.index].nodes.append(other)
        } else if let index = lists[node.index].nodes.firstIndex(of: other) {
            lists[node.index].nodes.removeCompactly(at: index)
        }
        lists[node.index].address = BufferAddress(of: lists[node.index].nodes)
    }
}
