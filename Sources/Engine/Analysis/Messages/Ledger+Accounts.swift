import SquallCore
import SquallModel

/// Sums of what was owed and what was missed.
extension Ledger {
    /// Goes through the publishes as they stand now. With `receivers` it counts only those, and only in their channels.
    func forEachAccount(of receivers: NodeSet?, _ body: (Account) -> Void) {
        var held: NumberMap<[Int]> = NumberMap()
        for index in heldSubscriptions(of: receivers ?? NodeSet()) {
            held.update(subscriptions[index].channel, default: []) { $0.append(index) }
        }
        let all = channels.indices
        for index in receivers == nil ? Array(all) : held.keys {
            let channel = channels[index]
            var (bySubscription, byAddress) = (
                Sums(count: channel.publishes.count), Sums(count: channel.publishes.count)
            )
            for index in held[index] ?? channel.subscriptions {
                var owed = owed(toSubscription: index)
                if let named = addressed[index] {
                    byAddress.add(owed: named, delivered: subscriptions[index].delivered)
                    owed = owed.subtracting(named)
                }
                bySubscription.add(owed: owed, delivered: subscriptions[index].delivered)
            }
            for (number, publish) in channel.publishes.enumerated() {
                let (general, named) = (bySubscription.next(), byAddress.next())
                let (owed, missed) = channel.addressedOnly.contains(number) ? (0, 0) : general
                if !publish.hasFailed {
                    body(Account(due: publish.due, owed: owed + named.owed, missed: missed + named.missed))
                }
            }
        }
    }

    /// One receiver that lacks a message which it is owed, and that message.
    func miss(of receivers: NodeSet?, publishedIn window: Range<Instant>) -> (node: NodeID, message: Publication)? {
        guard let (index, number) = debt(to: receivers, publishedIn: window, isOpen: true) else { return nil }
        let channel = channels[subscriptions[index].channel]
        let publish = channel.publishes[number]
        let content = channel.numbersByContent.filter { $0.value.contains(number) }.keys.min { $0.value < $1.value }
        let message = Publication(by: publish.sender.node, due: publish.due, content: content ?? Fingerprint())
        return (subscriptions[index].app.node, message)
    }

    /// The first subscription that was owed a message, and the first such publish. One that `isOpen` was not delivered.
    func debt(to receivers: NodeSet?, publishedIn window: Range<Instant>, isOpen: Bool) -> (index: Int, number: Int)? {
        for index in heldSubscriptions(of: receivers ?? NodeSet(newest.indices)).sorted() {
            let channel = channels[subscriptions[index].channel]
            let owed = owed(toSubscription: index).subtracting(channel.addressedOnly).union(
                addressed[index] ?? IntegerRanges())
            let number = (isOpen ? owed.subtracting(subscriptions[index].delivered) : owed).ranges.joined().first {
                !channel.publishes[$0].hasFailed && window.contains(channel.publishes[$0].due)
            }
            if let number { return (index, number) }
        }
        return nil
    }

    func publication(of content: Fingerprint, due: Instant) -> Publication? {
        for index in channels.indices {
            let (publishes, numbers) = (channels[index].publishes, channels[index].numbersByContent[content])
            guard let number = numbers?.ranges.joined().first(where: { publishes[$0].due == due }) else { continue }
            return Publication(by: publishes[number].sender.node, due: due, content: content)
        }
        return nil
    }

    func deliveries(to node: NodeID) -> Int {
        var (index, count) = (newest[node.index], 0)
        while index >= 0 {
            count += subscriptions[index].delivered.ranges.reduce(0) { $0 + $1.count }
            index = subscriptions[index].sibling
        }
        return count
    }

    private func heldSubscriptions(of receivers: NodeSet) -> [Int] {
        var indices: [Int] = []
        for node in receivers {
            var index = newest[node.index]
            while index >= 0 {
                indices.append(index)
                index = subscriptions[index].sibling
            }
        }
        return indices
    }

    /// All that was published while it lasted, to whomever.
    private func owed(toSubscription index: Int) -> IntegerRanges {
        var owed = subscriptions[index].owedEarlier
        if let since = subscriptions[index].since {
            owed.insert(since..<channels[subscriptions[index].channel].publishes.count)
        }
        return owed
    }
}

/// For each of a channel's publishes in turn, how many were owed it and how many of those missed it.
private struct Sums {
    /// Each run adds one at its start and takes it away at its end.
    private var changes: [(owed: Int, missed: Int)]
    private var total: (owed: Int, missed: Int) = (0, 0)
    private var position: Int = 0

    init(count: Int) { changes = Array(repeating: (0, 0), count: count + 1) }

    mutating func add(owed: IntegerRanges, delivered: IntegerRanges) {
        owed.forEachRun { run in
            changes[run.lowerBound].owed += 1
            changes[run.upperBound].owed -= 1
        }
        owed.subtracting(delivered).forEachRun { run in
            changes[run.lowerBound].missed += 1
            changes[run.upperBound].missed -= 1
        }
    }

    mutating func next() -> (owed: Int, missed: Int) {
        total = (total.owed + changes[position].owed, total.missed + changes[position].missed)
        position += 1
        return total
    }
}
