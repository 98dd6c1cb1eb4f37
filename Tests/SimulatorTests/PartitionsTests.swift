import SquallCore
import Testing

@testable import SquallSimulator

struct PartitionsTests {
    /// The model keeps these in one list, the oldest first.
    private struct Cut {
        let id: Int
        let node: NodeID
        var far: NodeSet
        let isOneWay: Bool
    }

    @Test(arguments: 1...5 as ClosedRange<UInt64>) func behavesAsAListOfCuts(seed: UInt64) {
        var random = RandomStream(seed: seed)
        let everyone = NodeSet(0..<12)
        func some() -> NodeSet { everyone.sample([1, 1, 3, 10, 12][random.integer(below: 5)], using: &random) }
        var partitions = Partitions()
        var cuts: [Cut] = []
        for id in 1...300 {
            switch random.integer(below: 8) {
            case 0..<4:
                let cut = Cut(id: id, node: NodeID(random.integer(below: 4)), far: some(), isOneWay: random.chance(0.3))
                partitions.cut(cut.node, from: cut.far, oneWay: cut.isOneWay, id: id, step: id)
                cuts.append(cut)
            case 4..<7:
                let ended = id - random.integer(below: 12)
                let wasLeft = partitions.end(id: ended) != nil
                #expect(wasLeft == cuts.contains { $0.id == ended })
                cuts.removeAll { $0.id == ended }
            default:
                let (near, far, before) = (some(), some(), cuts)
                for index in cuts.indices {
                    if near.contains(cuts[index].node) { cuts[index].far = cuts[index].far.subtracting(far) }
                    if far.contains(cuts[index].node) { cuts[index].far = cuts[index].far.subtracting(near) }
                }
                let changed = zip(before, cuts).filter { $0.far != $1.far }.map(\.0.node.index).distinct.sorted()
                let healed = partitions.join(near, to: far)
                #expect(healed.map(\.index) == changed)
                cuts.removeAll { $0.far.isEmpty }
            }
            #expect(partitions.isEmpty == cuts.isEmpty)
            for _ in 0..<10 {
                let (source, target) = (NodeID(random.integer(below: 6)), NodeID(random.integer(below: 6)))
                let cut =
                    cuts.first { $0.node == source && $0.far.contains(target) }
                    ?? cuts.first { $0.node == target && !$0.isOneWay && $0.far.contains(source) }
                #expect(partitions.step(blocking: Flow(from: Endpoint(source), to: Endpoint(target))) == cut?.id)
            }
        }
    }
}
