import SquallCore
import Testing

@testable import SquallAnalysis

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
        #expect(
            [.p90, .p99, .max, .mean].map { histogram.value(of: $0, endless: 1) } == [
                1, .infinity, .infinity, .infinity,
            ])
    }
}
