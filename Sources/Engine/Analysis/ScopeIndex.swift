import SquallCore

/// Among many entries that each cover some nodes for some time, finds those that cover one node at one moment.
///
/// Each run of nodes, with its time, is a rectangle. It goes into the grid whose cells are the smallest powers of two
/// that could hold it, and there touches four cells at most. So a search looks at one cell of each grid in use.
struct ScopeIndex {
    private struct Entry {
        let id: Int
        let nodes: Range<Int>
        let times: Range<Int>

        func covers(_ node: Int, _ time: Int) -> Bool { nodes.contains(node) && times.contains(time) }
    }

    private struct Grid: Equatable {
        let nodeShift: Int
        let timeShift: Int

        init(for entry: Entry) {
            nodeShift = Int.bitWidth - (entry.nodes.count - 1).leadingZeroBitCount
            timeShift = Int.bitWidth - (entry.times.count - 1).leadingZeroBitCount
        }

        func cell(_ node: Int, _ time: Int, under label: Fingerprint) -> Int {
            var cell = label
            cell.add(UInt64(nodeShift), UInt64(timeShift))
            cell.add(UInt64(node >> nodeShift), UInt64(truncatingIfNeeded: time >> timeShift))
            return cell.key
        }
    }

    private var grids: [Grid] = []
    private var cells: NumberMap<[Entry]> = NumberMap()

    /// Nil stands for all nodes. Only a search with the same `label` finds the entry.
    mutating func add(_ id: Int, for nodes: NodeSet?, during window: Range<Instant>, under label: Fingerprint) {
        guard !window.isEmpty else { return }
        let times = window.lowerBound.sinceStart.nanoseconds..<window.upperBound.sinceStart.nanoseconds
        for run in nodes.map(Self.runs) ?? [0..<Int.max] {
            let entry = Entry(id: id, nodes: run, times: times)
            let grid = Grid(for: entry)
            if !grids.contains(grid) { grids.append(grid) }
            let corners = [run.lowerBound, run.upperBound - 1].flatMap { node in
                [times.lowerBound, times.upperBound - 1].map { grid.cell(node, $0, under: label) }
            }
            for cell in corners.distinct { cells.update(cell, default: []) { $0.append(entry) } }
        }
    }

    /// In no order.
    func forEach(covering node: NodeID, at time: Instant, under label: Fingerprint, _ body: (_ id: Int) -> Void) {
        let (node, time) = (node.index, time.sinceStart.nanoseconds)
        for grid in grids {
            guard let entries = cells[grid.cell(node, time, under: label)] else { continue }
            for entry in entries where entry.covers(node, time) { body(entry.id) }
        }
    }

    /// The same, where an entry that `isDone` is not found at this node and moment again, though it may be at others.
    mutating func sift(covering node: NodeID, at time: Instant, under label: Fingerprint, isDone: (_ id: Int) -> Bool) {
        let (node, time) = (node.index, time.sinceStart.nanoseconds)
        for grid in grids {
            cells.update(grid.cell(node, time, under: label)) {
                $0.removeAll { $0.covers(node, time) && isDone($0.id) }
            }
        }
    }

    private static func runs(of nodes: NodeSet) -> [Range<Int>] {
        var runs: [Range<Int>] = []
        var position = 0
        while position < nodes.count {
            // Within a run, a node's number and its position differ by the same amount.
            let offset = nodes[position].index - position
            let end = (position..<nodes.count).partitionPoint { nodes[$0].index - $0 > offset }
            runs.append(position + offset..<end + offset)
            position = end
        }
        return runs
    }
}
