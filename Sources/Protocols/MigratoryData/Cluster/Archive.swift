import SquallCore
import SquallWeb

/// What one member keeps of a group's committed messages: each subject's cache and snapshot, and who published what.
struct Archive {
    struct Limits {
        let count: Int
        let time: Interval
        /// How long every message is kept whatever the cache's limits, for a member that is just behind.
        let catchUp: Interval

        /// How long a publication that is sent again is known for the same one.
        static var receipts: Interval { .seconds(120) }
    }

    struct Item {
        var message: Message
        let born: Instant

        /// The same, with nothing that takes room.
        var receipt: Item {
            var receipt = self
            receipt.message.publication = Publication(
                id: message.publication.id, subject: message.publication.subject, qos: message.publication.qos)
            return receipt
        }
    }

    /// One subject. A class, so that a cache is never copied.
    private final class SubjectCache {
        let subject: Bytes
        /// The receipt of its newest guaranteed message.
        var newest: Item?
        var snapshot: Item?
        /// An unbroken run that ends with the newest.
        var cache: Window<Item> = Window()

        init(_ subject: Bytes) { self.subject = subject }
    }

    private(set) var committed: Stamp = .start
    /// The latest rupture's epoch. Nobody can say what came just before it.
    private var origin: Int = 0
    private let limits: Limits
    private var shelves: OrderedTable<Bytes, SubjectCache> = OrderedTable()
    private var recent: Window<Item> = Window()
    private var receipts: Window<Item> = Window()
    private var places: [Publication.ID: (stamp: Stamp, position: Position)] = [:]
    /// By publisher: the highest number among the receipts.
    private(set) var numbers: NumberMap<Int> = NumberMap()

    init(_ limits: Limits) { self.limits = limits }

    // MARK: Reading

    func head(of subject: Bytes) -> Position {
        max(shelves[subject]?.newest?.message.position ?? .start, .origin(of: origin))
    }

    func snapshot(of subject: Bytes) -> Message? { shelves[subject]?.snapshot?.message }

    func place(of id: Publication.ID) -> (stamp: Stamp, position: Position)? { places[id] }

    /// The newest so many messages that are cached, oldest first.
    func history(of subject: Bytes, count: Int, at now: Instant) -> ArraySlice<Item> {
        guard let cached = shelves[subject]?.cache.elements, cached.last?.message.position == head(of: subject) else {
            return []
        }
        return cached[cached.partitionPoint { now - $0.born <= limits.time }...].suffix(count)
    }

    /// All that came after the position, or nil if the cache cannot show that.
    func run(of subject: Bytes, after position: Position, at now: Instant) -> ArraySlice<Item>? {
        guard position != head(of: subject) else { return [] }
        let cached = history(of: subject, count: .max, at: now)
        let run = cached[cached.partitionPoint { $0.message.previous >= position }...]
        return run.first?.message.previous == position ? run : nil
    }

    var snapshots: [Message] { shelves.values.compactMap { $0.snapshot?.message } }

    /// All that is still known of what was committed after the stamp, in order.
    func entries(after stamp: Stamp, at now: Instant) -> [Entry] {
        var found: [Stamp: Entry] = [:]
        func add(_ items: some BidirectionalCollection<Item>, as kind: Entry.Kind) {
            for item in items.reversed().prefix(while: { $0.message.stamp > stamp }) {
                found[item.message.stamp] = Entry(
                    kind: kind, ageMilliseconds: (now - item.born).wholeMilliseconds, message: item.message)
            }
        }
        // Those with their content take the place of those without.
        add(receipts.elements, as: .receipt)
        for shelf in shelves.values { add([shelf.newest].compactMap { $0 }, as: .receipt) }
        add(recent.elements, as: .message)
        for shelf in shelves.values {
            add(shelf.cache.elements, as: .message)
            add([shelf.snapshot].compactMap { $0 }, as: .message)
        }
        let rupture = Entry(kind: .rupture, message: Message(stamp: Stamp(epoch: origin, number: 0)))
        if origin > 0, rupture.stamp > stamp { found[rupture.stamp] = rupture }
        return found.values.sorted { $0.stamp < $1.stamp }
    }

    // MARK: Writing

    mutating func add(_ entry: Entry, at now: Instant) {
        committed = entry.stamp
        if entry.kind == .rupture { origin = entry.stamp.epoch }
        guard entry.kind == .message || entry.kind == .receipt else { return }

        let shelf = shelf(entry.message.publication.subject)
        var item = Item(
            message: entry.message,
            born: now + (.zero - .milliseconds(min(entry.ageMilliseconds, Interval.longest.wholeMilliseconds))))
        item.message.publication.subject = shelf.subject
        receipts.append(item.receipt)
        let id = item.message.publication.id
        places[id] = (entry.stamp, item.message.position)
        numbers.set(max(id.number, numbers[id.publisher] ?? 0), for: id.publisher)
        if entry.kind == .message {
            recent.append(item)
            if item.message.publication.isRetained { adopt(item, on: shelf) }
        }
        guard item.message.isGuaranteed else { return }
        if entry.kind == .receipt || item.message.previous != shelf.newest?.message.position { shelf.cache = Window() }
        shelf.newest = item.receipt
        if entry.kind == .message { shelf.cache.append(item) }
        if shelf.cache.elements.count > limits.count { shelf.cache.removeFirst() }
    }

    /// Entries that leave no trace, as openings do, may have been committed too.
    mutating func advance(to stamp: Stamp) { committed = max(committed, stamp) }

    /// Takes a snapshot that was committed elsewhere, if it is later than its own.
    mutating func adopt(snapshot: Message, at now: Instant) {
        adopt(Item(message: snapshot, born: now), on: shelf(snapshot.publication.subject))
    }

    mutating func expire(at now: Instant) {
        while let item = recent.elements.first, now - item.born > limits.catchUp { recent.removeFirst() }
        while let item = receipts.elements.first, now - item.born > Limits.receipts {
            let id = item.message.publication.id
            places[id] = nil
            if numbers[id.publisher] == id.number { numbers.remove(id.publisher) }
            receipts.removeFirst()
        }
        for shelf in shelves.values {
            while let item = shelf.cache.elements.first, now - item.born > limits.time { shelf.cache.removeFirst() }
        }
    }

    private func adopt(_ item: Item, on shelf: SubjectCache) {
        if item.message.stamp > shelf.snapshot?.message.stamp ?? .start { shelf.snapshot = item }
    }

    private mutating func shelf(_ subject: Bytes) -> SubjectCache {
        if let shelf = shelves[subject] { return shelf }
        let shelf = SubjectCache(Bytes(Array(subject)))
        shelves.set(shelf, for: shelf.subject)
        return shelf
    }
}
