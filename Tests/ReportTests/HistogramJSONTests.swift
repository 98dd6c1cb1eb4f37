import SquallCodecs
import SquallCore
import SquallModel
import SquallReport
import Testing

struct HistogramJSONTests {
    @Test(arguments: [0, 1, 1000]) func aHistogramComesBackAsItWas(samples: Int) throws {
        var (histogram, random) = (Histogram(), RandomStream(seed: 1))
        // The sum goes beyond what 64 bits hold.
        for _ in 0..<samples {
            histogram.add(Interval(nanoseconds: random.integer(below: 1 << random.integer(below: 63))))
        }
        histogram.endless = 2
        #expect(Histogram(try JSON(parsing: histogram.json.encoded())) == histogram)
    }

    @Test(arguments: [
        (#""count":2"#, #""count":3"#), ("[1,1]", "[1]"), ("[1,1]", "[3,-1]"), ("[5,1000]", "[1000,5]"),
        ("[5,1000]", "[5,1001]"), ("[5,1000]", "[-5,1000]"), (#""min_ns":5"#, #""min_ns":6"#),
        (#""max_ns":1001"#, #""max_ns":9999"#), ("1006", "1"), (#""endless":0"#, #""endless":-1"#),
    ])
    func whatNoHistogramGivesIsRefused(old: String, new: String) throws {
        var histogram = Histogram()
        for sample in [5, 1001] { histogram.add(Interval(nanoseconds: sample)) }
        let text = histogram.json.encoded().text
        #expect(Histogram(try JSON(parsing: Bytes(text.replacing(old, with: new)))) == nil)
    }
}
