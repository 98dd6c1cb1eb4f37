import Foundation
import Testing

@testable import SquallSupport

struct RandomStreamTests {
    /// The first outputs of SplitMix64 for this seed are published with the algorithm.
    @Test func isSplitMix64() {
        var random = RandomStream(seed: 1_234_567)
        #expect([random.next(), random.next()] == [6_457_827_717_110_365_317, 3_203_168_211_198_807_973])
    }

    @Test func namedStreamsDependOnlyOnSeedAndName() {
        func first(_ stream: RandomStream) -> UInt64 {
            var stream = stream
            return stream.next()
        }
        let root = RandomStream(seed: 1)
        let streams = [root.named("a"), root.named("b"), root.named("a").numbered(0), RandomStream(seed: 2).named("a")]
        #expect(Set((streams + (0..<1000).map(root.numbered)).map(first)).count == 1004)
        #expect(first(root.named("a")) == first(streams[0]))
    }

    @Test func logarithmAgreesWithTheCLibrary() {
        var random = RandomStream(seed: 3)
        for x in [1, 0.5, 0x1p-53] + (0..<1000).map({ _ in 1 - random.fraction() }) {
            #expect(abs(x.logarithm - log(x)) < 1e-13 && abs(x.decimalLogarithm.powerOfTen / x - 1) < 1e-13)
        }
    }

    @Test func exponentialHasItsMeanAndItsTail() {
        var random = RandomStream(seed: 4)
        let samples = (0..<20_000).map { _ in random.exponential(mean: .seconds(2)).seconds }
        #expect(abs(samples.reduce(0, +) / 20_000 - 2) < 0.05)
        #expect(abs(Double(samples.count { $0 > 4 }) / 20_000 - exp(-2)) < 0.01)
    }
}
