import SquallCore

extension WeightedNodes {
    /// Draws a server in proportion to its weight, among those that have not failed. Once all have, only the latest is
    /// passed over. A weight of zero is for when no other is left.
    func draw(avoiding failed: inout [NodeID], using random: inout RandomStream) -> NodeID {
        if nodes.allSatisfy(failed.contains) { failed = nodes.count > 1 ? failed.suffix(1) : [] }
        let candidates = zip(nodes, weights).filter { !failed.contains($0.0) }
        let total = candidates.reduce(0) { $0 + $1.1 }
        var point = random.integer(below: total == 0 ? candidates.count : total)
        for (node, weight) in candidates {
            point -= total == 0 ? 1 : weight
            if point < 0 { return node }
        }
        return nodes[0]
    }
}
