import SquallCore

/// Which nodes cannot reach which. Each partitioned node carries its own cuts, so a packet looks at two nodes only.
struct Partitions {
    private struct Cut {
        /// Whom the node cannot reach.
        var outward: NodeSet
        /// Who cannot reach the node.
        var inward: NodeSet
        let id: Int
        let step: Int
    }

    private var cuts: [NodeID: [Cut]] = [:]

    var isEmpty: Bool { cuts.isEmpty }

    /// The step whose partition drops this flow.
    func step(blocking flow: Flow) -> Int? {
        let (source, target) = (flow.source.node, flow.destination.node)
        return
            (cuts[source]?.first { $0.outward.contains(target) } ?? cuts[target]?.first { $0.inward.contains(source) })?
            .step
    }

    mutating func cut(_ node: NodeID, from far: NodeSet, oneWay: Bool, id: Int, step: Int) {
        cuts[node, default: []].append(Cut(outward: far, inward: oneWay ? NodeSet() : far, id: id, step: step))
    }

    /// Returns false if nothing was left of that partition.
    mutating func end(id: Int, of node: NodeID) -> Bool {
        change(node) { cut in
            guard cut.id == id else { return }
            (cut.outward, cut.inward) = (NodeSet(), NodeSet())
        }
    }

    /// Joins every pair across the two sets, and returns the nodes of `near` that this freed.
    mutating func join(_ near: NodeSet, to far: NodeSet) -> NodeSet {
        var freed = Runs()
        // The result is a set, so the dictionary's order does not show.
        for node in Array(cuts.keys) {
            let reached = (near.contains(node) ? far : NodeSet()).union(far.contains(node) ? near : NodeSet())
            var opened = NodeSet()
            let isChanged = change(node) { cut in
                opened = opened.union(cut.outward.union(cut.inward).intersection(reached))
                (cut.outward, cut.inward) = (cut.outward.subtracting(reached), cut.inward.subtracting(reached))
            }
            if isChanged { freed = freed.union(opened.runs).union(NodeSet(node).runs) }
        }
        return NodeSet(freed).intersection(near)
    }

    private mutating func change(_ node: NodeID, _ edit: (inout Cut) -> Void) -> Bool {
        guard let before = cuts[node] else { return false }
        var after = before
        for index in after.indices { edit(&after[index]) }
        let isChanged = zip(before, after).contains { $0.outward != $1.outward || $0.inward != $1.inward }
        after.removeAll { $0.outward.isEmpty && $0.inward.isEmpty }
        cuts[node] = after.isEmpty ? nil : after
        return isChanged
    }
}
