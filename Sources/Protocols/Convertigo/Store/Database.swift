import SquallCodecs
import SquallCore
import SquallWeb

/// One replica: its documents, the order in which they last changed, and its checkpoints.
struct Database: OptionGroup {
    struct Document {
        let id: Bytes
        var tree: RevisionTree
        var sequence: Int
    }

    /// A write that changed a document's leaves.
    struct Write {
        let id: Bytes
        let before: RevisionTree
        let tree: RevisionTree
        let lineage: Lineage
        let origin: Origin
    }

    private let limit: Int
    private let defects: [ReplicaDefect]
    private var table: OrderedTable<Bytes, Document> = OrderedTable()
    /// Where each document is in the table, by the sequence number of its last change.
    private var order: [(sequence: Int, position: Int)] = []
    private(set) var sequence: Int = 0
    /// The documents under `_local/`, which have no history and are not replicated.
    var locals: [Bytes: JSON] = [:]
    private var journal: [Write] = []
    /// What a defect goes back to in a crash.
    private var unflushed: (id: Bytes, tree: RevisionTree)?

    init(_ read: inout OptionReader) {
        limit = read(
            "revs_limit", .count(atLeast: 1), default: 1000,
            "How many revision ids of its history each leaf keeps. That many edits between two "
                + "replications make a false conflict, on which replicas with different limits may never agree")
        defects = ReplicaDefect.chosen(in: read.settings)
    }

    /// In the order of their making.
    var documents: [Document] { table.values }
    var hasWrites: Bool { !journal.isEmpty }

    subscript(id: Bytes) -> RevisionTree { table[id]?.tree ?? RevisionTree() }

    func document(_ id: Bytes) -> Document? { table[id] }

    /// The documents whose last change came after that one, oldest first.
    func changes(after sequence: Int) -> some RandomAccessCollection<Document> {
        let documents = table.values
        return order[order.partitionPoint { $0.sequence > sequence }...].lazy.map { documents[$0.position] }
    }

    /// The leaves that a replication carries.
    func offered(of tree: RevisionTree) -> [Leaf] {
        guard defects.contains(.skipDeletedLeaves) else { return tree.leaves }
        return tree.leaves.prefix(1) + tree.leaves.dropFirst().filter { !$0.isDeleted }
    }

    /// Takes a revision as it is. One that it has already changes nothing.
    mutating func add(_ leaf: Leaf, to id: Bytes, from origin: Origin, keepsParent: Bool = false) {
        let position = table.position(of: id)
        var document =
            position.map { table.values[$0] } ?? Document(id: id.compacted, tree: RevisionTree(), sequence: 0)
        let before = document.tree
        if keepsParent, let parent = leaf.lineage.parent { document.tree.keep(parent) }
        if document.tree.add(leaf, limit: limit, defects: defects) {
            if position != nil { order.remove(at: place(of: document)) }
            sequence += 1
            document.sequence = sequence
            order.append((sequence, position ?? table.keys.count))
            journal.append(
                Write(id: document.id, before: before, tree: document.tree, lineage: leaf.lineage, origin: origin))
            if defects.contains(.loseLastWrite) { unflushed = (id, before) }
        }
        table.set(document, for: document.id)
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
        guard let (id, tree) = unflushed.take(), let position = table.position(of: id) else { return }
        guard tree.leaves.isEmpty else {
            table.values[position].tree = tree
            return
        }
        order.remove(at: place(of: table.values[position]))
        table.remove(id)
    }

    private func place(of document: Document) -> Int { order.partitionPoint { $0.sequence >= document.sequence } }
}
