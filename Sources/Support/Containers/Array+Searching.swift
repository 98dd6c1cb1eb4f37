extension RandomAccessCollection where Index == Int {
    /// By binary search, the index of the first element that passes a test which all later ones pass too.
    @inlinable package func partitionPoint(where passes: (Element) -> Bool) -> Int {
        var (low, high) = (startIndex, endIndex)
        while low < high {
            let middle = (low + high) / 2
            if passes(self[middle]) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
