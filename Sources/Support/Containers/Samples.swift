/// A sample from the end of each interval of a run whose length is not known. When there are too many, the interval
/// grows, and neighbours are joined.
package struct Samples<Sample> {
    package private(set) var all: [Sample] = []
    package private(set) var interval: Interval
    private let limit: Int
    private var growth: ArraySlice<Int>
    private let join: (_ earlier: Sample, _ later: Sample) -> Sample

    /// The interval is multiplied by each of `growth` in turn, and then by two. All of those must divide `limit`.
    package init(
        every interval: Interval, growth: [Int] = [], limit: Int,
        join: @escaping (_ earlier: Sample, _ later: Sample) -> Sample
    ) {
        (self.interval, self.growth, self.limit, self.join) = (interval, growth[...], limit, join)
    }

    package var nextDue: Instant { Instant(interval * all.count) + interval }

    /// Takes the samples that are due by this time.
    package mutating func catchUp(to time: Instant, taking sample: (Instant) -> Sample) {
        while nextDue <= time {
            if all.count < limit { all.append(sample(nextDue)) } else { thin() }
        }
    }

    /// What happens at the run's last instant belongs to its last interval.
    package mutating func finish(at end: Instant, taking sample: (Instant) -> Sample) {
        catchUp(to: end, taking: sample)
        let earlier = Instant(interval * all.count) == end ? all.popLast() : nil
        all.append(earlier.map { join($0, sample(end)) } ?? sample(end))
    }

    private mutating func thin() {
        let factor = growth.popFirst() ?? 2
        all = stride(from: 0, to: limit, by: factor).map { all[$0 + 1..<$0 + factor].reduce(all[$0], join) }
        interval = interval * factor
    }
}
