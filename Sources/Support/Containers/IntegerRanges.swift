/// A set of integers, kept as sorted runs of consecutive ones.
///
/// The last run is stored inline, so a set that grows at its end never allocates.
package struct IntegerRanges: Hashable, Sendable {
    private var earlier: [Range<Int>] = []
    private var last: Range<Int> = 0..<0

    package init() {}

    package init(_ range: Range<Int>) { insert(range) }

    package var isEmpty: Bool { last.isEmpty }
    package var isSingle: Bool { earlier.isEmpty && last.count == 1 }
    package var ranges: [Range<Int>] { isEmpty ? [] : earlier.isEmpty ? [last] : earlier + [last] }
    /// One past the largest element, or zero.
    package var upperBound: Int { last.upperBound }

    /// Goes through ``ranges`` without making an array.
    package func forEachRun(_ body: (Range<Int>) -> Void) {
        for run in earlier { body(run) }
        if !isEmpty { body(last) }
    }

    package func contains(_ number: Int) -> Bool { run(endingAfter: number)?.contains(number) ?? false }

    /// The run that holds `number`, or else the next one.
    package func run(endingAfter number: Int) -> Range<Int>? {
        if number >= last.upperBound { return nil }
        if number >= last.lowerBound { return last }
        let index = earlier.partitionPoint { $0.upperBound > number }
        return index < earlier.count ? earlier[index] : last
    }

    /// Inserts the number only if it goes straight on from the last run.
    package mutating func extend(by number: Int) -> Bool {
        guard number == last.upperBound, !isEmpty else { return false }
        last = Range(uncheckedBounds: (last.lowerBound, number &+ 1))
        return true
    }

    package mutating func insert(_ number: Int) { insert(number..<number + 1) }

    package mutating func insert(_ range: Range<Int>) {
        if range.isEmpty { return }
        if isEmpty {
            last = range
        } else if range.lowerBound == last.upperBound {
            last = last.lowerBound..<range.upperBound
        } else {
            earlier.append(last)
            let first = earlier.partitionPoint { $0.upperBound >= range.lowerBound }
            let end = earlier.partitionPoint { $0.lowerBound > range.upperBound }
            let merged = earlier[first..<end].reduce(range) {
                min($0.lowerBound, $1.lowerBound)..<max($0.upperBound, $1.upperBound)
            }
            earlier.replaceSubrange(first..<end, with: CollectionOfOne(merged))
            last = earlier.removeLast()
        }
    }

    package func union(_ other: IntegerRanges) -> IntegerRanges { other.ranges.reduce(into: self) { $0.insert($1) } }

    package func subtracting(_ other: IntegerRanges) -> IntegerRanges {
        var result = IntegerRanges()
        forEachRun { range in
            var start = range.lowerBound
            while let hole = other.run(endingAfter: start), hole.lowerBound < range.upperBound {
                result.insert(start..<max(start, hole.lowerBound))
                start = hole.upperBound
            }
            result.insert(min(start, range.upperBound)..<range.upperBound)
        }
        return result
    }
}
