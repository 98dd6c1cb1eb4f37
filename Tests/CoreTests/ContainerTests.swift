import SquallCore
import Testing

struct ContainerTests {
    @Test(arguments: 0..<20 as Range<UInt64>) func runsAgreeWithASet(seed: UInt64) {
        var random = RandomStream(seed: seed)
        func sample() -> (runs: IntegerRanges, set: Set<Int>) {
            (0..<12).reduce(into: (runs: IntegerRanges(), set: Set<Int>())) { result, _ in
                let start = random.integer(below: 80)
                let range = start..<start + random.integer(below: 6)
                result.runs.insert(range)
                result.set.formUnion(range)
            }
        }
        let (a, b) = (sample(), sample())
        #expect(a.runs.ranges.flatMap { $0 } == a.set.sorted())
        #expect(zip(a.runs.ranges, a.runs.ranges.dropFirst()).allSatisfy { $0.upperBound < $1.lowerBound })
        #expect((0..<90).filter(a.runs.contains) == a.set.sorted())
        #expect(a.runs.subtracting(b.runs).ranges.flatMap { $0 } == a.set.subtracting(b.set).sorted())

        let nodes = NodeSet(a.runs).union(NodeSet(b.runs))
        #expect(nodes.map(\.index) == a.set.union(b.set).sorted())
        #expect(nodes.map(nodes.position) == Array(nodes.indices))
        let drawn = nodes.sample(7, using: &random)
        #expect(drawn.count == 7 && drawn.subtracting(nodes).isEmpty)
    }

    @Test func aQueueKeepsItsOrderWhileItWrapsAndGrows() {
        var random = RandomStream(seed: 1)
        var queue = Queue<String>()
        var model: [String] = []
        for number in 0..<3000 {
            switch random.integer(below: 5) {
            case 0:
                queue.prepend("\(number)")
                model.insert("\(number)", at: 0)
            case 1, 2:
                queue.append("\(number)")
                model.append("\(number)")
            default:
                guard !model.isEmpty else { continue }
                let first = queue.removeFirst()
                #expect(first == model.removeFirst())
            }
        }
        let count = queue.count
        #expect(count == model.count)
    }

    @Test func aSlabReusesItsSlots() {
        var slab = Slab<String>()
        let slots = ["a", "b", "c"].map { slab.insert($0) }
        let (removed, reused, kept) = (slab.remove(slots[1]), slab.insert("d"), slab[slots[2]])
        #expect((removed, reused, kept) == ("b", slots[1], "c"))
    }
}

struct NumberMapTests {
    @Test(arguments: 0..<10 as Range<UInt64>) func agreesWithADictionary(seed: UInt64) {
        var (random, map, model) = (RandomStream(seed: seed), NumberMap<Int>(), [Int: Int]())
        for step in 0..<2000 {
            let key = (random.integer(below: 5 + 20 * Int(seed)) - 3) << (seed.isMultiple(of: 2) ? 0 : 32)
            #expect(map[key] == model[key])
            if random.chance(0.5) {
                map.set(step, for: key)
                model[key] = step
            } else {
                #expect(map.remove(key) == model.removeValue(forKey: key))
            }
        }
        #expect(map.count == model.count && map.entries.map(\.key) == model.keys.sorted())
    }
}

struct SparseSetTests {
    @Test(arguments: [1, 3, 64, 1 << 55]) func agreesWithASet(stride: Int) {
        var (random, set, model) = (RandomStream(seed: 1), SparseSet(), Set<Int>())
        for _ in 0..<2000 {
            let number = (random.integer(below: 200) - 70) * stride
            let changed =
                random.chance(0.5)
                ? (set.insert(number), model.insert(number).inserted)
                : (set.remove(number), model.remove(number) != nil)
            #expect(changed.0 == changed.1)
        }
        #expect(set.count == model.count && set.elements.sorted() == model.sorted())
    }
}

struct ShortListTests {
    @Test func agreesWithAnArray() {
        var (random, list, model) = (RandomStream(seed: 1), ShortList<String>(), [String]())
        for step in 0..<500 {
            let index = random.integer(below: 4)
            if index >= model.count {
                list.append("\(step)")
                model.append("\(step)")
            } else if random.chance(0.7) {
                #expect(list.remove(at: index) == model.remove(at: index))
            } else {
                list[index] += "+"
                model[index] += "+"
            }
            #expect(Array(list) == model)
            let (found, sizes) = (list.find { $0.hasSuffix("+") }, model.indices.map { list.peek(at: $0) { $0.count } })
            #expect(found == model.firstIndex { $0.hasSuffix("+") } && sizes == model.map(\.count))
        }
    }
}

struct HashIndexTests {
    /// With few hashes, entries collide and wrap round.
    @Test(arguments: [1, 7, 1000]) func agreesWithADictionary(hashes: Int) {
        var (random, index, model) = (RandomStream(seed: 1), HashIndex(), [Int: Int]())
        var keys: [Int] = []
        for _ in 0..<3000 {
            let key = random.integer(below: 90)
            let found = index.place(hash: key % hashes) { keys[$0] == key }
            #expect(found == model[key])
            if let found, random.chance(0.6) {
                let removals = [index.remove(found, hash: key % hashes), index.remove(found, hash: key % hashes)]
                #expect(removals == [true, false])
                model[key] = nil
                continue
            }
            if let found {
                index.replace(found, with: keys.count, hash: key % hashes)
            } else {
                index.insert(keys.count, hash: key % hashes)
            }
            model[key] = keys.count
            keys.append(key)
        }
        #expect(index.count == model.count)
    }
}

struct RecordQueueTests {
    @Test func copiesShareAPayloadAndKeepTheirPlaces() {
        let (first, second) = (Bytes(Array("one".utf8)), Bytes(Array("one".utf8)))
        let flows = (1...4).map { Flow(from: Endpoint(NodeID(0)), to: Endpoint(NodeID($0))) }
        var queue = RecordQueue()
        for (flow, bytes) in zip(flows, [first, first, second, first]) {
            queue.append(data: bytes, on: flow, at: .start)
            queue.append(.dropped(.loss), on: flow.destination.node, at: .start)
        }
        let kinds = (0..<4).map { queue.heads[2 * $0].kind }
        #expect(kinds == [.data, .copy, .data, .data])
        for (flow, bytes) in zip(flows, [first, first, second, first]) {
            let (data, drop) = (queue.removeFirst(), queue.removeFirst())
            let isCopy =
                if case .stream(flow, .data(let read)) = data.body { read.isSameRange(as: bytes) } else { false }
            #expect(isCopy && drop.node == flow.destination.node)
        }
    }
}
