import SquallCodecs
import SquallCore

/// One replica: its documents, the order in which they last changed, and its checkpoints.
struct Database: OptionGroup {
    struct Document {
        let id: Bytes
        let position: Int
        var tree: RevisionTree = RevisionTree()
        var sequence: Int = 0

        var entry: Listing.Entry {
            Listing.Entry(change: Change(sequence: sequence, position: position), liveID: tree.isLive ? id : nil)
        }
    }

    /// A write that changed a document's leaves.
    struct Write {
        /// As the write left it.
        let document: Document
        let revision: Revision
        /// Only an edit has one.
        let parent: Revision?
        let origin: Origin
    }

    private let limit: Int
    private let defects: [ReplicaDefect]
    /// In the order of their making.
    private(set) var documents: [Document] = []
    private var positions: Numbering = Numbering()
    private var listing: Listing = Listing()
    private(set) var sequence: Int = 0
    /// The documents under `_local/`, which have no history and are not replicated.
    var locals: [Bytes: JSON] = [:]
    private var journal: [Write] = []
    /// What a defect goes back to in a crash.
    private var unflushed: (position: Int, tree: RevisionTree)?

    init(_ read: inout OptionReader) {
        limit = read(
            "revs_limit", .count(atLeast: 1), default: 1000,
            "How many revision ids of its history each leaf keeps. That many edits between two "
                + "replications make a false conflict, on which replicas with different limits may never agree")
        defects = ReplicaDefect.chosen(in: read.settings)
    }

    /// Oldest first.
    var changes: SortedList<Change> { listing.changes }

    subscript(id: Bytes) -> RevisionTree { positions[id].map { documents[$0].tree } ?? RevisionTree() }

    func position(of id: Bytes) -> Int? { positions[id] }

    func document(_ id: Bytes) -> Document? { positions[id].map { documents[$0] } }

    /// The documents whose last change came after that one, oldest first.
    func documents(changedAfter sequence: Int) -> some RandomAccessCollection<Document> {
        changes.after(sequence).lazy.map { [documents] in documents[$0.position] }
    }

    mutating func liveIDs() -> SortedList<Bytes> { listing.liveIDs(among: documents) }

    /// The leaves that a replication carries.
    func offered(of tree: RevisionTree) -> [Leaf] {
        guard defects.contains(.skipDeletedLeaves) else { return tree.leaves }
        return tree.leaves.prefix(1) + tree.leaves.dropFirst().filter { !$0.isDeleted }
    }

    /// Takes a revision as it is. One that it has already changes nothing.
    mutating func add(_ leaf: Leaf, to id: Bytes, from origin: Origin, keepsParent: Bool = false) {
        let position = positions[id] ?? positions.number(id.compacted)
        let isNew = position == documents.count
        if isNew { documents.append(Document(id: positions.names[position], position: position)) }
        let before = documents[position].entry
        let saved = defects.contains(.loseLastWrite) ? documents[position].tree : nil
        if keepsParent, let parent = leaf.lineage.parent { documents[position].tree.keep(parent) }
        guard documents[position].tree.add(leaf, limit: limit, defects: defects) else { return }
        sequence += 1
        documents[position].sequence = sequence
        if !isNew { listing.remove(before) }
        listing.append(documents[position].entry)
        let parent = origin == .edit ? leaf.lineage.parent : nil
        journal.append(Write(document: documents[position], revision: leaf.revision, parent: parent, origin: origin))
        if let saved { unflushed = (position, saved) }
    }

    /// Makes a child of the leaf that the draft names, and returns it.
    mutating func edit(_ draft: Draft, of id: Bytes) throws(CouchError) -> Revision {
        let leaf = try draft.child(in: self[id], of: id)
        add(leaf, to: id, from: .edit)
        return leaf.revision
    }

    /// The writes since it was last asked.
    mutating func takeWrites() -> [Write] {
        defer { journal = [] }
        return journal
    }

    /// The process has started again.
    mutating func reopen() {
        guard let (position, tree) = unflushed.take() else { return }
        listing.remove(documents[position].entry)
        documents[position].tree = tree
        guard tree.leaves.isEmpty else { return listing.append(documents[position].entry) }
        // The last write made the document, so that is the last one.
        documents.removeLast()
        positions.removeLast()
    }
}
