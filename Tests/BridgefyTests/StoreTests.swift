import SquallCore
import Testing

@testable import SquallBridgefy

/// The phone's containers, each against a plain model.
struct StoreTests {
    struct Number: RowCell {
        static var rowLength: Int { 4 }

        var value: Int = 0
    }

    func envelope(_ random: inout RandomStream, hopsLeft: Int = 9, through tags: [UInt32] = []) -> Envelope {
        let header = Envelope.Header(
            mode: .broadcast, hopsLeft: hopsLeft + tags.count, id: Identifier(using: &random), sender: .nobody,
            receiver: .nobody, created: 0, lifetime: 1000)
        return tags.reduce(Envelope(header, content: "x")) { $0.forwarded(by: $1, trackLimit: 50) }
    }

    @Test(arguments: 0..<5) func aRowTableIsADictionary(seed: UInt64) {
        var (random, table) = (RandomStream(seed: seed), RowTable<Number>())
        var model: [[Int]: Int] = [:]
        for step in 1...1000 {
            let (number, owner) = (random.integer(below: 40), [0, 1, .max][random.integer(below: 3)] as UInt32)
            #expect(
                table.place(of: number, for: owner).map { table[$0].value } ?? 0 == model[[number, Int(owner)]] ?? 0)
            let place = table.makePlace(of: number, for: owner)
            table[place].value = step
            model[[number, Int(owner)]] = step
            #expect(table.owners(of: number).contains(owner))
            guard step.isMultiple(of: 100) else { continue }
            table.keepRows { $0.upperBound > number }
            model = model.filter { $0.key[0] / 4 >= number / 4 }
        }
    }

    @Test(arguments: 0..<5) func aStoreIsAListOfMessagesWithTheirHolders(seed: UInt64) throws {
        var (random, store) = (RandomStream(seed: seed), Store())
        var model: [(serial: Int, hopsLeft: Int, holders: [UInt32: Int])] = []
        let tags = (0..<12).map { _ in UInt32(truncatingIfNeeded: random.next()) }
        func tag() -> UInt32 { tags[random.integer(below: tags.count)] }
        func track(of copy: Envelope) -> [UInt32: Int] {
            Dictionary(
                (0..<copy.trackLength).map { (copy.tag(at: $0), copy.hopsLeft + copy.trackLength - $0) },
                uniquingKeysWith: max)
        }
        for _ in 0..<1500 {
            let (choice, path) = (random.integer(below: 6), [tag(), tag(), tag()])
            if model.isEmpty || choice == 0 {
                let copy = envelope(&random, through: path)
                model.append((store.nextSerial, copy.hopsLeft, track(of: copy)))
                _ = store.add(copy, arrival: .start, heedingTrack: true)
                continue
            }
            let (place, peer) = (random.integer(below: model.count), Peer.Identity(tag: tag(), launch: 1))
            let index = try #require(store.index(of: model[place].serial))
            #expect(store.isHeld(itemAt: index, by: peer) == (model[place].holders[peer.tag] != nil))
            switch choice {
            case 1:
                let removed = model.remove(at: place)
                _ = store.remove(at: index)
                #expect(store.index(of: removed.serial) == nil && store.count == model.count)
                let next = store.index(from: removed.serial).map { store.items[$0].serial }
                #expect(next == model.dropFirst(place).first?.serial)
                #expect(model.isEmpty || store.items[store.oldest].serial == model[0].serial)
            case 2:
                let better = envelope(&random, hopsLeft: model[place].hopsLeft + 1, through: path)
                store.replaceCopy(at: index, with: better, heedingTrack: true)
                model[place].hopsLeft += 1
                model[place].holders.merge(track(of: better), uniquingKeysWith: max)
            case 3:
                store.noteSender(peer, has: model[place].hopsLeft, ofItemAt: index)
                model[place].holders.merge([peer.tag: model[place].hopsLeft], uniquingKeysWith: max)
            default:
                let lacksIt = model[place].holders[peer.tag] ?? -1 < model[place].hopsLeft
                #expect(store.claim(itemAt: index, for: peer, limit: .max) == lacksIt)
            }
        }
    }

    @Test(arguments: 0..<5) func transfersAreConfirmedInOrder(seed: UInt64) {
        var (random, transfers) = (RandomStream(seed: seed), Transfers())
        var model: [Transfers.Copy?] = []
        for _ in 0..<1000 {
            let copy = Transfers.Copy(serial: random.integer(below: 10), hopsLeft: random.integer(below: 3))
            #expect(
                transfers.covers(copy) == model.contains { $0?.serial == copy.serial && $0!.hopsLeft >= copy.hopsLeft })
            if !model.isEmpty, random.chance(0.5) {
                #expect(transfers.removeFirst()?.serial == model.removeFirst()?.serial)
            } else if transfers.hasRoom, random.chance(0.7) {
                transfers.add(copy)
                model.append(copy)
            } else {
                transfers.addOther()
                model.append(nil)
            }
            #expect(transfers.count == model.count && transfers.copyCount == model.count { $0 != nil })
        }
    }
}
