import SquallCodecs
import SquallCore

/// A document as it is handed in, checked but not yet joined to its tree.
struct Draft {
    enum DraftAttachment {
        /// It stands for an ancestor's attachment.
        case stub(name: Bytes, revpos: Int?)
        case whole(name: Bytes, contentType: Bytes, revpos: Int?, data: Bytes)

        var name: Bytes {
            switch self {
            case .stub(let name, _), .whole(let name, _, _, _): name
            }
        }
    }

    var id: Bytes?
    /// Of the parent for an edit, and of the revision itself for a replicated write.
    var lineage: Lineage?
    var isDeleted: Bool = false
    var members: [JSON.Member] = []
    var enclosures: [DraftAttachment] = []

    /// As a replicated write.
    func leaf(in tree: RevisionTree, of id: Bytes) throws(CouchError) -> Leaf {
        guard var lineage else {
            throw .badRequest("When `new_edits: false`, the document needs `_rev` or `_revisions` specified")
        }
        for other in tree.leaves { lineage.extend(from: other.lineage) }
        // Of a known revision only the path counts, and its stubs may stand for what is long gone.
        let attachments = tree.contains(lineage.head) ? [] : try attachments(for: lineage, in: tree, of: id)
        return Leaf(lineage: lineage, isDeleted: isDeleted, body: body, attachments: attachments)
    }

    /// As an edit. The same edit of the same parent gets the same id on every replica.
    func child(in tree: RevisionTree, of id: Bytes) throws(CouchError) -> Leaf {
        let parent = lineage.map { tree.leaf($0.head) } ?? tree.leaves.first
        guard lineage == nil ? tree.current == nil : parent != nil else { throw .conflict }
        let (generation, ancestors) = ((parent?.lineage.generation ?? 0) + 1, parent?.lineage.hashes ?? [])
        var attachments = try attachments(for: Lineage(generation, [Bytes()] + ancestors), in: tree, of: id)
        for index in enclosures.indices {
            if case .whole = enclosures[index] { attachments[index].revpos = generation }
        }

        let body = body
        // Only an edit is measured, since a server's stamp makes a replicated revision grow.
        guard body.count <= 8_000_000 else { throw CouchError(413, "document_too_large", id) }
        let files = attachments.map { JSON.array([$0.name, $0.contentType, $0.digest].map(JSON.string)) }
        let rest = JSON.array([.bool(isDeleted), parent?.revision.json ?? .null] + files).encoded()
        let hash = Crypto.md5("\(rest)\(body)").hex
        return Leaf(
            lineage: Lineage(generation, [hash] + ancestors), isDeleted: isDeleted, body: body, attachments: attachments
        )
    }

    private var body: Bytes { JSON.object(members).encoded().compacted }

    private func attachments(for lineage: Lineage, in tree: RevisionTree, of id: Bytes) throws(CouchError)
        -> [Attachment]
    {
        guard !enclosures.isEmpty else { return [] }
        let known = tree.attachments(along: lineage)
        return try enclosures.map { enclosure throws(CouchError) in
            switch enclosure {
            case .whole(let name, let type, let revpos, let data):
                return Attachment(name: name, contentType: type, revpos: revpos ?? lineage.generation, data: data)
            case .stub(let name, let revpos):
                guard let found = known.first(where: { $0.name == name && $0.revpos == revpos ?? $0.revpos }) else {
                    throw CouchError(412, "missing_stub", "Invalid attachment stub in \(id) for \(name)")
                }
                return found
            }
        }
    }
}

extension Draft {
    /// An edit of this leaf that changes nothing yet.
    init(continuing leaf: Leaf) {
        self.init(
            lineage: Lineage(leaf.revision), members: leaf.members,
            enclosures: leaf.attachments.map { .stub(name: $0.name, revpos: $0.revpos) })
    }

    /// Without `file`, removes the attachment.
    mutating func attach(_ file: (contentType: Bytes, data: Bytes)?, as name: Bytes) throws(CouchError) {
        guard file != nil || enclosures.contains(where: { $0.name == name }) else { throw .missingAttachment }
        enclosures.removeAll { $0.name == name }
        if let (type, data) = file {
            // CouchDB copies both into the headers of a part as they are.
            guard !(Array(name) + Array(type)).contains(where: { $0 < 0x20 }) else {
                throw .badRequest("an attachment's name and type cannot hold control characters")
            }
            enclosures.append(
                .whole(name: try Self.checked(attachment: name), contentType: type, revpos: nil, data: data))
        }
    }
}
