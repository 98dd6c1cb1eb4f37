import SquallCore
import SquallModel
import SquallWorkers

/// Which runs a shard of a sweep makes. They are numbered through the whole grid, with the seeds changing fastest.
package struct Schedule {
    private let grid: Grid
    private let shard: Shard

    package init(_ grid: Grid, _ shard: Shard) { (self.grid, self.shard) = (grid, shard) }

    /// Those that wait for no other. A search is never split among shards, since each step needs all of its seeds.
    var firstRuns: [Int] {
        guard grid.searched != nil else {
            return Array(stride(from: shard.index, to: grid.combinationCount * grid.seedCount, by: shard.count))
        }
        return (0..<grid.combinationCount).filter(shard.owns).flatMap { search in nextRuns(of: search) { _ in nil } }
    }

    /// Exact, unless it is a search. Then it is the most, which only values that hold between failing ends can need.
    package var runCount: Int { firstRuns.count * min(length, 2 * bisections + 1) }

    /// For a search, what one with a single boundary needs, give or take a step.
    var likelyRunCount: Int { firstRuns.count * min(length, bisections + 1) }

    /// Those that can start now that a point is complete. `passed` is nil for a point that has not been run.
    func runs(after point: Int, passed: (_ point: Int) -> Bool?) -> [Int] {
        grid.searched == nil ? [] : nextRuns(of: point / length, passed: passed)
    }

    private var length: Int { grid.searched?.coordinates.count ?? 1 }
    private var bisections: Int { Int.bitWidth - length.leadingZeroBitCount }

    private func nextRuns(of search: Int, passed: (Int) -> Bool?) -> [Int] {
        guard let point = Self.nextPoint(from: search * length, to: (search + 1) * length - 1, passed) else {
            return []
        }
        return Array(point * grid.seedCount..<(point + 1) * grid.seedCount)
    }

    /// Nil once the search is over. The last value may be by far the most costly, so it is tried only if it must be.
    private static func nextPoint(from first: Int, to last: Int, _ passed: (Int) -> Bool?) -> Int? {
        guard let firstPassed = passed(first) else { return first }
        if firstPassed { return bisect(first + 1..<last + 1, after: true, passed) }
        guard let lastPassed = passed(last) else { return last }
        if lastPassed { return bisect(first + 1..<last, after: false, passed) }
        // Both ends fail, but a stretch between them may hold.
        var failing = last
        while failing - first > 1 {
            let middle = first + (failing - first + 1) / 2
            guard let middlePassed = passed(middle) else { return middle }
            if middlePassed {
                return bisect(middle + 1..<failing, after: true, passed)
                    ?? bisect(first + 1..<middle, after: false, passed)
            }
            failing = middle
        }
        return nil
    }

    /// The next point to try in looking for the first whose verdict is not that of the point before them all.
    private static func bisect(_ points: Range<Int>, after verdict: Bool, _ passed: (Int) -> Bool?) -> Int? {
        var open = points
        while !open.isEmpty {
            let middle = open.lowerBound + open.count / 2
            guard let passed = passed(middle) else { return middle }
            open = passed == verdict ? middle + 1..<open.upperBound : open.lowerBound..<middle
        }
        return nil
    }
}
