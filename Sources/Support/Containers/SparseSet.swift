/// A set of integers in which neighbours share a word. A dense one takes a bit for each, and a scattered one no more
/// than twice what a `Set` would.
package struct SparseSet {
    package private(set) var count: Int = 0
    /// The block that changed last is kept at hand, since the next change is mostly to a neighbour.
    private var current: Int = 0
    private var word: UInt64 = 0
    private var others: NumberMap<UInt64> = NumberMap()

    package init() {}

    /// In no order.
    package var elements: [Int] {
        (others.entries + [(current, word)]).flatMap { block, word in
            (0..<64).filter { word & Self.bit($0) != 0 }.map { block << 6 | $0 }
        }
    }

    /// Returns false if it was there already.
    @inline(__always) @discardableResult package mutating func insert(_ number: Int) -> Bool {
        guard !visit(number) else { return false }
        (word, count) = (word | Self.bit(number), count &+ 1)
        return true
    }

    /// Returns false if it was not there.
    @discardableResult package mutating func remove(_ number: Int) -> Bool {
        guard visit(number) else { return false }
        (word, count) = (word ^ Self.bit(number), count &- 1)
        return true
    }

    /// Makes the number's block the current one, and says whether the number is there.
    @inline(__always) private mutating func visit(_ number: Int) -> Bool {
        if number >> 6 != current { move(to: number >> 6) }
        return word & Self.bit(number) != 0
    }

    @inline(never) private mutating func move(to block: Int) {
        if word != 0 { others.set(word, for: current) }
        current = block
        word = others.remove(block) ?? 0
    }

    private static func bit(_ number: Int) -> UInt64 { 1 &<< UInt64(truncatingIfNeeded: number) }
}
