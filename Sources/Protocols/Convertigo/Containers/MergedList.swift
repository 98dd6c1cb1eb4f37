import SquallCore

/// Two sorted lists with no element in common, read as one without being copied.
struct MergedList<Element: Comparable>: RandomAccessCollection {
    private let left: SortedList<Element>
    private let right: SortedList<Element>

    init(_ left: SortedList<Element>, _ right: SortedList<Element> = SortedList()) {
        self.left = left
        self.right = right
    }

    var startIndex: Int { 0 }
    var endIndex: Int { left.count + right.count }

    subscript(index: Int) -> Element {
        // Of the elements before it, so many come from the left.
        let choices = Swift.max(index - right.count, 0)..<Swift.min(index, left.count)
        let taken = choices.partitionPoint { right[index - $0 - 1] < left[$0] }
        guard taken < left.count else { return right[index - taken] }
        guard index - taken < right.count else { return left[taken] }
        return Swift.min(left[taken], right[index - taken])
    }
}
