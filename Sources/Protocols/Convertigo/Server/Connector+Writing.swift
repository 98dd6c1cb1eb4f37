import SquallCodecs
import SquallCore

/// What a client writes to a database. A malformed request changes nothing.
extension Connector {
    /// CouchDB never checks a checkpoint's revision, and only counts on from it.
    mutating func saveCheckpoint(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        let (id, body) = (request.route.id, try JSON(checking: request.http.body))
        guard let members = body.members else { throw .badRequest("Document must be a JSON object") }
        guard body.fits(depth: Draft.depthLimit) else { throw .tooDeep }
        let inBody = try body["_rev"].map { json throws(CouchError) in try Revision(parsing: json.string) }
        let given = try request.parent(inBody: inBody)
        guard let count = given.map({ $0.generation == 0 ? $0.hash.unsigned() : nil }) ?? 0 else { throw .badRevision }
        guard given == nil || !defects.contains(.checkpointConflict) else { throw .conflict }
        if body["_deleted"] == .bool(true) { return removeCheckpoint(id) }
        let revision: Bytes = "0-\(count + 1)"
        let head = [JSON.Member("_id", .string(id)), JSON.Member("_rev", .string(revision))]
        database.locals[id] = JSON.object(head).merged(
            under: .object(members.filter { $0.key != "_id" && $0.key != "_rev" }))
        return HTTPResponse(201, json: JSON(written: id, as: revision))
    }

    mutating func deleteCheckpoint(_ id: Bytes) throws(CouchError) -> HTTPResponse {
        guard database.locals[id] != nil else { throw .missing }
        return removeCheckpoint(id)
    }

    private mutating func removeCheckpoint(_ id: Bytes) -> HTTPResponse {
        database.locals[id] = nil
        return HTTPResponse(200, json: JSON(written: id, as: "0-0"))
    }

    mutating func post(_ request: DatabaseRequest, _ random: inout RandomStream) throws(CouchError) -> HTTPResponse {
        let draft = try Self.draft(posted: request.http.jsonObject())
        return try write(draft, as: draft.id ?? Bytes(random.bytes(16).hex), request)
    }

    mutating func put(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        var draft = try Draft(Multipart.Part(request.http))
        let parent = try request.parent(inBody: draft.lineage?.head)
        draft.lineage = draft.lineage ?? parent.map(Lineage.init)
        return try write(draft, as: request.route.id, request)
    }

    mutating func delete(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        _ = try database[request.route.id].found()
        let tombstone = Draft(lineage: try request.parent().map(Lineage.init), isDeleted: true)
        return try write(tombstone, as: request.route.id, request)
    }

    /// Without a revision, it makes the document.
    mutating func putAttachment(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        var draft = try continuation(for: request) ?? Draft()
        let type = request.http.headers["content-type"] ?? "application/octet-stream"
        if let digest = request.http.headers["content-md5"], request.http.headers["content-encoding"] == nil,
            "md5-\(digest)" != Attachment.digest(of: request.http.body)
        {
            throw .corrupt
        }
        try draft.attach((type, request.http.body.compacted), as: request.route.attachment)
        return try write(draft, as: request.route.id, request)
    }

    mutating func deleteAttachment(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        guard var draft = try continuation(for: request) else {
            _ = try database[request.route.id].found().attachment(request.route.attachment)
            throw .conflict
        }
        try draft.attach(nil, as: request.route.attachment)
        return try write(draft, as: request.route.id, request, status: 200)
    }

    mutating func write(batch: Parameters, for user: Bytes?, _ random: inout RandomStream) throws(CouchError)
        -> HTTPResponse
    {
        guard let given = batch.documents else { throw .badRequest("POST body must include `docs` parameter.") }
        guard let documents = given.elements else { throw .badRequest("`docs` parameter must be an array.") }
        guard case .bool(let isEdit) = batch.json["new_edits"] ?? .bool(true) else {
            throw .badRequest("`new_edits` parameter must be a boolean.")
        }
        var drafts: [(id: Bytes, draft: Draft)] = []
        for document in documents {
            do throws(CouchError) {
                let draft = try Self.draft(posted: document)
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

    private static func draft(posted document: JSONView) throws(CouchError) -> Draft {
        guard document["_id"]?.string?.isLocalID != true else {
            throw .badRequest("A local document is not served by POST; PUT it at its own path")
        }
        return try Draft(document)
    }

    /// An edit of the revision that the request names, if it names one.
    private func continuation(for request: DatabaseRequest) throws(CouchError) -> Draft? {
        guard let parent = try request.parent() else { return nil }
        let tree = database[request.route.id]
        guard let leaf = tree.leaf(parent) else {
            throw tree.contains(parent) ? .conflict : CouchError(409, "not_found", "missing_rev")
        }
        return Draft(continuing: leaf)
    }

    private mutating func write(_ draft: Draft, as id: Bytes, _ request: DatabaseRequest, status: Int = 201)
        throws(CouchError) -> HTTPResponse
    {
        let id = try Draft.checked(id: id)
        let batch = request.parameters["batch"]
        guard batch ?? "ok" == "ok" else { throw .badRequest("`batch` is not served with any value but ok") }
        let isEdit = try request.parameters.json.flag("new_edits") ?? true
        let revision = try store(draft, as: id, isEdit: isEdit, for: request.user).text
        guard batch == nil else { return HTTPResponse(202, json: ["ok": .bool(true), "id": .string(id)]) }
        return HTTPResponse(draft.isDeleted ? 200 : status, json: JSON(written: id, as: revision)).tagged(revision)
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
        guard !defects.contains(.forgetWrites) else { return leaf.revision }
        // An earlier revision may have had other readers, so only an open database keeps it.
        database.add(leaf, to: id, from: isEdit ? .edit : .replication, keepsParent: isEdit && access == .open)
        // A known revision is no write, but may come with a longer history.
        if let position = database.position(of: id) { texts.forget(position) }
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
        // CouchDB brings a deleted document back only for an edit that names no revision.
        guard !isEdit || draft.lineage == nil || draft.isDeleted || tree.isLive else { throw .conflict }
        return isEdit ? try draft.child(in: tree, of: id) : try draft.leaf(in: tree, of: id)
    }
}
