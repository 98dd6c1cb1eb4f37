import SquallCore

/// A list in which reading, inserting and removing at any index take logarithmic time: a B-tree that counts.
///
/// Each node can keep a `Summary` of its elements, so that summing up a range takes logarithmic time too.
struct RankedList<Element, Summary>: RandomAccessCollection {
    /// It has elements or children, never both. Nodes are not merged, and go only once they are empty.
    private struct Node {
        static var width: Int { 32 }

        var elements: [Element] = []
        var children: [Node] = []
        var count: Int = 0
        var summary: Summary?

        /// The child that holds the index, and the index within it. The end counts as the last child's.
        func locate(_ index: Int) -> (child: Int, index: Int) {
            guard index < count else { return (children.count - 1, children[children.count - 1].count) }
            var (child, index) = (0, index)
            while index >= children[child].count {
                index -= children[child].count
                child += 1
            }
            return (child, index)
        }

        func element(at index: Int) -> Element {
            guard !children.isEmpty else { return elements[index] }
            let place = locate(index)
            return children[place.child].element(at: place.index)
        }

        var isOverfull: Bool { elements.count + children.count > Self.width }

        mutating func insert(_ element: Element, at index: Int) {
            if children.isEmpty {
                if index == count { elements.append(element) } else { elements.insert(element, at: index) }
            } else {
                let (child, index) = locate(index)
                children[child].insert(element, at: index)
                if children[child].isOverfull { children.insert(children[child].split(), at: child + 1) }
            }
            count += 1
            summary = nil
        }

        mutating func remove(at index: Int) {
            if children.isEmpty {
                elements.remove(at: index)
            } else {
                let (child, index) = locate(index)
                children[child].remove(at: index)
                if children[child].count == 0 { children.remove(at: child) }
            }
            count -= 1
            summary = nil
        }

        /// Gives up its later half.
        mutating func split() -> Node {
            var later = Node(
                elements: Array(elements.suffix(Self.width / 2)), children: Array(children.suffix(Self.width / 2)))
            later.count = later.children.reduce(later.elements.count) { $0 + $1.count }
            elements.removeLast(later.elements.count)
            children.removeLast(later.children.count)
            count -= later.count
            return later
        }

        mutating func summary(
            of range: Range<Int>, _ summarise: (ArraySlice<Element>) -> Summary, _ join: ([Summary]) -> Summary
        ) -> Summary {
            if range.count == count, let summary { return summary }
            var (parts, start) = ([Summary](), 0)
            for child in children.indices {
                let size = children[child].count
                let part = (range.lowerBound - start..<range.upperBound - start).clamped(to: 0..<size)
                if !part.isEmpty { parts.append(children[child].summary(of: part, summarise, join)) }
                start += size
            }
            let result = children.isEmpty ? summarise(elements[range]) : join(parts)
            if range.count == count { summary = result }
            return result
        }
    }

    private var root: Node = Node()

    init() {}

    init(_ elements: some Sequence<Element>) { for element in elements { append(element) } }

    var startIndex: Int { 0 }
    var endIndex: Int { root.count }

    subscript(index: Int) -> Element {
        precondition(index >= 0 && index < root.count)
        return root.element(at: index)
    }

    mutating func append(_ element: Element) { insert(element, at: root.count) }

    mutating func insert(_ element: Element, at index: Int) {
        root.insert(element, at: index)
        guard root.isOverfull else { return }
        let later = root.split()
        root = Node(children: [root, later], count: root.count + later.count)
    }

    mutating func remove(at index: Int) {
        precondition(index >= 0 && index < root.count)
        root.remove(at: index)
        while root.children.count == 1 { root = root.children[0] }
    }

    /// What it works out is kept, so every call on one list must give the same two functions.
    mutating func summary(
        of range: Range<Int>, by summarise: (ArraySlice<Element>) -> Summary, joinedBy join: ([Summary]) -> Summary
    ) -> Summary {
        root.summary(of: range, summarise, join)
    }
}

/// A ``RankedList`` that its owner keeps in rising order.
typealias SortedList<Element: Comparable> = RankedList<Element, Void>

extension RankedList where Element: Comparable {
    mutating func add(_ element: Element) {
        let isLast = last.map { $0 <= element } ?? true
        insert(element, at: isLast ? count : partitionPoint { element < $0 })
    }

    func contains(_ element: Element) -> Bool { place(of: element) != nil }

    private func place(of element: Element) -> Int? {
        let index = partitionPoint { $0 >= element }
        return index < count && self[index] == element ? index : nil
    }

    /// Does nothing if it has no such element.
    mutating func remove(_ element: Element) { if let index = place(of: element) { remove(at: index) } }
}
