import SquallCore

/// Values by name, in the order in which the names were added. Finding, adding or removing one takes constant time.
struct NameMap<Value> {
    /// A class, so that a search copies nothing.
    private final class Entry {
        let name: Bytes
        let rank: Int
        let value: Value

        init(name: Bytes, rank: Int, value: Value) { (self.name, self.rank, self.value) = (name, rank, value) }
    }

    private var entries: NumberMap<Entry> = NumberMap()
    private var added: Int = 0

    var count: Int { entries.count }
    var names: [Bytes] { entries.isEmpty ? [] : entries.entries.map(\.value).sorted { $0.rank < $1.rank }.map(\.name) }

    subscript(name: Bytes) -> Value? {
        get {
            guard let entry = entries[name.key], entry.name == name else { return nil }
            return entry.value
        }
        set {
            let key = name.key
            guard let newValue else {
                _ = entries.remove(key)
                return
            }
            added += 1
            entries.set(Entry(name: name, rank: entries[key]?.rank ?? added, value: newValue), for: key)
        }
    }
}
