import SquallCodecs
import SquallCore

/// A reply from `_changes`.
struct ChangesReply {
    struct Row {
        let id: Bytes
        let leaves: [Revision]
        let isDeleted: Bool
        /// Nil where the server's sequences are no numbers.
        let sequence: Int?
    }

    let rows: [Row]
    /// A number or a string, which only the server can read.
    let lastSequence: JSON
    let pending: Int

    init(parsing body: Bytes) throws(CouchError) {
        if let usual = ChangesReply(usual: body.trimmed) {
            self = usual
            return
        }
        let json = try JSONView(checking: body)
        guard let results = json["results"]?.elements, let last = json["last_seq"] else {
            throw .badRequest("a list of changes without `results` or `last_seq`")
        }
        rows = try results.map { row throws(CouchError) in
            guard let changes = row["changes"]?.elements else { throw .badRequest("a change without revisions") }
            return Row(
                id: try Draft.checked(id: row["id"]?.string),
                leaves: try changes.map { change throws(CouchError) in try Revision(parsing: change["rev"]?.string) },
                isDeleted: row["deleted"]?.kind == .true, sequence: row["seq"]?.integer)
        }
        lastSequence = last.string.map { .string($0.compacted) } ?? last.json
        pending = json["pending"]?.integer ?? 0
    }

    /// Nil unless it is sound and spelt as ``Feed`` spells it.
    private init?(usual body: Bytes) {
        let text = body.span
        var (stencil, rows) = (JSONStencil(), [Row]())
        guard stencil.skip(#"{"results":["#, in: text) else { return nil }
        while !stencil.skip("]", in: text) {
            guard rows.isEmpty || stencil.skip(",", in: text),
                let sequence = stencil.number(after: #"{"seq":"#, in: text),
                let name = stencil.string(after: #","id":""#, in: text),
                let id = try? Draft.checked(id: name.text(in: body)),
                let first = stencil.string(after: #","changes":[{"rev":""#, in: text),
                let winner = try? Revision(parsing: first.text(in: body))
            else { return nil }
            var leaves = [winner]
            while let next = stencil.string(after: #"},{"rev":""#, in: text) {
                guard let rival = try? Revision(parsing: next.text(in: body)) else { return nil }
                leaves.append(rival)
            }
            let isDeleted = stencil.skip(#"}],"deleted":true}"#, in: text)
            guard isDeleted || stencil.skip("}]}", in: text) else { return nil }
            rows.append(Row(id: id, leaves: leaves, isDeleted: isDeleted, sequence: sequence))
        }
        guard let last = stencil.number(after: #","last_seq":"#, in: text),
            let pending = stencil.number(after: #","pending":"#, in: text), stencil.ends(with: "}", in: text)
        else { return nil }
        self.rows = rows
        self.pending = pending
        lastSequence = JSON(last)
    }
}

/// One document of a reply from `_revs_diff`.
struct MissingRevisions {
    let id: Bytes
    let missing: [Revision]
    /// Leaves that the missing revisions may descend from.
    let ancestors: [Revision]

    static func all(in body: Bytes) throws(CouchError) -> [MissingRevisions] {
        guard let entries = try JSON(checking: body).members else {
            throw .badRequest("differences that are no object")
        }
        return try entries.map { entry throws(CouchError) in
            MissingRevisions(
                id: entry.key, missing: try Revision.all(in: entry.value["missing"] ?? .null),
                ancestors: try entry.value["possible_ancestors"].map(Revision.all) ?? [])
        }
    }
}

extension Revision {
    static func all(in list: JSON) throws(CouchError) -> [Revision] {
        guard let elements = list.elements else { throw .badRevision }
        return try elements.map { element throws(CouchError) in try Revision(parsing: element.string) }
    }
}

extension [Revision] {
    var json: JSON { .array(map(\.json)) }

    /// A document has no such member while the list is empty.
    func member(named name: Bytes) -> [JSON.Member] { isEmpty ? [] : [JSON.Member(name, json)] }
}
