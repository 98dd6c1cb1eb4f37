/// A first-in, first-out list that is a value and costs nothing while empty, for use inside machines and hosts.
@usableFromInline package struct Fifo<Element> {
    @usableFromInline var incoming: [Element] = []
    @usableFromInline var outgoing: [Element] = []

    @inlinable package init() {}

    @inlinable package var isEmpty: Bool { incoming.isEmpty && outgoing.isEmpty }
    @inlinable package var first: Element? { outgoing.last ?? incoming.first }

    @inlinable package mutating func append(_ element: Element) { incoming.append(element) }

    @inlinable package mutating func popFirst() -> Element? { isEmpty ? nil : removeFirst() }

    @inlinable package mutating func removeFirst() -> Element {
        if outgoing.isEmpty {
            swap(&incoming, &outgoing)
            if outgoing.count > 1 { outgoing.reverse() }
        }
        return outgoing.removeLast()
    }
}
