import SquallCore

/// A distribution of times. The mean and maximum are exact, and percentiles are within 0.4%.
struct Histogram {
    /// Each doubling of the time is split into 128 buckets.
    private static var precision: Int { 7 }

    private var buckets: [Int] = []
    private var sum: Int128 = 0
    private var shortest: Int = .max
    private var longest: Int = 0
    private var count: Int = 0

    mutating func add(_ time: Interval) {
        let value = time.nanoseconds
        let shift = max(0, Int.bitWidth - value.leadingZeroBitCount - Self.precision - 1)
        let bucket = shift << Self.precision + value >> shift
        if bucket >= buckets.count { buckets.append(contentsOf: repeatElement(0, count: bucket + 1 - buckets.count)) }
        buckets[bucket] += 1
        sum += Int128(value)
        (shortest, longest, count) = (min(shortest, value), max(longest, value), count + 1)
    }

    /// In seconds, counting `endless` further samples that never finished. Nil with no samples.
    func value(of statistic: Metric.Statistic, endless: Int = 0) -> Double? {
        guard count + endless > 0 else { return nil }
        switch statistic {
        case .mean: return endless > 0 ? .infinity : Double(sum) / Double(count) / 1e9
        case .p50: return percentile(perMille: 500, endless: endless)
        case .p90: return percentile(perMille: 900, endless: endless)
        case .p99: return percentile(perMille: 990, endless: endless)
        case .p999: return percentile(perMille: 999, endless: endless)
        case .max: return percentile(perMille: 1000, endless: endless)
        }
    }

    /// By nearest rank.
    private func percentile(perMille: Int, endless: Int) -> Double {
        let rank = ((count + endless) * perMille + 999) / 1000
        guard rank < count else { return rank > count ? .infinity : Interval(nanoseconds: longest).seconds }
        var (bucket, seen) = (0, buckets[0])
        while seen < rank {
            bucket += 1
            seen += buckets[bucket]
        }
        let shift = max(0, bucket >> Self.precision - 1)
        let middle = (bucket - shift << Self.precision) << shift + (1 << shift) / 2
        return Interval(nanoseconds: min(max(middle, shortest), longest)).seconds
    }
}
