import SquallCore
import SquallModel

/// Finds those of many rectangles that overlap another, by a tree of bounding boxes.
struct AreaTree {
    private struct Node {
        let bounds: Area
        /// That of the rectangle, for a leaf.
        let index: Int?
        /// Where the nodes below it end.
        let end: Int
    }

    /// Each comes before those below it.
    private var nodes: [Node] = []

    init(_ areas: [Area]) { if !areas.isEmpty { add(Array(areas.indices), of: areas) } }

    /// In rising order.
    func indices(overlapping area: Area) -> [Int] {
        var (found, position): ([Int], Int) = ([], 0)
        while position < nodes.count {
            let node = nodes[position]
            let overlaps = node.bounds.overlaps(area)
            if overlaps, let index = node.index { found.append(index) }
            position = overlaps ? position + 1 : node.end
        }
        if found.count > 1 { found.sort() }
        return found
    }

    /// Halves them across the longer side of their bounds.
    private mutating func add(_ indices: [Int], of areas: [Area]) {
        let bounds = indices.reduce(areas[indices[0]]) { $0.union(areas[$1]) }
        let isLeaf = indices.count == 1
        nodes.append(Node(bounds: bounds, index: isLeaf ? indices[0] : nil, end: nodes.count + 2 * indices.count - 1))
        guard !isLeaf else { return }
        let axis = bounds.size.x >= bounds.size.y ? Point(1, 0) : Point(0, 1)
        func place(_ index: Int) -> Double { (areas[index].low + areas[index].high).dot(axis) }
        let sorted = indices.sorted { place($0) < place($1) }
        add(Array(sorted[..<(sorted.count / 2)]), of: areas)
        add(Array(sorted[(sorted.count / 2)...]), of: areas)
    }
}
