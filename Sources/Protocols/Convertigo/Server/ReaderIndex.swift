import SquallCore

/// A database's documents by who may read them, so that no request passes over those of other users.
struct ReaderIndex {
    struct Totals {
        var live: Int = 0
        var deleted: Int = 0
        /// Of the leaves' bodies and attachments.
        var bytes: Int = 0

        fileprivate mutating func add(_ other: Totals, times factor: Int = 1) {
            live += other.live * factor
            deleted += other.deleted * factor
            bytes += other.bytes * factor
        }
    }

    /// The public documents, or the others that one user may read.
    private struct Section {
        var totals: Totals = Totals()
        var listing: Listing = Listing()
    }

    /// How one document is counted and listed.
    private struct Record {
        let readers: Readers
        let totals: Totals
        let entry: Listing.Entry
    }

    /// With a defect, every document is listed for everyone.
    private let listsAll: Bool
    /// By the documents' positions.
    private var records: NumberMap<Record> = NumberMap()
    private var common: Section = Section()
    private var own: [Bytes: Section] = [:]

    init(listsAll: Bool) { self.listsAll = listsAll }

    func readers(of document: Database.Document) -> Readers { records[document.position]?.readers ?? .everyone }

    /// Those whose feeds list a document that has these readers.
    func audience(of readers: Readers) -> Readers { listsAll ? .everyone : readers }

    func shows(_ position: Int, to user: Bytes?) -> Bool {
        guard !listsAll, let record = records[position], case .only = record.readers else { return true }
        return user.flatMap { own[$0]?.listing.changes.contains(record.entry.change) } ?? false
    }

    func totals(for user: Bytes?) -> Totals {
        var totals = common.totals
        if let section = user.flatMap({ own[$0] }) { totals.add(section.totals) }
        return totals
    }

    func changes(for user: Bytes?) -> MergedList<Change> {
        MergedList(common.listing.changes, user.flatMap { own[$0]?.listing.changes } ?? SortedList())
    }

    mutating func liveIDs(for user: Bytes?, in database: Database) -> MergedList<Bytes> {
        let ofUser = user.flatMap { own[$0]?.listing.liveIDs(among: database.documents) }
        return MergedList(common.listing.liveIDs(among: database.documents), ofUser ?? SortedList())
    }

    /// Takes a document's new state.
    mutating func update(_ document: Database.Document, readers: Readers) {
        var totals = document.tree.isLive ? Totals(live: 1) : Totals(deleted: 1)
        for leaf in document.tree.leaves {
            totals.bytes += leaf.attachments.reduce(leaf.body.count) { $0 + $1.data.count }
        }
        if let old = records[document.position] {
            changeSections(of: old.readers) { $0.totals.add(old.totals, times: -1) }
            changeSections(of: audience(of: old.readers)) { $0.listing.remove(old.entry) }
        }
        let new = Record(readers: readers, totals: totals, entry: document.entry)
        changeSections(of: readers) { $0.totals.add(totals) }
        changeSections(of: audience(of: readers)) { $0.listing.append(new.entry) }
        records.set(new, for: document.position)
    }

    private mutating func changeSections(of readers: Readers, _ change: (inout Section) -> Void) {
        guard case .only(let users) = readers else { return change(&common) }
        for user in users { change(&own[user, default: Section()]) }
    }
}
