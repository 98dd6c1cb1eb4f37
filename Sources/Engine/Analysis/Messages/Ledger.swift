import SquallCore

/// An application: a node's own, or one of the real ones that share a node.
struct App: Hashable {
    let node: NodeID
    var seat: Int32 = 0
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
        /// When its sender heard that the server had taken it.
        var acknowledged: Instant = .never
        /// The sender's next publish in the channel.
        var next: Int = .max
    }

    struct Channel {
        let symbol: Symbol
        var publishes: [Publish] = []
        var numbersByContent: [Fingerprint: IntegerRanges] = [:]
        /// Those that are owed only to whom they were addressed.
        var addressedOnly: IntegerRanges = IntegerRanges()
        var latestBySender: [App: Int] = [:]
        var subscriptions: [Int] = []
        /// The latest publish, if no other has its content. Most deliveries are of that one.
        var latest: (content: UInt64, number: Int, due: Instant)?
    }

    struct Subscription {
        let app: App
        let symbol: Symbol
        let channel: Int
        var delivered: IntegerRanges = IntegerRanges()
        /// The first number owed, while subscribed.
        var since: Int?
        var owedEarlier: IntegerRanges = IntegerRanges()
        /// The node's next subscription, or -1.
        let sibling: Int
    }

    struct Pair<First: Hashable, Second: Hashable>: Hashable {
        let first: First
        let second: Second

        init(_ first: First, _ second: Second) {
            self.first = first
            self.second = second
        }
    }

    private(set) var channels: Table<Channel> = Table()
    private var channelIndices: [Symbol: Int] = [:]
    private(set) var subscriptions: Table<Subscription> = Table()
    private var subscriptionIndices: HashIndex = HashIndex()
    /// For each node, its newest subscription or -1. Most nodes have one, which saves a search.
    private(set) var newest: Table<Int>
    private var unsettled: [Pair<App, Ticket>: (channel: Int, number: Int)] = [:]
    /// For a subscription and a content that repeats: the number below which nothing is owed any more.
    private var cursors: [Pair<Int, Fingerprint>: Int] = [:]
    /// Those of them whose last delivery could as well have been a later publish.
    /// Each has the publish that it was not taken for.
    private var guesses: [Pair<Int, Fingerprint>: Int] = [:]
    /// The subscriptions for which such a publish never came, so that the guess can never be checked.
    private var doubted: Set<Int> = []
    /// When each application last got a new connection, where that is needed to tell equal messages apart.
    private var greetings: [App: Instant] = [:]
    /// For a subscription and a sender that others overtook: how far the sender's publishes have been looked through,
    /// and the highest of them that was delivered.
    private var searches: [Pair<Int, App>: (reached: Int, highest: Int)] = [:]

    /// For a subscription: the numbers that are owed to it by address.
    private(set) var addressed: [Int: IntegerRanges] = [:]
    /// The channel of the latest publish.
    private var latest: Symbol = .none

    init(nodeCount: Int) { newest = Table(repeating: -1, count: nodeCount) }

    var hasPublishes: Bool { channels.indices.contains { !channels[$0].publishes.isEmpty } }

    // MARK: Subscribers

    mutating func subscribe(_ app: App, to symbol: Symbol) {
        let index = subscription(of: app, to: symbol)
        if subscriptions[index].since == nil {
            subscriptions[index].since = channels[subscriptions[index].channel].publishes.count
        }
    }

    mutating func unsubscribe(_ app: App, from symbol: Symbol) { end(subscription(of: app, to: symbol)) }

    /// What the server has acknowledged by now will not come on the application's new connection.
    mutating func greet(_ app: App, at time: Instant) { greetings[app] = time }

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
        channels[channel].numbersByContent[content, default: IntegerRanges()].insert(number)
        let isUnique = channels[channel].numbersByContent[content]?.isSingle == true
        channels[channel].latest = isUnique ? (content.value, number, due) : nil
        if let previous = channels[channel].latestBySender.updateValue(number, forKey: sender) {
            channels[channel].publishes[previous].next = number
        }
        if let ticket { unsettled[Pair(sender, ticket)] = (channel, number) }
        latest = symbol
        if audience == .others { withholdLatest(from: sender) }
    }

    /// The latest publish may also be delivered as this.
    mutating func knowLatest(as content: Fingerprint) {
        guard let index = channelIndices[latest] else { return }
        channels[index].numbersByContent[content, default: IntegerRanges()].insert(channels[index].publishes.count - 1)
    }

    /// The sender's publish with this ticket, or else the latest of all.
    func publish(with ticket: Ticket?, of sender: App) -> (channel: Symbol, number: Int)? {
        guard let ticket else { return channelIndices[latest].map { (latest, channels[$0].publishes.count - 1) } }
        return unsettled[Pair(sender, ticket)].map { (channels[$0.channel].symbol, $0.number) }
    }

    func wasPublished(_ content: Fingerprint, in symbol: Symbol) -> Bool {
        channelIndices[symbol].flatMap { channels[$0].numbersByContent[content] } != nil
    }

    mutating func addressLatest(toSubscribersOf name: Symbol) {
        for index in channelIndices[name].map({ channels[$0].subscriptions }) ?? []
        where subscriptions[index].since != nil {
            addressLatest(to: subscriptions[index].app)
        }
    }

    mutating func addressLatest(to app: App) {
        let index = subscription(of: app, to: latest)
        addressed[index, default: IntegerRanges()].insert(channels[subscriptions[index].channel].publishes.count - 1)
    }

    mutating func withholdLatest(from app: App) {
        guard let index = knownSubscription(of: app, to: latest) else { return }
        let number = channels[subscriptions[index].channel].publishes.count - 1
        if let runs = addressed[index] { addressed[index] = runs.subtracting(IntegerRanges(number..<number + 1)) }
        guard let since = subscriptions[index].since, since <= number else { return }
        subscriptions[index].owedEarlier.insert(since..<number)
        subscriptions[index].since = number + 1
    }

    /// Returns when the publish was due.
    mutating func settle(_ ticket: Ticket, of sender: App, accepted: Bool, at time: Instant) -> Instant? {
        guard let (channel, number) = unsettled.removeValue(forKey: Pair(sender, ticket)) else {
            return nil
        }
        channels[channel].publishes[number].hasFailed = !accepted
        if accepted { channels[channel].publishes[number].acknowledged = time }
        return channels[channel].publishes[number].due
    }

    // MARK: Deliveries

    @inline(__always) func prefetch(_ node: NodeID) {
        if newest[node.index] >= 0 { subscriptions.prefetch(newest[node.index]) }
    }

    /// `number` is that of the publish, where the message was followed on its way.
    @inline(__always) mutating func deliver(_ content: Fingerprint, number: Int? = nil, in symbol: Symbol, to app: App)
        -> Delivery
    {
        let index = subscription(of: app, to: symbol)
        // Most deliveries are of the latest publish, to someone who has had the one before.
        if let latest = channels[subscriptions[index].channel].latest, latest.content == content.value,
            subscriptions[index].delivered.extend(by: latest.number)
        {
            return .first(due: latest.due, isReordered: false)
        }
        return deliver(content, number: number, to: index)
    }

    @inline(never) private mutating func deliver(_ content: Fingerprint, number: Int?, to index: Int) -> Delivery {
        guard let number = match(content, number: number, for: index) else { return .duplicate(due: nil) }
        let due = channels[subscriptions[index].channel].publishes[number].due
        let isBehind = number < subscriptions[index].delivered.upperBound
        if isBehind, subscriptions[index].delivered.contains(number) { return .duplicate(due: due) }
        let isReordered = isBehind && isOvertaken(number, in: index)
        subscriptions[index].delivered.insert(number)
        return .first(due: due, isReordered: isReordered)
    }

    /// The publish that was followed here; or else the oldest equal one still owed; or else the latest equal one.
    private mutating func match(_ content: Fingerprint, number: Int?, for index: Int) -> Int? {
        let channel = subscriptions[index].channel
        if let latest = channels[channel].latest, latest.content == content.value { return latest.number }
        guard let numbers = channels[channel].numbersByContent[content] else { return nil }
        if let number, numbers.contains(number) { return number }
        guard !numbers.isSingle else { return numbers.upperBound - 1 }

        let key = Pair(index, content)
        let oldest = oldestOpen(among: numbers, to: index, from: cursors[key] ?? 0) ?? numbers.upperBound - 1
        cursors[key] = oldest + 1
        if let expected = guesses[key], expected < oldest, !channels[channel].publishes[expected].hasFailed {
            doubted.insert(index)
        }
        guesses[key] = oldestOpen(among: numbers, to: index, from: oldest + 1)
        return oldest
    }

    /// A receiver that may have lost one of several equal messages, so that nobody can tell which it got.
    func receiverOfGuesses(among receivers: NodeSet?) -> NodeID? {
        doubted.union(guesses.keys.map(\.first)).map { subscriptions[$0].app.node }.filter {
            receivers?.contains($0) ?? true
        }.min {
            $0.index < $1.index
        }
    }

    private func oldestOpen(among numbers: IntegerRanges, to index: Int, from start: Int) -> Int? {
        [oldestOwed(among: numbers, to: index, from: start), oldestAddressed(among: numbers, to: index, from: start)]
            .compactMap { $0 }.min()
    }

    /// Whether a later publish of the same sender has been delivered.
    private mutating func isOvertaken(_ number: Int, in index: Int) -> Bool {
        let (delivered, publishes) = (subscriptions[index].delivered, channels[subscriptions[index].channel].publishes)
        let key = Pair(index, publishes[number].sender)
        var (reached, highest) = searches[key] ?? (number, number)
        (reached, highest) = (max(reached, number), max(highest, number))
        while publishes[reached].next < delivered.upperBound {
            reached = publishes[reached].next
            if delivered.contains(reached) { highest = reached }
        }
        searches[key] = (reached, highest)
        return number < highest
    }

    private func oldestOwed(among numbers: IntegerRanges, to index: Int, from start: Int) -> Int? {
        let subscription = subscriptions[index]
        let greeting = greetings[subscription.app] ?? .start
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
            } else if case let publish = channels[subscription.channel].publishes[number],
                publish.hasFailed || publish.acknowledged < greeting
            {
                number += 1
            } else {
                return number
            }
        }
        return nil
    }

    private func oldestAddressed(among numbers: IntegerRanges, to index: Int, from start: Int) -> Int? {
        var number = start
        while let run = addressed[index]?.run(endingAfter: number) {
            number = max(number, run.lowerBound)
            if numbers.contains(number), !subscriptions[index].delivered.contains(number) { return number }
            number += 1
        }
        return nil
    }

    // MARK: Finding entries

    private mutating func channel(_ symbol: Symbol) -> Int {
        if let index = channelIndices[symbol] { return index }
        channelIndices[symbol] = channels.count
        channels.append(Channel(symbol: symbol))
        return channels.count - 1
    }

    @inline(__always) private mutating func subscription(of app: App, to symbol: Symbol) -> Int {
        let index = newest[app.node.index]
        let isIt = index >= 0 && subscriptions[index].symbol == symbol && subscriptions[index].app.seat == app.seat
        return isIt ? index : olderSubscription(of: app, to: symbol)
    }

    private func knownSubscription(of app: App, to symbol: Symbol) -> Int? {
        subscriptionIndices.place(hash: Self.hash(app, symbol)) {
            subscriptions[$0].app == app && subscriptions[$0].symbol == symbol
        }
    }

    private static func hash(_ app: App, _ symbol: Symbol) -> Int {
        var fingerprint = Fingerprint()
        fingerprint.add(UInt64(app.node.index) << 32 | UInt64(app.seat), UInt64(symbol.key))
        return fingerprint.key
    }

    /// Adds it if there is none.
    @inline(never) private mutating func olderSubscription(of app: App, to symbol: Symbol) -> Int {
        if let index = knownSubscription(of: app, to: symbol) { return index }

        let sibling = newest[app.node.index]
        let (index, channel) = (subscriptions.count, channel(symbol))
        subscriptions.append(Subscription(app: app, symbol: symbol, channel: channel, sibling: sibling))
        subscriptionIndices.insert(index, hash: Self.hash(app, symbol))
        channels[channel].subscriptions.append(index)
        newest[app.node.index] = index
        return index
    }
}
