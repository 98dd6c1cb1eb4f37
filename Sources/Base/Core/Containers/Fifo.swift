/// A first-in, first-out list that is a value and costs nothing while empty, for use inside machines and hosts.
package struct Fifo<Element> {
    private var incoming: [Element] = []
    private var outgoing: [Element] = []

    package init() {}

    package var isEmpty: Bool { incoming.isEmpty && outgoing.isEmpty }
    package var first: Element? { outgoing.last ?? incoming.first }

    package mutating func append(_ element: Element) { incoming.append(element) }

    package mutating func popFirst() -> Element? {
        if outgoing.isEmpty {
            swap(&incoming, &outgoing)
            outgoing.reverse()
        }
        return outgoing.popLast()
    }

    package mutating func removeAll() -> [Element] {
        defer { self = Fifo() }
        return outgoing.reversed() + incoming
    }
}
