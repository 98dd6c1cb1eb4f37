import SquallCore

/// An application: a node's own, or one of the real ones that share a node.
struct App: QuicklyHashable {
    let node: NodeID
    var seat: Int32 = 0

    func add(to fingerprint: inout Fingerprint) {
        fingerprint.add(UInt64(node.index), UInt64(truncatingIfNeeded: seat))
    }
}

/// Who was owed which message, and who got it.
///
/// Publishes are numbered in each channel, and a subscription keeps runs of those numbers. So a publish costs the
/// same for one subscriber as for a million, and a subscriber who misses nothing never grows.
struct Ledger: ~Copyable {
    enum Delivery: Equatable {
        case first(due: Instant, isReordered: Bool)
        /// `due` is nil if nobody published such a message.
        case duplicate(due: Instant?)
    }

    /// One publish that has not failed, over some set of receivers.
    struct Account {
        let due: Instant
        let owed: Int
        let missed: Int
    }

    struct Publish {
        let due: Instant
        let sender: App
        var hasFailed: Bool = false
        /// The sender's next publish in the channel.
        var next: Int = .max
    }

    struct Channel {
        var publishes: [Publish] = []
        var numbersByContent: [Fingerprint: Runs] = [:]
        /// Those that are owed only to whom they were addressed.
        var addressedOnly: Runs = Runs()
        var latestBySender: [App: Int] = [:]
        var subscriptions: [Int] = []
        /// The latest publish, if no other has its content. Most deliveries are of that one.
        var latest: (content: UInt64, number: Int, due: Instant)?
    }

    struct Subscription {
        let app: App
        let symbol: Symbol
        let channel: Int
        var delivered: Runs = Runs()
        /// The first number owed, while subscribed.
        var since: Int?
        var owedEarlier: Runs = Runs()
        /// The node's next subscription, or -1.
        let sibling: Int
    }

    /// Of a subscription.
    struct Place: QuicklyHashable {
        let index: Int

        func add(to fingerprint: inout Fingerprint) { fingerprint.add(UInt64(index), 0) }
    }

    struct Pair<First: QuicklyHashable, Second: QuicklyHashable>: QuicklyHashable {
        let first: First
        let second: Second

        init(_ first: First, _ second: Second) {
            self.first = first
            self.second = second
        }

        func add(to fingerprint: inout Fingerprint) {
            first.add(to: &fingerprint)
            second.add(to: &fingerprint)
        }
    }

    private var channels: Table<Channel> = Table()
    private var channelIndices: [Symbol: Int] = [:]
    private var subscriptions: Table<Subscription> = Table()
    private var subscriptionIndices: [Pair<App, Symbol>: Int] = [:]
    /// For each node, its newest subscription or -1. Most nodes have one, which saves the dictionary.
    private var newest: Table<Int>
    private var unsettled: [Pair<App, Ticket>: (channel: Int, number: Int)] = [:]
    /// For a subscription and a content that repeats: the number below which nothing is owed any more.
    private var cursors: [Pair<Place, Fingerprint>: Int] = [:]
    /// For a subscription and a sender that others overtook: how far the sender's publishes have been looked through,
    /// and the highest of them that was delivered.
    private var searches: [Pair<Place, App>: (reached: Int, highest: Int)] = [:]

    private var addresses: [Symbol: App] = [:]
    /// For a subscription: the numbers that are owed to it by address.
    private var addressed: [Int: Runs] = [:]
    /// The channel of the latest publish.
    private var latest: Symbol = .none

    init(nodeCount: Int) { newest = Table(repeating: -1, count: nodeCount) }

    // MARK: Subscribers

    mutating func subscribe(_ app: App, to symbol: Symbol) {
        let index = subscription(of: app, to: symbol)
        if subscriptions[index].since == nil {
            subscriptions[index].since = channels[subscriptions[index].channel].publishes.count
        }
    }

    mutating func unsubscribe(_ app: App, from symbol: Symbol) { end(subscription(of: app, to: symbol)) }

    mutating func know(_ app: App, as address: Symbol) { addresses[address] = app }

    mutating func unsubscribeFromAll(_ node: NodeID) {
        var index = newest[node.index]
        while index >= 0 {
            end(index)
            index = subscriptions[index].sibling
        }
    }

    private mutating func end(_ index: Int) {
        guard let since = subscriptions[index].since.take() else { return }
        let count = channels[subscriptions[index].channel].publishes.count
        subscriptions[index].owedEarlier.insert(since..<count)
    }

    // MARK: Publishers

