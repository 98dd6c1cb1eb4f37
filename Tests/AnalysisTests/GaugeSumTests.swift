import SquallCore
import Testing

@testable import SquallAnalysis

struct GaugeSumTests {
    @Test(arguments: 0..<5) func theBusiestNodeIsFoundInWhateverOrderNodesCome(seed: UInt64) {
        var (random, sum) = (RandomStream(seed: seed), GaugeSum())
        var model: [Int: Double] = [:]
        for step in 0..<500 {
            // The nodes spread out both ways from the middle.
            let (node, amount) = (500 - step + random.integer(below: 2 * step + 1), Double(random.integer(below: 9)))
            sum.add(amount, rate: 0, from: NodeID(node), at: .start)
            model[node, default: 0] += amount
            #expect(sum.value(.busiestNode, deliveries: 0, at: .start) == model.values.max())
        }
    }
}
