import SquallCore
import SquallWire

/// What a replicator writes to a database. A malformed request changes nothing.
extension Connector {
    /// CouchDB never checks a checkpoint's revision, and only counts on from it.
    mutating func save(_ body: JSON, as id: Bytes) throws(CouchError) -> HTTPResponse {
        guard let members = body.members else { throw .badRequest("Document must be a JSON object") }
        guard body.fits(depth: Draft.depthLimit) else { throw .tooDeep }
        let given = try body["_rev"].map { json throws(CouchError) in try Revision(parsing: json.string) }
        guard let count = given.map({ $0.generation == 0 ? $0.hash.unsigned() : nil }) ?? 0 else { throw .badRevision }
        guard given == nil || !defects.contains(.checkpointConflict) else { throw .conflict }
        let head: JSON = ["_id": .string(id), "_rev": .string("0-\(count + 1)")]
        database.locals[id] = head.merged(under: .object(members.filter { head[named: $0.key] == nil }))
        return HTTPResponse(201, json: JSON(written: id, as: "0-\(count + 1)"))
    }

    mutating func write(_ id: Bytes, _ request: HTTPRequest, for user: Bytes?) throws(CouchError) -> HTTPResponse {
        var draft = try Draft(Multipart.Part(request))
        if draft.lineage == nil, let text = request.query["rev"] {
            draft.lineage = Lineage(try Revision(parsing: text))
        }
        let id = try Draft.checked(id: .string(id))
        let revision = try store(draft, as: id, isEdit: request.query["new_edits"] != "false", for: user)
        return HTTPResponse(201, json: JSON(written: id, as: revision.text))
    }

    mutating func write(batch: JSON, for user: Bytes?, _ random: inout RandomStream) throws(CouchError) -> HTTPResponse
    {
        guard let given = batch["docs"] else { throw .badRequest("POST body must include `docs` parameter.") }
        guard let documents = given.elements else { throw .badRequest("`docs` parameter must be an array.") }
        guard case .bool(let isEdit) = batch["new_edits"] ?? .bool(true) else {
            throw .badRequest("`new_edits` parameter must be a boolean.")
        }
        var drafts: [(id: Bytes, draft: Draft)] = []
        for document in documents {
            do throws(CouchError) {
                let draft = try Draft(document)
                let id = draft.id ?? Bytes(random.bytes(16).hex)
                try check(draft, as: id, isEdit: isEdit, for: user)
                drafts.append((id, draft))
            } catch {
                if !defects.contains(.acceptMalformed) { throw error }
            }
        }
        let results = drafts.compactMap { id, draft -> JSON? in
            do throws(CouchError) {
                let revision = try store(draft, as: id, isEdit: isEdit, for: user)
                return isEdit ? JSON(written: id, as: revision.text) : nil
            } catch {
                return error.json(id: .string(id), rev: isEdit ? nil : draft.lineage?.head.json)
            }
        }
        return HTTPResponse(201, json: .array(results))
    }

    /// Throws only what fails a whole batch.
    private func check(_ draft: Draft, as id: Bytes, isEdit: Bool, for user: Bytes?) throws(CouchError) {
        do {
            _ = try leaf(of: draft, as: id, isEdit: isEdit, for: user)
        } catch {
            if error.status != 403, error != .conflict { throw error }
        }
    }

    private mutating func store(_ draft: Draft, as id: Bytes, isEdit: Bool, for user: Bytes?) throws(CouchError)
        -> Revision
    {
        let leaf = try leaf(of: draft, as: id, isEdit: isEdit, for: user)
        if !defects.contains(.forgetWrites) { database.add(leaf, to: id, from: isEdit ? .edit : .replication) }
        return leaf.revision
    }

    private func leaf(of draft: Draft, as id: Bytes, isEdit: Bool, for user: Bytes?) throws(CouchError) -> Leaf {
        var draft = draft
        let tree = database[id]
        if access != .open {
            guard user != nil || defects.contains(.allowAnonymous) else { throw .forbidden("Writing needs a login.") }
            guard shows(tree, to: user) else { throw .forbidden("The document is another user's.") }
            if let user { AccessList.stamp(&draft, by: user, in: tree) }
        }
        return isEdit ? try draft.child(in: tree, of: id) : try draft.leaf(in: tree, of: id)
    }
}
