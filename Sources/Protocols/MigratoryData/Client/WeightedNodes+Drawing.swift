import SquallCore

extension WeightedNodes {
    /// Draws a server in proportion to its weight, among those that have not failed. Once all have, only the latest is
    /// passed over. A weight of zero is for when no other is left.
    func draw(avoiding failed: inout [NodeID], using random: inout RandomStream) -> NodeID {
        if nodes.allSatisfy(failed.contains) { failed = nodes.count > 1 ? failed.suffix(1) : [] }
        let candidates = nodes.indices.lazy.filter { [failed] in !failed.contains(nodes[$0]) }
        let total = candidates.reduce(0) { $0 + weights[$1] }
        var point = random.integer(below: total == 0 ? candidates.count : total)
        for index in candidates {
            point -= total == 0 ? 1 : weights[index]
            if point < 0 { return nodes[index] }
        }
        return nodes[0]
    }
}
