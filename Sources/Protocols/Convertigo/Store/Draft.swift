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
    /// A JSON object as ``JSON`` writes it, without the members that start with an underscore.
    var body: Bytes = "{}"
    var enclosures: [DraftAttachment] = []

    var members: [JSON.Member] {
        get { JSON(object: body).members ?? [] }
        set { body = JSON.object(newValue).encoded().compacted }
    }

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
        guard lineage == nil ? !tree.isLive : parent != nil else { throw .conflict }
        let unnamed = Lineage(Bytes(), childOf: parent?.lineage)
        var attachments = try attachments(for: unnamed, in: tree, of: id)
        for index in enclosures.indices {
            if case .whole = enclosures[index] { attachments[index].revpos = unnamed.generation }
        }

        // Only an edit is measured, since a server's stamp makes a replicated revision grow.
        guard body.count <= 8_000_000 else { throw CouchError(413, "document_too_large", id) }
        let files = attachments.map { JSON.array([$0.name, $0.contentType, $0.digest].map(JSON.string)) }
        let rest = JSON.array([.bool(isDeleted), parent?.revision.json ?? .null] + files).encoded()
        let revision = Revision(unnamed.generation, Crypto.md5("\(rest)\(body)").hex)
        return Leaf(
            lineage: Lineage(revision, after: unnamed.ancestors), isDeleted: isDeleted, body: body,
            attachments: attachments)
    }

    private func attachments(for lineage: Lineage, in tree: RevisionTree, of id: Bytes) throws(CouchError)
        -> [Attachment]
    {
        guard !enclosures.isEmpty else { return [] }
        // Nearly every stub stands for an attachment of the parent, which spares a search of the whole history.
        let inherited = lineage.parent.flatMap(tree.leaf)?.attachments ?? []
        let places = Dictionary(zip(inherited.map(\.name), inherited.indices)) { first, _ in first }
        return try enclosures.map { enclosure throws(CouchError) in
            switch enclosure {
            case .whole(let name, let type, let revpos, let data):
                return Attachment(name: name, contentType: type, revpos: revpos ?? lineage.generation, data: data)
            case .stub(let name, let revpos):
                if let place = places[name], inherited[place].matches(name, revpos: revpos) { return inherited[place] }
                guard let found = tree.attachment(name, revpos: revpos, along: lineage) else {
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
            lineage: Lineage(leaf.revision), body: leaf.body,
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
