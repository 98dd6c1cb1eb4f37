import SquallCore

/// A document's last change.
struct Change: Comparable {
    let sequence: Int
    /// Where the document is in its database.
    let position: Int

    static func < (a: Change, b: Change) -> Bool { a.sequence < b.sequence }
}

/// Some documents of a database, in the orders of `_changes` and of `_all_docs`.
struct Listing {
    /// One state of a document.
    struct Entry {
        let change: Change
        /// Nil if the document is deleted.
        let liveID: Bytes?
    }

    private(set) var changes: SortedList<Change> = SortedList()
    /// Most listings are never asked for them, so they are kept only from then on.
    private var liveIDs: SortedList<Bytes>?

    /// Its change must be the newest.
    mutating func append(_ entry: Entry) {
        changes.append(entry.change)
        if let id = entry.liveID { liveIDs?.add(id) }
    }

    mutating func remove(_ entry: Entry) {
        changes.remove(entry.change)
        if let id = entry.liveID { liveIDs?.remove(id) }
    }

    mutating func liveIDs(among documents: [Database.Document]) -> SortedList<Bytes> {
        let ids = liveIDs ?? SortedList(changes.compactMap { documents[$0.position].entry.liveID }.sorted())
        liveIDs = ids
        return ids
    }
}

extension RandomAccessCollection<Change> where Index == Int {
    /// Of changes in rising order, those that came after this one.
    func after(_ sequence: Int) -> SubSequence { self[partitionPoint { $0.sequence > sequence }...] }
}
