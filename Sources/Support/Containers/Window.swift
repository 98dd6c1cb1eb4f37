/// A list that grows at its end and shrinks at its start, and that can be searched meanwhile.
@usableFromInline package struct Window<Element> {
    @usableFromInline var storage: [Element] = []
    @usableFromInline var start: Int = 0

    @inlinable package init() {}

    @inlinable package var elements: ArraySlice<Element> { storage[start...] }

    @inlinable package mutating func append(_ element: Element) { storage.append(element) }

    @inlinable @discardableResult package mutating func removeFirst() -> Element {
        let first = storage[start]
        start += 1
        if 2 * start >= storage.count {
            storage.removeFirst(start)
            start = 0
        }
        return first
    }
}
