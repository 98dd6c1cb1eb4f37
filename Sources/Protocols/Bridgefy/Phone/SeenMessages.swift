import SquallCore

/// The ids of all messages that a phone has had, which outlive their places in its store.
struct SeenMessages {
    struct Memory {
        let arrival: Instant
        /// The end of its time to live: by its sender's clock, and at the latest whatever the clocks say.
        fileprivate let expiry: Int
        fileprivate let horizon: Instant
        /// Nil if it was never stored.
        var serial: Int?
    }

    /// By the keys of their ids.
    private var memories: NumberMap<Memory> = NumberMap()
    private var countAtSweep: Int = 0

    subscript(id: Identifier) -> Memory? { memories[id.key] }

    /// `clock` is in milliseconds since 1970. An id is forgotten only once no copy can be taken any more.
    mutating func add(_ envelope: Envelope, at now: Instant, clock: Int) {
        if memories.count >= 2 * countAtSweep + 64 {
            for key in memories.keys where memories[key].map({ $0.horizon <= now && $0.expiry <= clock }) == true {
                memories.remove(key)
            }
            countAtSweep = memories.count
        }
        let horizon = now + Interval(seconds: Double(envelope.lifetime) / 1000)
        memories.set(Memory(arrival: now, expiry: envelope.expiry, horizon: horizon), for: envelope.id.key)
    }

    /// Returns when the message first came.
    mutating func noteStored(_ id: Identifier, as serial: Int) -> Instant? {
        memories.update(id.key) { memory in
            memory.serial = serial
            return memory.arrival
        }
    }

    mutating func forget(allBut count: Int) {
        for (key, _) in memories.entries.sorted(by: { $0.value.arrival > $1.value.arrival }).dropFirst(count) {
            memories.remove(key)
        }
    }
}
