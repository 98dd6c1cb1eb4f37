import SquallCore

/// A document's leaves, as some node has said them. A class, since all replicas that agree share one.
final class Version {
    let leaves: [Leaf.Standing]
    /// In rising order.
    let revisions: [Revision]
    let text: Bytes

    init(_ leaves: [Leaf.Standing], text: Bytes = Bytes()) {
        (self.leaves, revisions, self.text) = (leaves, leaves.map(\.revision).sorted(), text)
    }
}

/// Which revision came from which, as far as simulated nodes made them.
struct Ancestry {
    private var parents: [Revision: Revision] = [:]

    mutating func add(_ child: Revision, of parent: Revision) { parents[child] = parent }

    /// Whether a leaf is this revision or may descend from it. An unknown link gets the benefit of the doubt.
    func finds(_ revision: Revision, in version: Version?) -> Bool { search(for: revision, in: version) ?? true }

    /// Whether the one is known to hold every leaf of the other, which no later edit can disprove.
    func proves(_ version: Version?, holds other: Version?) -> Bool {
        (other?.revisions ?? []).allSatisfy { search(for: $0, in: version) == true }
    }

    /// Nil if an unknown link leaves it open.
    private func search(for revision: Revision, in version: Version?) -> Bool? {
        guard let leaves = version?.revisions else { return false }
        guard leaves.last != revision else { return true }
        var answer: Bool? = false
        // No lesser leaf can descend from it, and it comes first if it is a leaf itself.
        for leaf in leaves[leaves.partitionPoint { $0 >= revision }...] {
            var step = leaf
            while step.generation > revision.generation, let parent = parents[step] { step = parent }
            if step == revision { return true }
            if step.generation > revision.generation { answer = nil }
        }
        return answer
    }

    /// The first leaf of the one that the other does not have.
    func leaf(of version: Version?, lackedBy other: Version?) -> Revision? {
        version?.revisions.first { !finds($0, in: other) }
    }
}

/// What is known of one node's database, by the numbers that its ``ReplicaSet`` gives to documents.
final class Replica {
    struct Entry {
        let version: Version
        /// When its leaves last changed.
        let since: Instant
        /// How often the database had been opened when it was last seen.
        var life: Int
    }

    let node: NodeID
    var entries: NumberMap<Entry> = NumberMap()
    var life: Int = 0
    /// That of its last `opened` event, and how many of the documents found then it has yet to tell of.
    var number: Symbol?
    var untold: Int = 0

    // The rest is for a client's.
    var user: Bytes?
    /// Whom the server last listed its changes for.
    var reader: Bytes?
    var differing: NumberMap<Void> = NumberMap()
    var refused: NumberMap<Void> = NumberMap()
    /// The documents that a pull or a push may yet have to carry. Nil until it first catches up.
    var unpulled: NumberMap<Void>?
    var unpushed: NumberMap<Void>?

    init(_ node: NodeID) { self.node = node }

    subscript(document: Int) -> Version? { entries[document]?.version }
}