    mutating func publish(
        _ content: Fingerprint, in symbol: Symbol, by sender: App, due: Instant, ticket: Ticket?,
        to audience: Audience = .others
    ) {
        let channel = channel(symbol)
        let number = channels[channel].publishes.count
        channels[channel].publishes.append(Publish(due: due, sender: sender))
        if audience == .nobody { channels[channel].addressedOnly.insert(number) }
        channels[channel].numbersByContent[content, default: Runs()].insert(number)
        let isUnique = channels[channel].numbersByContent[content]?.isSingle == true
        channels[channel].latest = isUnique ? (content.value, number, due) : nil
        if let previous = channels[channel].latestBySender.updateValue(number, forKey: sender) {
            channels[channel].publishes[previous].next = number
        }
        if let ticket { unsettled[Pair(sender, ticket)] = (channel, number) }
        latest = symbol
        if audience == .others { withholdLatest(from: sender) }
    }

    /// `name` is an application's address, or else a channel whose subscribers are meant.
    mutating func addressLatest(to name: Symbol) {
        let listeners = channelIndices[name].map { channels[$0].subscriptions } ?? []
        let apps =
            addresses[name].map { [$0] }
            ?? listeners.filter { subscriptions[$0].since != nil }.map { subscriptions[$0].app }
        for app in apps {
            let index = subscription(of: app, to: latest)
            addressed[index, default: Runs()].insert(channels[subscriptions[index].channel].publishes.count - 1)
        }
    }

    mutating func withholdLatest(from address: Symbol) {
        if let app = addresses[address] { withholdLatest(from: app) }
    }

    private mutating func withholdLatest(from app: App) {
        guard let index = subscriptionIndices[Pair(app, latest)] else { return }
        let number = channels[subscriptions[index].channel].publishes.count - 1
        if let runs = addressed[index] { addressed[index] = runs.subtracting(Runs(number..<number + 1)) }
        guard let since = subscriptions[index].since, since <= number else { return }
        subscriptions[index].owedEarlier.insert(since..<number)
        subscriptions[index].since = number + 1
    }

    /// Returns when the publish was due.
    mutating func settle(_ ticket: Ticket, of sender: App, accepted: Bool) -> Instant? {
        guard let (channel, number) = unsettled.removeValue(forKey: Pair(sender, ticket)) else {
            return nil
        }
        channels[channel].publishes[number].hasFailed = !accepted
        return channels[channel].publishes[number].due
    }

    // MARK: Deliveries

    @inline(__always) func prefetch(_ node: NodeID) {
        if newest[node.index] >= 0 { subscriptions.prefetch(newest[node.index]) }
    }

    @inline(__always) mutating func deliver(_ content: Fingerprint, in symbol: Symbol, to app: App) -> Delivery {
        let index = subscription(of: app, to: symbol)
        // Most deliveries are of the latest publish, to someone who has had the one before.
        if let latest = channels[subscriptions[index].channel].latest, latest.content == content.value,
            subscriptions[index].delivered.extend(by: latest.number)
        {
            return .first(due: latest.due, isReordered: false)
        }
        return deliver(content, to: index)
    }

    @inline(never) private mutating func deliver(_ content: Fingerprint, to index: Int) -> Delivery {
        guard let (number, due) = match(content, for: index) else { return .duplicate(due: nil) }
        let isBehind = number < subscriptions[index].delivered.upperBound
        if isBehind, subscriptions[index].delivered.contains(number) { return .duplicate(due: due) }
        let isReordered = isBehind && isOvertaken(number, in: index)
        subscriptions[index].delivered.insert(number)
        return .first(due: due, isReordered: isReordered)
    }

    /// The oldest equal publish still owed to the subscription, or else the latest equal one.
    private mutating func match(_ content: Fingerprint, for index: Int) -> (number: Int, due: Instant)? {
        let channel = subscriptions[index].channel
        if let latest = channels[channel].latest, latest.content == content.value { return (latest.number, latest.due) }
        guard let numbers = channels[channel].numbersByContent[content] else { return nil }
        var number = numbers.upperBound - 1
        if !numbers.isSingle {
            let start = cursors[Pair(Place(index: index), content)] ?? 0
            let candidates = [
                oldestOwed(among: numbers, to: index, from: start),
                oldestAddressed(among: numbers, to: index, from: start),
            ]
            number = candidates.compactMap { $0 }.min() ?? number
            cursors[Pair(Place(index: index), content)] = number + 1
        }
        return (number, channels[channel].publishes[number].due)
    }

    /// Whether a later publish of the same sender has been delivered.
    private mutating func isOvertaken(_ number: Int, in index: Int) -> Bool {
        let (delivered, publishes) = (subscriptions[index].delivered, channels[subscriptions[index].channel].publishes)
        let key = Pair(Place(index: index), publishes[number].sender)
        var (reached, highest) = searches[key] ?? (number, number)
        (reached, highest) = (max(reached, number), max(highest, number))
        while publishes[reached].next < delivered.upperBound {
            reached = publishes[reached].next
            if delivered.contains(reached) { highest = reached }
        }
        searches[key] = (reached, highest)
        return number < highest
    }

