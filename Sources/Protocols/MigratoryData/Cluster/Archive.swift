import SquallCore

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

    /// A class, so that the lists that it is in share it.
    final class Item {
        let message: Message
        let born: Instant

        init(_ message: Message, born: Instant) { (self.message, self.born) = (message, born) }
    }

    /// What is kept of a message once its content is gone.
    private struct Receipt {
        let stamp: Stamp
        let previous: Position
        let position: Position
        let id: Publication.ID
        /// That of its subject.
        let shelf: Int
        let qos: QoS
        let born: Instant
    }

    /// One subject. A class, so that a cache is never copied.
    private final class SubjectCache {
        let subject: Bytes
        /// Its newest guaranteed message.
        var newest: Receipt?
        var snapshot: Item?
        /// An unbroken run that ends with the newest.
        var cache: Window<Item> = Window()
        /// When it is next looked at for messages that are too old.
        var nextSweep: Instant = .never

        init(_ subject: Bytes) { self.subject = subject }
    }

    private(set) var committed: Stamp = .start
    /// The latest rupture's epoch. Nobody can say what came just before it.
    private var origin: Int = 0
    private let limits: Limits
    private var shelves: [SubjectCache] = []
    /// By the keys of their subjects.
    private var shelfNumbers: NumberMap<Int> = NumberMap()
    private var sweeps: TimerHeap<SubjectCache> = TimerHeap()
    private var recent: Window<Item> = Window()
    private var receipts: Window<Receipt> = Window()
    /// By the keys of their ids.
    private var places: NumberMap<(stamp: Stamp, position: Position)> = NumberMap()
    /// By publisher: the highest number among the receipts.
    private(set) var numbers: NumberMap<Int> = NumberMap()

    init(_ limits: Limits) { self.limits = limits }

    // MARK: Reading

    func head(of subject: Bytes) -> Position {
        max(shelf(of: subject)?.newest?.position ?? .start, .origin(of: origin))
    }

    func snapshot(of subject: Bytes) -> Message? { shelf(of: subject)?.snapshot?.message }

    func place(of id: Publication.ID) -> (stamp: Stamp, position: Position)? { places[id.key] }

    /// The newest so many messages that are cached, oldest first.
    func history(of subject: Bytes, count: Int, at now: Instant) -> ArraySlice<Item> {
        guard let cached = shelf(of: subject)?.cache.elements, cached.last?.message.position == head(of: subject) else {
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

    /// The last moment at which the cache shows it.
    func expiry(of item: Item) -> Instant { item.born + limits.time }

    var snapshots: [Message] { shelves.compactMap { $0.snapshot?.message } }

    /// All that is still known of what was committed after the stamp, in order.
    func entries(after stamp: Stamp, at now: Instant) -> [Entry] {
        var found: [Stamp: Entry] = [:]
        func add(_ message: Message, born: Instant, as kind: Entry.Kind) {
            guard message.stamp > stamp else { return }
            found[message.stamp] = Entry(kind: kind, ageMilliseconds: (now - born).wholeMilliseconds, message: message)
        }
        func add(_ receipt: Receipt) {
            guard receipt.stamp > stamp else { return }
            let publication = Publication(id: receipt.id, subject: shelves[receipt.shelf].subject, qos: receipt.qos)
            let message = Message(
                stamp: receipt.stamp, previous: receipt.previous, position: receipt.position, publication: publication)
            add(message, born: receipt.born, as: .receipt)
        }
        func add(_ items: ArraySlice<Item>) {
            for item in items.reversed().prefix(while: { $0.message.stamp > stamp }) {
                add(item.message, born: item.born, as: .message)
            }
        }
        // Those with their content take the place of those without.
        for receipt in receipts.elements.reversed().prefix(while: { $0.stamp > stamp }) { add(receipt) }
        for shelf in shelves { shelf.newest.map(add) }
        add(recent.elements)
        for shelf in shelves {
            add(shelf.cache.elements)
            if let snapshot = shelf.snapshot { add(snapshot.message, born: snapshot.born, as: .message) }
        }
        let rupture = Entry(kind: .rupture, message: Message(stamp: Stamp(epoch: origin, number: 0)))
        if origin > 0, rupture.stamp > stamp { found[rupture.stamp] = rupture }
        return found.keys.sorted().compactMap { found[$0] }
    }

    // MARK: Writing

    /// Returns true if that cost a cache any of the messages that it showed.
    mutating func add(_ entry: Entry, at now: Instant) -> Bool {
        committed = entry.stamp
        if entry.kind == .rupture { origin = entry.stamp.epoch }
        guard entry.kind == .message || entry.kind == .receipt else { return entry.kind == .rupture }

        let number = shelfNumber(of: entry.message.publication.subject)
        let (shelf, id) = (shelves[number], entry.message.publication.id)
        let receipt = Receipt(
            stamp: entry.stamp, previous: entry.message.previous, position: entry.message.position, id: id,
            shelf: number, qos: entry.message.publication.qos,
            born: now + (.zero - .milliseconds(min(entry.ageMilliseconds, Interval.longest.wholeMilliseconds))))
        receipts.append(receipt)
        places.set((receipt.stamp, receipt.position), for: id.key)
        numbers.update(id.publisher, default: 0) { $0 = max($0, id.number) }
        let item = entry.kind == .message ? Item(entry.message, born: receipt.born) : nil
        if let item {
            recent.append(item)
            if entry.message.publication.isRetained { adopt(item, on: shelf) }
        }
        guard entry.message.isGuaranteed else { return false }

        let earlierCount = shelf.cache.elements.count
        if item == nil || receipt.previous != shelf.newest?.position { shelf.cache = Window() }
        shelf.newest = receipt
        guard let item else { return earlierCount > 0 }
        shelf.cache.append(item)
        if shelf.cache.elements.count > limits.count { shelf.cache.removeFirst() }
        planSweep(of: shelf)
        return shelf.cache.elements.count <= earlierCount
    }

    /// Entries that leave no trace, as openings do, may have been committed too.
    mutating func advance(to stamp: Stamp) { committed = max(committed, stamp) }

    /// Takes a snapshot that was committed elsewhere, if it is later than its own.
    mutating func adopt(snapshot: Message, at now: Instant) {
        let number = shelfNumber(of: snapshot.publication.subject)
        adopt(Item(snapshot, born: now), on: shelves[number])
    }

    mutating func expire(at now: Instant) {
        while let item = recent.elements.first, now - item.born > limits.catchUp { recent.removeFirst() }
        while let receipt = receipts.elements.first, now - receipt.born > Limits.receipts {
            places.remove(receipt.id.key)
            if numbers[receipt.id.publisher] == receipt.id.number { numbers.remove(receipt.id.publisher) }
            receipts.removeFirst()
        }
        while sweeps.nextDue < now {
            let (place, shelf) = sweeps.removeFirst()
            guard place.time == shelf.nextSweep else { continue }
            while let item = shelf.cache.elements.first, expiry(of: item) < now { shelf.cache.removeFirst() }
            shelf.nextSweep = .never
            planSweep(of: shelf)
        }
    }

    private mutating func planSweep(of shelf: SubjectCache) {
        guard let first = shelf.cache.elements.first, expiry(of: first) < shelf.nextSweep else { return }
        shelf.nextSweep = expiry(of: first)
        sweeps.add(shelf, at: shelf.nextSweep)
    }

    private func adopt(_ item: Item, on shelf: SubjectCache) {
        if item.message.stamp > shelf.snapshot?.message.stamp ?? .start { shelf.snapshot = item }
    }

    private func shelf(of subject: Bytes) -> SubjectCache? { shelfNumbers[subject.key].map { shelves[$0] } }

    private mutating func shelfNumber(of subject: Bytes) -> Int {
        if let number = shelfNumbers[subject.key] { return number }
        shelfNumbers.set(shelves.count, for: subject.key)
        shelves.append(SubjectCache(Bytes(copying: subject.span)))
        return shelves.count - 1
    }
}
