import SquallCore

/// Subscribes from a position that a member has yet to reach. They wait in heartbeats, which a freeze stops.
struct ParkedSubscribes {
    struct Item {
        let session: Session
        let request: Subscribe
        /// That of its subscription, which it is void without.
        let serial: Int
        /// The heartbeat at which it waits no longer.
        fileprivate let lastBeat: Int

        var isWanted: Bool { session.wants(request.subject, serial: serial) }
    }

    /// By the keys of their subjects, and then from the furthest position to the nearest.
    private var items: NumberMap<[Item]> = NumberMap()
    private var beats: Int = 0
    /// How many more may come before the void ones are thrown out, so that a client that repeats itself fills no memory.
    private var room: Int = 0

    var isEmpty: Bool { items.isEmpty }
    var subjects: [Bytes] { items.entries.map(\.value[0].request.subject) }

    mutating func add(_ request: Subscribe, of session: Session, serial: Int) {
        if room == 0 { removeVoid() }
        room -= 1
        let item = Item(
            session: session, request: request, serial: serial, lastBeat: beats + ClusterConfiguration.lagLimit)
        items.update(request.subject.key, default: []) { items in
            items.insert(item, at: items.partitionPoint { $0.request.position < request.position })
        }
    }

    /// Removes those that the subject's head has reached.
    mutating func remove(of subject: Bytes, upTo head: Position) -> [Item] {
        remove(for: subject.key) { items in items.partitionPoint { $0.request.position <= head } }
    }

    /// Counts a heartbeat, and removes those that have waited their last.
    mutating func beat() -> [Item] {
        beats += 1
        guard !isEmpty else { return [] }
        return items.keys.flatMap { key in
            remove(for: key) { [beats] items in
                let (waiting, done) = (items.filter { $0.lastBeat > beats }, items.filter { $0.lastBeat <= beats })
                items = waiting + done
                return waiting.count
            }
        }
    }

    private mutating func removeVoid() {
        room = 64
        for (key, waiting) in items.entries {
            let wanted = waiting.filter(\.isWanted)
            if wanted.isEmpty { items.remove(key) } else { items.set(wanted, for: key) }
            room += wanted.count
        }
    }

    /// `kept` says how many of a subject's first items stay.
    private mutating func remove(for key: Int, keeping kept: (inout [Item]) -> Int) -> [Item] {
        let result = items.update(key) { items in
            let count = kept(&items)
            defer { items.removeLast(items.count - count) }
            return (removed: items[count...].map { $0 }, wasAll: count == 0)
        }
        if result?.wasAll == true { items.remove(key) }
        return result?.removed ?? []
    }
}
