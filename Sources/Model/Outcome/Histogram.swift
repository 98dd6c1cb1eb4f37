import SquallCore

/// A distribution of times. The mean and maximum are exact, percentiles are within 0.4%, and merging loses nothing.
@usableFromInline package struct Histogram: Equatable, Sendable {
    /// The samples from `start` up to the start of the next bucket that there could be.
    package struct Bucket: Equatable, Sendable {
        package let start: Interval
        package let count: Int

        package init(start: Interval, count: Int) { (self.start, self.count) = (start, count) }

        package var width: Interval {
            Interval(nanoseconds: 1 << Histogram.shift(ofBucket: Histogram.bucket(of: start.nanoseconds)))
        }
    }

    /// Each doubling of the time is split into 128 buckets.
    @inlinable static var precision: Int { 7 }

    @usableFromInline var counts: [Int] = []
    /// In nanoseconds. Like the next three, it leaves out the endless samples.
    @usableFromInline package internal(set) var sum: Int128 = 0
    @usableFromInline package internal(set) var shortest: Interval = Interval(nanoseconds: .max)
    @usableFromInline package internal(set) var longest: Interval = .zero
    @usableFromInline package internal(set) var count: Int = 0
    /// Further samples, which never finished and so count as infinite.
    package var endless: Int = 0

    package init() {}

    /// Nil unless the parts can be those of one histogram.
    package init?(buckets: [Bucket], sum: Int128, shortest: Interval, longest: Interval, endless: Int) {
        // No run has as many samples as this, and the bound keeps sums and ranks from overflowing.
        let plausible = 0..<1 << 40
        guard plausible.contains(endless) else { return nil }
        self.endless = endless
        guard !buckets.isEmpty else { return }
        for bucket in buckets {
            guard bucket.start >= .zero, bucket.count > 0, plausible.contains(bucket.count) else { return nil }
            add(bucket.count, toBucket: Self.bucket(of: bucket.start.nanoseconds))
        }
        (self.sum, self.shortest, self.longest) = (sum, shortest, longest)
        guard self.buckets == buckets, buckets[0].start <= shortest, shortest <= longest,
            shortest - buckets[0].start < buckets[0].width,
            Self.bucket(of: longest.nanoseconds) == counts.count - 1,
            sum >= Int128(shortest.nanoseconds) * Int128(count), sum <= Int128(longest.nanoseconds) * Int128(count)
        else { return nil }
    }

    package var isEmpty: Bool { count + endless == 0 }

    /// Those that hold a sample, rising.
    package var buckets: [Bucket] {
        counts.indices.filter { counts[$0] > 0 }.map {
            Bucket(start: Interval(nanoseconds: Self.start(ofBucket: $0)), count: counts[$0])
        }
    }

    @inlinable package mutating func add(_ time: Interval) {
        add(1, toBucket: Self.bucket(of: time.nanoseconds))
        sum += Int128(time.nanoseconds)
        (shortest, longest) = (min(shortest, time), max(longest, time))
    }

    /// Gives what adding each of the other's samples would have given.
    package mutating func merge(_ other: Histogram) {
        for (bucket, samples) in other.counts.enumerated() where samples > 0 { add(samples, toBucket: bucket) }
        (sum, endless) = (sum + other.sum, endless + other.endless)
        (shortest, longest) = (min(shortest, other.shortest), max(longest, other.longest))
    }

    /// The samples that it has gained since it was `earlier`. Their extremes are known only as well as percentiles.
    package func since(_ earlier: Histogram) -> Histogram {
        var gain = Histogram()
        guard count > earlier.count else { return gain }
        for bucket in Self.bucket(of: shortest.nanoseconds)..<counts.count {
            let samples = counts[bucket] - (bucket < earlier.counts.count ? earlier.counts[bucket] : 0)
            guard samples > 0 else { continue }
            gain.add(samples, toBucket: bucket)
            (gain.shortest, gain.longest) = (min(gain.shortest, middle(ofBucket: bucket)), middle(ofBucket: bucket))
        }
        gain.sum = sum - earlier.sum
        return gain
    }

    /// In seconds. Nil with no samples.
    package func value(of statistic: Metric.Statistic) -> Double? {
        guard !isEmpty else { return nil }
        switch statistic {
        case .mean: return endless > 0 ? .infinity : Double(sum) / Double(count) / 1e9
        case .p50: return percentile(perMille: 500)
        case .p90: return percentile(perMille: 900)
        case .p99: return percentile(perMille: 990)
        case .p999: return percentile(perMille: 999)
        case .max: return percentile(perMille: 1000)
        }
    }

    /// In seconds, by nearest rank. There must be samples.
    package func percentile(perMille: Int) -> Double {
        let rank = Int((Int128(count + endless) * Int128(perMille) + 999) / 1000)
        guard rank < count else { return rank > count ? .infinity : longest.seconds }
        var bucket = Self.bucket(of: shortest.nanoseconds)
        var seen = counts[bucket]
        while seen < rank {
            bucket += 1
            seen += counts[bucket]
        }
        return middle(ofBucket: bucket).seconds
    }

    /// Kept within the extremes.
    private func middle(ofBucket bucket: Int) -> Interval {
        let middle = Self.start(ofBucket: bucket) + (1 << Self.shift(ofBucket: bucket)) / 2
        return min(max(Interval(nanoseconds: middle), shortest), longest)
    }

    @inlinable mutating func add(_ samples: Int, toBucket bucket: Int) {
        if bucket >= counts.count { counts.append(contentsOf: repeatElement(0, count: bucket + 1 - counts.count)) }
        counts[bucket] += samples
        count += samples
    }

    @inlinable static func bucket(of nanoseconds: Int) -> Int {
        let shift = max(0, Int.bitWidth - nanoseconds.leadingZeroBitCount - precision - 1)
        return shift << precision + nanoseconds >> shift
    }

    private static func shift(ofBucket bucket: Int) -> Int { max(0, bucket >> precision - 1) }

    private static func start(ofBucket bucket: Int) -> Int {
        (bucket - shift(ofBucket: bucket) << precision) << shift(ofBucket: bucket)
    }
}
