import SquallCore
import Testing

@testable import SquallAnalysis

struct ScopeIndexTests {
    @Test(arguments: 1...5 as ClosedRange<UInt64>) func findsWhatTryingEveryEntryFinds(seed: UInt64) {
        var random = RandomStream(seed: seed)
        func range(below bound: Int) -> Range<Int> {
            let start = random.integer(below: bound)
            return start..<start + random.integer(below: 1 << random.integer(below: 7) + 1)
        }
        func instant(_ number: Int) -> Instant { Instant(Interval(nanoseconds: number)) }
        let labels = [Fingerprint("a"), Fingerprint("b")]
        var index = ScopeIndex()
        let entries = (0..<100).map { id in
            let nodes = id % 10 == 0 ? nil : NodeSet(range(below: 50)).union(NodeSet(range(below: 50)))
            let times = range(below: 100)
            let window = instant(times.lowerBound)..<(id % 7 == 0 ? .never : instant(times.upperBound))
            index.add(id, for: nodes, during: window, under: labels[id % 2])
            return (nodes: nodes, window: window)
        }
        for _ in 0..<200 {
            let (node, time) = (NodeID(random.integer(below: 70)), instant(random.integer(below: 130)))
            var found: [Int] = []
            index.forEach(covering: node, at: time, under: labels[0]) { found.append($0) }
            let expected = stride(from: 0, to: entries.count, by: 2).filter {
                entries[$0].nodes?.contains(node) != false && entries[$0].window.contains(time)
            }
            #expect(found.sorted() == expected)
        }
    }
}
