import SquallCore
import Testing

@testable import SquallConvertigo

/// Each container is changed at random, beside an array that says what it should hold.
struct ContainerTests {
    @Test(arguments: 0..<3 as Range<UInt64>) func aRankedListKeepsItsOrderAndItsSums(seed: UInt64) {
        var random = RandomStream(seed: seed)
        var (list, model) = (RankedList<Int, Int>(), [Int]())
        // It grows to three levels, and then shrinks to nothing.
        for step in 0..<6000 {
            if model.isEmpty || random.integer(below: 10) < (step < 2500 ? 9 : 1) {
                let place = random.integer(below: model.count + 1)
                list.insert(step, at: place)
                model.insert(step, at: place)
            } else {
                let place = random.integer(below: model.count)
                list.remove(at: place)
                model.remove(at: place)
            }
            guard step.isMultiple(of: 20), !model.isEmpty else { continue }
            let start = random.integer(below: model.count)
            let range = start..<start + 1 + random.integer(below: model.count - start)
            let sum = list.summary(of: range, by: { $0.reduce(0, +) }, joinedBy: { $0.reduce(0, +) })
            #expect(sum == model[range].reduce(0, +))
            if step.isMultiple(of: 200) { #expect(Array(list) == model) }
        }
    }

    @Test(arguments: [0, 1, 5, 9, 10]) func sortedListsReadAsOne(tenthsOnTheLeft: Int) {
        var random = RandomStream(seed: 1)
        var (left, right, model) = (SortedList<Int>(), SortedList<Int>(), Set<Int>())
        for _ in 0..<600 {
            let number = random.integer(below: 400)
            #expect((left.contains(number) || right.contains(number)) == model.contains(number))
            if model.insert(number).inserted {
                if random.integer(below: 10) < tenthsOnTheLeft { left.add(number) } else { right.add(number) }
            } else {
                model.remove(number)
                left.remove(number)
                right.remove(number)
            }
        }
        #expect(Array(MergedList(left, right)) == model.sorted())
    }

    @Test func aBlockListChangesAtBothEndsAndLeavesItsCopiesAlone() {
        var random = RandomStream(seed: 1)
        var (list, model) = (BlockList<Int>(), [Int]())
        for step in 0..<2000 {
            let (copy, before, kept) = (list, model, random.integer(below: model.count + 2))
            switch random.integer(below: 80) {
            case 0:
                list.keepFirst(kept)
                model = Array(model.prefix(kept))
            case 1:
                list.keepLast(kept)
                model = model.suffix(kept)
            default:
                list.append(step)
                model.append(step)
            }
            #expect(Array(list) == model && Array(copy) == before)
        }
    }

    @Test func namesKeepTheirNumbers() {
        var random = RandomStream(seed: 1)
        var (numbering, model) = (Numbering(), [Bytes]())
        for _ in 0..<1000 {
            let name: Bytes = "doc-\(random.integer(below: 200))"
            #expect(numbering[name] == model.firstIndex(of: name))
            if !model.contains(name) { model.append(name) }
            #expect(numbering.number(name) == model.firstIndex(of: name))
            guard random.integer(below: 4) == 0 else { continue }
            numbering.removeLast()
            model.removeLast()
        }
        #expect(numbering.names == model)
    }
}
