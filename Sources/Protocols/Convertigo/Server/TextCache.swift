import SquallCore

/// What replications are sent of each document, by its position. It is written for the first that asks, and kept until
/// the document changes.
struct TextCache {
    /// A document with one leaf, as `_bulk_get` gives it with its history and stubs.
    struct Whole {
        let revision: Bytes
        let text: Bytes
    }

    /// Of `_changes`, with all leaves.
    var rows: NumberMap<Bytes> = NumberMap()
    private var wholes: NumberMap<Whole> = NumberMap()

    /// Nil for a document with conflicts.
    mutating func whole(at position: Int, in database: borrowing Database) -> Whole? {
        if let whole = wholes[position] { return whole }
        let document = database.documents[position]
        guard document.tree.leaves.count == 1, let leaf = document.tree.leaves.first else { return nil }
        let whole = Whole(
            revision: leaf.revision.text, text: leaf.encoded(as: document.id, Leaf.Layout(hasHistory: true)).compacted)
        wholes.set(whole, for: position)
        return whole
    }

    mutating func forget(_ position: Int) {
        rows.remove(position)
        wholes.remove(position)
    }
}
