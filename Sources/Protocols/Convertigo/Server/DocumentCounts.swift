import SquallCore

/// How much of a database each user may read. Every replication asks first, so it is kept up as documents change.
struct DocumentCounts {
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

    private var ofEveryone: Totals = Totals()
    private var ofUsers: [Bytes: Totals] = [:]

    func totals(for user: Bytes?) -> Totals {
        var totals = ofEveryone
        if let own = user.flatMap({ ofUsers[$0] }) { totals.add(own) }
        return totals
    }

    mutating func add(_ tree: RevisionTree, for readers: Readers) { count(tree, for: readers, times: 1) }

    mutating func remove(_ tree: RevisionTree, for readers: Readers) { count(tree, for: readers, times: -1) }

    private mutating func count(_ tree: RevisionTree, for readers: Readers, times factor: Int) {
        guard let winner = tree.leaves.first else { return }
        var document = winner.isDeleted ? Totals(deleted: 1) : Totals(live: 1)
        for leaf in tree.leaves { document.bytes += leaf.attachments.reduce(leaf.body.count) { $0 + $1.data.count } }
        guard case .only(let users) = readers else { return ofEveryone.add(document, times: factor) }
        for user in users { ofUsers[user, default: Totals()].add(document, times: factor) }
    }
}
