import SquallCore

protocol ChannelEntry {
    var name: Bytes { get }
}

extension Bytes: ChannelEntry {
    var name: Bytes { self }
}

/// What is kept for each channel of one socket, in the order of adding. Most have one channel, which lies in place,
/// and some have thousands, which are indexed.
///
/// Functions that only read are mutating so that they read the entries where they lie.
struct ChannelList<Entry: ChannelEntry> {
    private static var longestSearch: Int { 8 }

    /// While there is an index, those that it lacks have been removed.
    private var entries: ShortList<Entry> = ShortList()
    private var index: Boxed<HashIndex> = Boxed()

    var count: Int { index.value?.count ?? entries.count }

    /// In order. A place is good until any entry is removed.
    var places: [Int] {
        guard let index = index.value else { return Array(entries.indices) }
        return entries.indices.filter { place in index.place(hash: entries[place].name.quickHash) { $0 == place } != nil
        }
    }

    var all: [Entry] { places.map { entries[$0] } }

    subscript(place: Int) -> Entry {
        get { entries[place] }
        _modify { yield &entries[place] }
    }

    subscript(named name: Bytes) -> Entry? {
        var list = self
        return list.place(of: name).map { entries[$0] }
    }

    mutating func peek<Part>(at place: Int, _ read: (inout Entry) -> Part) -> Part { entries.peek(at: place, read) }

    mutating func place(of name: Span<UInt8>) -> Int? {
        index.isEmpty ? entries.find { $0.name.span.equals(name) } : lookUp(name)
    }

    mutating func place(of name: Bytes) -> Int? { place(of: name.span) }

    /// Returns its place.
    @discardableResult mutating func append(_ entry: Entry) -> Int {
        let place = entries.count
        entries.append(entry)
        if index.update({ $0.insert(place, hash: entry.name.quickHash) }) == nil, place == Self.longestSearch {
            var all = HashIndex()
            for place in entries.indices { all.insert(place, hash: entries[place].name.quickHash) }
            index.value = all
        }
        return place
    }

    @discardableResult mutating func remove(at place: Int) -> Entry {
        guard !index.isEmpty else { return entries.remove(at: place) }
        let entry = entries[place]
        index.update { $0.remove(place, hash: entry.name.quickHash) }
        if 2 * count < entries.count { self = all.reduce(into: ChannelList()) { $0.append($1) } }
        return entry
    }

    @inline(never) private func lookUp(_ name: Span<UInt8>) -> Int? {
        index.value?.place(hash: Fingerprint(name).key) { place in
            let other = entries[place].name
            return other.span.equals(name)
        }
    }
}
