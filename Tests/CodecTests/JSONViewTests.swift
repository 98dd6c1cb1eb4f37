import SquallCodecs
import SquallCore
import Testing

struct JSONViewTests {
    static let samples: [String] = [
        JSONTests.sample, #"{"_a":1,"b":[10,{"c":[]},"x"],"d":{"e":205},"_f":null,"b":2}"#,
        #"{"a":0,"\u005fb":[[1],[]],"":"é","_":{}}"#, " [ 1 , { } ] ", "12",
    ]

    /// Damages the samples at random, and holds each view against the tree of the same text.
    @Test(arguments: 0..<4 as Range<UInt64>) func itAgreesWithTheTree(seed: UInt64) {
        var random = RandomStream(seed: seed)
        let alphabet = Array("{}[],:\"\\ \n_01a.\0".utf8)
        var valid = 0
        for _ in 0..<2000 {
            var text = Array(Self.samples[random.integer(below: Self.samples.count)].utf8)
            for _ in 0..<random.integer(below: 3) {
                let place = random.integer(below: text.count + 1)
                let end = min(place + random.integer(below: 3), text.count)
                let byte = alphabet[random.integer(below: alphabet.count)]
                text.replaceSubrange(place..<end, with: repeatElement(byte, count: random.integer(below: 2)))
            }
            let (view, tree) = (try? JSONView(parsing: Bytes(text)), try? JSON(parsing: Bytes(text)))
            #expect((view == nil) == (tree == nil), "\(Bytes(text))")
            guard let view, let tree else { continue }
            valid += 1
            #expect(matches(view, tree), "\(Bytes(text))")
        }
        #expect((500..<1900).contains(valid))
    }

    @Test(arguments: [128, 129]) func itNestsAsDeeplyAsTheTree(depth: Int) {
        let text = Bytes(String(repeating: "[", count: depth) + String(repeating: "]", count: depth))
        #expect((try? JSONView(parsing: text))?.depth == (try? JSON(parsing: text)).map { _ in depth })
    }

    private func matches(_ view: JSONView, _ tree: JSON) -> Bool {
        var written = Bytes()
        view.write(to: &written)
        let children = view.elements.map(Array.init) ?? view.members?.map(\.value)
        let expected = tree.elements ?? tree.members?.map(\.value)
        guard written == tree.encoded(), view.string == tree.string, view.integer == tree.integer,
            view.depth == children.map({ 1 + ($0.map(\.depth).max() ?? 0) }) ?? 0, children?.count == expected?.count,
            zip(children ?? [], expected ?? []).allSatisfy(matches)
        else { return false }
        guard let members = tree.members else { return true }
        let mark = UInt8(ascii: "_")
        return members.allSatisfy { view[named: $0.key]?.json == tree[named: $0.key] }
            && view.members(markedBy: mark)?.map(\.key.text) == members.map(\.key).filter { $0.first == mark }
            && view.encoded(withoutMembersMarkedBy: mark)
                == JSON.object(members.filter { $0.key.first != mark }).encoded()
    }
}
