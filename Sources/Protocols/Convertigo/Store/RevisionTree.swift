import SquallCodecs
import SquallCore

struct Attachment: Equatable {
    static var limit: ByteCount { .mebibytes(64) }

    let name: Bytes
    let contentType: Bytes
    /// The generation that last wrote the bytes.
    var revpos: Int
    let data: Bytes
    let digest: Bytes

    init(name: Bytes, contentType: Bytes, revpos: Int, data: Bytes) {
        (self.name, self.contentType) = (name.compacted, contentType.compacted)
        (self.revpos, self.data, digest) = (revpos, data, Self.digest(of: data))
    }

    /// Whether a stub may stand for it.
    func matches(_ name: Bytes, revpos: Int?) -> Bool { name == self.name && revpos ?? self.revpos == self.revpos }

    static func digest(of data: Bytes) -> Bytes { "md5-\(Crypto.base64(Crypto.md5(data)))" }
}

/// A revision that has no child, with its content.
struct Leaf {
    var lineage: Lineage
    let isDeleted: Bool
    /// A JSON object, without the members that start with an underscore.
    var body: Bytes
    var attachments: [Attachment]

    var revision: Revision { lineage.head }
    var standing: Standing { Standing(revision: revision, isDeleted: isDeleted) }
    var members: [JSON.Member] { (try? JSON(parsing: body))?.members ?? [] }

    /// All that decides which of two leaves wins.
    struct Standing: Comparable {
        let revision: Revision
        let isDeleted: Bool

        static func < (a: Standing, b: Standing) -> Bool {
            a.isDeleted == b.isDeleted ? a.revision < b.revision : a.isDeleted
        }
    }
}

/// All revisions of one document, kept as the path from each leaf. Others than leaves have bodies only if they are kept on purpose.
struct RevisionTree {
    /// A former leaf that had attachments.
    private struct Retired {
        let revision: Revision
        let attachments: [Attachment]
    }

    private static var keptLimit: Int { 100 }

    /// The winner comes first. Empty only for a document that does not exist.
    private(set) var leaves: [Leaf] = []
    /// In rising order. A stub in another branch may still stand for their attachments.
    private var retired: BlockList<Retired> = BlockList()
    /// Former leaves that can still be read, oldest first and without their ancestry.
    private var kept: BlockList<Leaf> = BlockList()

    /// Nil if the document is deleted.
    var current: Leaf? { leaves.first.flatMap { $0.isDeleted ? nil : $0 } }
    /// Whether it exists and is not deleted.
    var isLive: Bool { !leaves.isEmpty && !leaves[0].isDeleted }

    func contains(_ revision: Revision) -> Bool { leaves.contains { $0.lineage.contains(revision) } }

    func leaf(_ revision: Revision) -> Leaf? { leaves.first { $0.revision == revision } }

    /// A leaf, or an earlier revision that was kept.
    func content(of revision: Revision) -> Leaf? {
        guard var earlier = kept.last(where: { $0.revision == revision }) else { return leaf(revision) }
        guard let descendant = latest(revision).first else { return nil }
        earlier.lineage.extend(from: descendant.lineage)
        return earlier
    }

    /// Lets a leaf be read after an edit has replaced it.
    mutating func keep(_ revision: Revision) {
        guard var leaf = leaf(revision) else { return }
        leaf.lineage = Lineage(revision)
        kept.append(leaf)
        kept.keepLast(Self.keptLimit)
    }

    /// The losing leaves, best first.
    func rivals(deleted: Bool) -> [Revision] { leaves.dropFirst().filter { $0.isDeleted == deleted }.map(\.revision) }

    /// The revision if it is a leaf, or else the leaves that descend from it.
    func latest(_ revision: Revision) -> [Leaf] { leaves.filter { $0.lineage.contains(revision) } }

    /// What a stub in this lineage stands for: the newest attachment of that name, and of that `revpos` if it gives one.
    func attachment(_ name: Bytes, revpos: Int?, along lineage: Lineage) -> Attachment? {
        let holders = leaves.map { Retired(revision: $0.revision, attachments: $0.attachments) } + retired
        for holder in holders.filter({ lineage.contains($0.revision) }).sorted(by: { $0.revision > $1.revision }) {
            if let found = holder.attachments.first(where: { $0.matches(name, revpos: revpos) }) { return found }
        }
        return nil
    }

    /// Joins the leaf's path to the tree. Returns whether that changed which revisions are leaves.
    mutating func add(_ leaf: Leaf, limit: Int, defects: [ReplicaDefect]) -> Bool {
        guard !leaves.isEmpty else {
            leaves = [leaf]
            leaves[0].lineage.stem(to: limit)
            return true
        }
        let hadBranches = leaves.count > 1
        var leaf = leaf
        let isNew = !contains(leaf.revision)
        for other in leaves { leaf.lineage.extend(from: other.lineage) }
        // A known revision may come with a longer path, which shows that a rival is an ancestor.
        for index in leaves.indices { leaves[index].lineage.extend(from: leaf.lineage) }
        func isAncestor(_ other: Leaf) -> Bool {
            other.revision != leaf.revision && leaf.lineage.contains(other.revision)
        }
        let replaced = leaves.filter(isAncestor)
        leaves.removeAll(where: isAncestor)
        if isNew {
            let place = leaves.firstIndex { $0.standing < leaf.standing } ?? leaves.count
            leaves.insert(leaf, at: defects.contains(.lastWriteWins) ? 0 : place)
        }
        if defects.contains(.dropConflicts) { leaves.removeLast(leaves.count - 1) }
        for index in leaves.indices { leaves[index].lineage.stem(to: limit) }
        for old in replaced where !old.attachments.isEmpty {
            retired.append(Retired(revision: old.revision, attachments: old.attachments))
        }
        if hadBranches || replaced.isEmpty {
            retired = BlockList(retired.filter { contains($0.revision) }.sorted { $0.revision < $1.revision })
        } else {
            // A tree with one branch loses only its oldest revisions.
            retired.keepLast(retired.drop { !contains($0.revision) }.count)
        }
        return isNew || !replaced.isEmpty
    }
}
