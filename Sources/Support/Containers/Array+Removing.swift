extension Array {
    /// Lets go of the buffer with the last element. Where each of many nodes has a list that is often empty, a new buffer
    /// comes out of the cache, and an old one out of memory.
    @inlinable @discardableResult package mutating func removeCompactly(at index: Int) -> Element {
        guard count == 1 else { return remove(at: index) }
        defer { self = [] }
        return self[index]
    }
}
