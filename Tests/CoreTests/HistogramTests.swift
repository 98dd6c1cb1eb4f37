import SquallCore
import SquallModel
import Testing

struct HistogramTests {
    @Test(arguments: 0..<5 as Range<UInt64>) func percentilesAreWithinHalfAPercentAndTheRestIsExact(seed: UInt64) throws
    {
        var random = RandomStream(seed: seed)
        let samples = (0..<2000).map { _ in 1 + random.integer(below: 1 << random.integer(below: 42)) }.sorted()
        var histogram = Histogram()
        for sample in samples { histogram.add(Interval(nanoseconds: sample)) }
        for (statistic, rank) in [(Metric.Statistic.p50, 1000), (.p90, 1800), (.p99, 1980), (.p999, 1998)] {
            #expect(abs(try #require(histogram.value(of: statistic)) * 1e9 / Double(samples[rank - 1]) - 1) < 0.005)
        }
        #expect(histogram.value(of: .max) == Double(samples[1999]) / 1e9)
        #expect(histogram.value(of: .mean) == Double(samples.reduce(0, +)) / 2000 / 1e9)
    }

    @Test func samplesThatNeverEndAreInfinite() {
        var histogram = Histogram()
        #expect(histogram.value(of: .p50) == nil)
        for _ in 0..<9 { histogram.add(.seconds(1)) }
        histogram.endless = 1
        #expect([.p90, .p99, .max, .mean].map(histogram.value) == [1, .infinity, .infinity, .infinity])
    }

    @Test func mergingGivesWhatAddingEachSampleGives() {
        var random = RandomStream(seed: 1)
        var (whole, parts) = (Histogram(), Array(repeating: Histogram(), count: 4))
        for _ in 0..<1000 {
            let sample = Interval(nanoseconds: random.integer(below: 1 << random.integer(below: 50)))
            whole.add(sample)
            parts[random.integer(below: 3)].add(sample)
        }
        (whole.endless, parts[0].endless, parts[3].endless) = (5, 2, 3)
        #expect(parts.reduce(into: Histogram()) { $0.merge($1) } == whole)
    }
}