    private func oldestOwed(among numbers: Runs, to index: Int, from start: Int) -> Int? {
        let subscription = subscriptions[index]
        var number = start
        while let run = numbers.run(endingAfter: number) {
            number = max(number, run.lowerBound)
            guard let owed = subscription.owedEarlier.run(endingAfter: number)?.lowerBound ?? subscription.since else {
                break
            }
            if owed > number {
                number = owed
            } else if let delivered = subscription.delivered.run(endingAfter: number), delivered.contains(number) {
                number = delivered.upperBound
            } else if let others = channels[subscription.channel].addressedOnly.run(endingAfter: number),
                others.contains(number)
            {
                number = others.upperBound
            } else if channels[subscription.channel].publishes[number].hasFailed {
                number += 1
            } else {
                return number
            }
        }
        return nil
    }

    private func oldestAddressed(among numbers: Runs, to index: Int, from start: Int) -> Int? {
        var number = start
        while let run = addressed[index]?.run(endingAfter: number) {
            number = max(number, run.lowerBound)
            if numbers.contains(number), !subscriptions[index].delivered.contains(number) { return number }
            number += 1
        }
        return nil
    }

    // MARK: Accounts

    /// Goes through the publishes as they stand now, counting only `receivers` if that is given.
    func forEachAccount(of receivers: NodeSet?, _ body: (Account) -> Void) {
        for index in channels.indices {
            let channel = channels[index]
            var (bySubscription, byAddress) = (
                Sums(count: channel.publishes.count), Sums(count: channel.publishes.count)
            )
            for index in channel.subscriptions where receivers?.contains(subscriptions[index].app.node) ?? true {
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

    /// One receiver that lacks a message which it is owed, and when that was due.
    func miss(of receivers: NodeSet?, publishedIn window: Range<Instant>) -> (node: NodeID, due: Instant)? {
        for index in subscriptions.indices where receivers?.contains(subscriptions[index].app.node) ?? true {
            let channel = channels[subscriptions[index].channel]
            let owed = owed(toSubscription: index).subtracting(channel.addressedOnly).union(addressed[index] ?? Runs())
            let lacking = owed.subtracting(subscriptions[index].delivered).ranges.lazy.flatMap { channel.publishes[$0] }
            if let publish = lacking.first(where: { !$0.hasFailed && window.contains($0.due) }) {
                return (subscriptions[index].app.node, publish.due)
            }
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

    /// All that was published while it lasted, to whomever.
    private func owed(toSubscription index: Int) -> Runs {
        var owed = subscriptions[index].owedEarlier
        if let since = subscriptions[index].since {
            owed.insert(since..<channels[subscriptions[index].channel].publishes.count)
        }
        return owed
    }

    private mutating func channel(_ symbol: Symbol) -> Int {
        if let index = channelIndices[symbol] { return index }
        channelIndices[symbol] = channels.count
        channels.append(Channel())
        return channels.count - 1
    }

    @inline(__always) private mutating func subscription(of app: App, to symbol: Symbol) -> Int {
        let index = newest[app.node.index]
        let isIt = index >= 0 && subscriptions[index].symbol == symbol && subscriptions[index].app.seat == app.seat
        return isIt ? index : olderSubscription(of: app, to: symbol)
    }

    /// Adds it if there is none.
    @inline(never) private mutating func olderSubscription(of app: App, to symbol: Symbol) -> Int {
        if let index = subscriptionIndices[Pair(app, symbol)] { return index }

        let sibling = newest[app.node.index]
        let (index, channel) = (subscriptions.count, channel(symbol))
        subscriptions.append(Subscription(app: app, symbol: symbol, channel: channel, sibling: sibling))
        subscriptionIndices[Pair(app, symbol)] = index
        channels[channel].subscriptions.append(index)
        newest[app.node.index] = index
        return index
    }
}

/// For each of a channel's publishes in turn, how many were owed it and how many of those missed it.
private struct Sums {
    /// Each run adds one at its start and takes it away at its end.
    private var changes: [(owed: Int, missed: Int)]
    private var total: (owed: Int, missed: Int) = (0, 0)
    private var position: Int = 0

    init(count: Int) { changes = Array(repeating: (0, 0), count: count + 1) }

    mutating func add(owed: Runs, delivered: Runs) {
        for run in owed.ranges {
            changes[run.lowerBound].owed += 1
            changes[run.upperBound].owed -= 1
        }
        for run in owed.subtracting(delivered).ranges {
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
