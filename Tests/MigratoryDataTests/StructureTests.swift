import Testing

@testable import SquallCore
@testable import SquallMigratoryData

/// Each quick structure against the plain way to the same answer.
struct StructureTests {
    @Test func outlinesJustWhatCanBeReadInFull() {
        var random = RandomStream(seed: 1)
        var soundCount = 0
        for _ in 0..<5000 {
            func number() -> Int { random.integer(below: 1 << (1 + random.integer(below: 48))) }
            let publication = Publication(
                id: Publication.ID(publisher: number(), number: number()), subject: "/a/\(number())",
                qos: QoS.allCases[number() % 2], isRetained: number() % 2 == 0, isCompressed: number() % 2 == 0,
                closure: "\(number())", replySubject: number() % 2 == 0 ? "" : "/b", content: "hello")
            let message = Message(
                stamp: Stamp(epoch: number(), number: number()), previous: Position(epoch: number(), number: -1),
                position: Position(epoch: number(), number: number()), publication: publication)
            var bytes = Array(Delivery(kind: Delivery.Kind.allCases[number() % 4], message: message).body)
            if number() % 2 == 0 { bytes[random.integer(below: bytes.count)] = UInt8(random.integer(below: 256)) }
            if number() % 8 == 0 { bytes.removeLast(random.integer(below: bytes.count)) }

            let body = Bytes(bytes)
            var full = Delivery()
            let isSound = (try? full.fill(from: body)) != nil
            let outline = DeliveryOutline(body.span)
            #expect((outline != nil) == isSound)
            guard let outline, case let read = full.message else { continue }
            soundCount += 1
            #expect(
                outline.stamp == read.stamp && outline.previous == read.previous && outline.position == read.position)
            #expect(outline.isSnapshot == (full.kind == .snapshot) && outline.isGuaranteed == read.isGuaranteed)
            #expect(outline.id == read.publication.id && outline.isCompressed == read.publication.isCompressed)
            #expect(body.slice(outline.subject) == read.publication.subject)
            #expect(body.slice(outline.headLength..<body.count) == read.publication.content)
        }
        #expect((2000..<4900).contains(soundCount))
    }

    @Test func coversSubjectsAsItsPatternsDoOneByOne() {
        var random = RandomStream(seed: 2)
        func path() -> Bytes {
            Bytes(
                (0...random.integer(below: 3)).map { _ in
                    ["/a", "/b", "/c", "/d", "/ab", "/"][random.integer(below: 6)]
                }.joined())
        }
        for _ in 0..<300 {
            let patterns: [Bytes] = (0..<12).map { _ in random.integer(below: 3) == 0 ? "\(path())/*" : path() }
            let subject = path()
            #expect(
                SubjectPatterns(patterns).covers(subject) == patterns.contains { SubjectPatterns([$0]).covers(subject) }
            )
        }
    }

    @Test func releasesParkedSubscribesByPositionOrByAge() {
        var random = RandomStream(seed: 3)
        var streams = StreamTable()
        var parked = ParkedSubscribes()
        var model: [(serial: Int, request: Subscribe, beatsLeft: Int)] = []
        for serial in 0..<5000 {
            let subject: Bytes = "/s/\(random.integer(below: 4))"
            let position = Position(epoch: 1, number: random.integer(below: 100))
            var released: [ParkedSubscribes.Item] = []
            switch random.integer(below: 10) {
            case 0:
                released = parked.remove(of: subject, upTo: position)
                for index in model.indices
                where model[index].request.subject == subject && model[index].request.position <= position {
                    model[index].beatsLeft = 0
                }
            case 1...4:
                released = parked.beat()
                for index in model.indices { model[index].beatsLeft -= 1 }
            default:
                let request = Subscribe(mode: .resume, position: position, subject: subject)
                park(request, of: Session(on: streams.open(), socket: nil, at: .start), serial: serial, in: &parked)
                model.append((serial, request, ClusterConfiguration.lagLimit))
            }
            #expect(released.map(\.serial).sorted() == model.filter { $0.beatsLeft == 0 }.map(\.serial))
            model.removeAll { $0.beatsLeft == 0 }
            #expect(parked.isEmpty == model.isEmpty)
        }
    }

    @Test func aRepeatedSubscribeDoesNotPileUp() {
        var streams = StreamTable()
        let session = Session(on: streams.open(), socket: nil, at: .start)
        let request = Subscribe(mode: .resume, position: Position(epoch: 1, number: 9), subject: "/s")
        var parked = ParkedSubscribes()
        for serial in 0..<5000 { park(request, of: session, serial: serial, in: &parked) }
        let released = parked.remove(of: request.subject, upTo: request.position)
        #expect(released.count < 100)
        #expect(released.filter(\.isWanted).map(\.serial) == [4999])
    }

    private func park(_ request: Subscribe, of session: Session, serial: Int, in parked: inout ParkedSubscribes) {
        let subscription = Session.Subscription(subject: request.subject, request: request.request, serial: serial)
        session.subscriptions.set(subscription, for: request.subject.key)
        parked.add(request, of: session, serial: serial)
    }
}
