import SquallCore
import Testing

@testable import SquallDataBridges

/// Each container against a plain list.
struct TableTests {
    @Test func keepsNamesInTheOrderOfAdding() {
        var random = RandomStream(seed: 1)
        var map = NameMap<Int>()
        var model: [(name: Bytes, value: Int)] = []
        for step in 0..<3000 {
            let name: Bytes = "c-\(random.integer(below: 40))"
            let index = model.firstIndex { $0.name == name }
            #expect(map[name] == index.map { model[$0].value })
            if random.integer(below: 2) == 0 {
                map[name] = nil
                model.removeAll { $0.name == name }
            } else {
                map[name] = step
                if let index { model[index].value = step } else { model.append((name, step)) }
            }
            #expect(map.names == model.map(\.name) && map.count == model.count)
        }
    }

    @Test func findsTheNextBackendThatIsNotKnownToBeFull() {
        var random = RandomStream(seed: 2)
        let full = Pool.FullMembers()
        var model: Set<Int> = []
        for _ in 0..<5000 {
            let position = random.integer(below: 200)
            if random.integer(below: 50) == 0, model.remove(position) != nil {
                full.remove(position)
            } else {
                full.insert(position)
                model.insert(position)
            }
            let start = random.integer(below: 300)
            #expect(full.firstAbsent(from: start) == (start...).first { !model.contains($0) })
        }
    }

    @Test func countsTheSubscriptionsThatAreAwaited() {
        var random = RandomStream(seed: 3)
        var table = SubscriptionTable()
        var model: [Subscription] = []
        for handle in 1...3000 {
            let name: Bytes = "c-\(random.integer(below: 10))"
            let kind = Subscription.Kind.allCases[random.integer(below: 4)]
            let known = model.first { $0.name == name && ($0.kind == kind || $0.kind.isChannel && kind.isChannel) }
            #expect(table[name, as: kind] === known)
            switch (known, random.integer(below: 4)) {
            case (nil, _):
                model.append(Subscription(kind, name: name, nameKind: .public, symbol: .none, handle: handle))
                table.add(model[model.count - 1])
            case (let known?, 0):
                table.remove(known)
                model.removeAll { $0 === known }
                #expect(table[handle: Bytes(decimal: known.handle)] == nil)
            case (let known?, 1): table.makeExplicit(known)
            case (let known?, _):
                table.move(known, to: [.idle, .requested, .online, .leaving][random.integer(below: 4)])
            }
            #expect(table.all.map(\.handle) == model.map(\.handle))
            #expect(table.awaitedCount == model.count { !$0.isImplicit && !$0.isGranted })
        }
    }
}
