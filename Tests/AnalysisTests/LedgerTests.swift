import SquallCore
import Testing

@testable import SquallAnalysis

struct LedgerTests {
    /// One channel, in which the second of a publish stands for its number.
    final class Book {
        var ledger = Ledger(nodeCount: 3)
        let channel = Symbol.none
        let reader = App(node: NodeID(0))
        private var count = 0

        func publish(_ contents: String..., by sender: Int = 1) {
            for content in contents {
                ledger.publish(
                    Fingerprint(content), in: channel, by: App(node: NodeID(sender)), due: second(count),
                    ticket: Ticket(UInt32(count)))
                count += 1
            }
        }

        func subscribe() { ledger.subscribe(reader, to: channel) }
        func deliver(_ contents: String...) -> [Ledger.Delivery] {
            contents.map { ledger.deliver(Fingerprint($0), in: channel, to: reader) }
        }

        /// The numbers of the publishes that were missed.
        var missed: [Int] {
            var numbers: [Int] = []
            ledger.forEachAccount(of: nil) { if $0.missed > 0 { numbers.append($0.due.sinceStart.wholeSeconds) } }
            return numbers
        }
    }

    let book = Book()

    @Test func owesOnlyWhatWasPublishedWhileSubscribed() {
        book.publish("before")
        book.subscribe()
        book.publish("got", "lost")
        book.ledger.unsubscribe(book.reader, from: book.channel)
        book.publish("between")
        book.subscribe()
        book.publish("lost too")
        book.publish("own", by: 0)
        #expect(book.deliver("before", "got") == [first(0), first(1)])
        #expect(book.missed == [2, 4])
    }

    @Test func aFailedPublishIsOwedToNobody() {
        book.subscribe()
        book.publish("same", "same", "other")
        _ = book.ledger.settle(Ticket(0), of: App(node: NodeID(1)), accepted: false, at: .start)
        #expect(book.deliver("same") == [first(1)])
        #expect(book.missed == [2])
    }

    @Test func equalMessagesMatchTheOldestOwedAndThenAreDuplicates() {
        book.publish("same")
        book.subscribe()
        book.publish("same", "same")
        #expect(
            book.deliver("same", "same", "same", "unheard of") == [
                first(1), first(2), .duplicate(due: second(2)), .duplicate(due: nil),
            ])
    }

    @Test func orderIsJudgedForEachPublisher() {
        book.subscribe()
        book.publish("a0", "a1", "a2")
        book.publish("b3", by: 2)
        #expect(
            book.deliver("b3", "a0", "a2", "a1") == [
                first(3), first(0), first(2), .first(due: second(1), isReordered: true),
            ])
    }

    @Test(arguments: 0..<20 as Range<UInt64>) func orderAgreesWithItsDefinition(seed: UInt64) {
        var random = RandomStream(seed: seed)
        let senders = (0..<40).map { _ in 1 + random.integer(below: 2) }
        for (number, sender) in senders.enumerated() { book.publish("\(number)", by: sender) }
        var seen: [Int] = []
        for (_, number) in senders.indices.map({ ($0 + random.integer(below: 8), $0) }).sorted(by: <) {
            let isReordered = seen.contains { $0 > number && senders[$0] == senders[number] }
            #expect(book.deliver("\(number)") == [.first(due: second(number), isReordered: isReordered)])
            seen.append(number)
        }
    }

    func first(_ number: Int) -> Ledger.Delivery { .first(due: second(number), isReordered: false) }
}

private func second(_ number: Int) -> Instant { Instant(.seconds(number)) }
