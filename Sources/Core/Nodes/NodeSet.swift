/// A set of nodes in the order of their ids. A whole group takes no more room than one node.
package struct NodeSet: Hashable, Sendable {
    private let runs: IntegerRanges
    /// For each run, its first node and the count of nodes up to its end.
    private let firsts: [Int]
    private let totals: [Int]

    package init(_ runs: IntegerRanges = IntegerRanges()) {
        self.runs = runs
        let ranges = runs.ranges
        var total = 0
        firsts = ranges.map { $0.lowerBound }
        totals = ranges.map {
            total += $0.count
            return total
        }
    }

    package init(_ range: Range<Int>) { self.init(IntegerRanges(range)) }

    package init(_ node: NodeID) { self.init(node.index..<node.index + 1) }

    package func contains(_ node: NodeID) -> Bool { runs.contains(node.index) }

    package func overlaps(_ range: Range<Int>) -> Bool {
        runs.run(endingAfter: range.lowerBound)?.overlaps(range) ?? false
    }

    /// The node's position in this set.
    package func position(of node: NodeID) -> Int? {
        guard contains(node) else { return nil }
        let run = firsts.partitionPoint { $0 > node.index } - 1
        return (run == 0 ? 0 : totals[run - 1]) + node.index - firsts[run]
    }

    package func union(_ other: NodeSet) -> NodeSet { NodeSet(runs.union(other.runs)) }
    package func subtracting(_ other: NodeSet) -> NodeSet { NodeSet(runs.subtracting(other.runs)) }
    package func intersection(_ other: NodeSet) -> NodeSet { subtracting(subtracting(other)) }

    /// A uniform choice of `size` nodes, by Floyd's algorithm.
    package func sample(_ size: Int, using random: inout RandomStream) -> NodeSet {
        var chosen: Set<Int> = []
        for bound in count - Swift.min(size, count)..<count {
            if !chosen.insert(random.integer(below: bound + 1)).inserted { chosen.insert(bound) }
        }
        return NodeSet(chosen.sorted().reduce(into: IntegerRanges()) { $0.insert(self[$1].index) })
    }
}

extension NodeSet: RandomAccessCollection {
    package var startIndex: Int { 0 }
    package var endIndex: Int { totals.last ?? 0 }
    package var count: Int { endIndex }

    package subscript(position: Int) -> NodeID {
        let run = totals.partitionPoint { $0 > position }
        return NodeID(firsts[run] + position - (run == 0 ? 0 : totals[run - 1]))
    }
}
