import SquallCodecs
import SquallCore

/// What a client reads of a database.
extension Connector {
    private static let unreadable: CouchError = .forbidden("You may not read this document.")

    /// It counts only what the user may read.
    func summary(for user: Bytes?) -> HTTPResponse {
        let totals = index.totals(for: user)
        let body: Bytes = """
            {"db_name":\(name.quoted),"update_seq":\(database.sequence),"instance_start_time":"0",\
            "doc_count":\(totals.live),"doc_del_count":\(totals.deleted),"purge_seq":0,\
            "sizes":{"file":\(totals.bytes),"external":\(totals.bytes),"active":\(totals.bytes)},"props":{},\
            "compact_running":false,"disk_format_version":8,"cluster":{"q":1,"n":1,"w":1,"r":1}}
            """
        return HTTPResponse(200, headers: .json, body: body)
    }

    func checkpoint(_ id: Bytes) throws(CouchError) -> HTTPResponse {
        guard let body = database.locals[id] else { throw .missing }
        return HTTPResponse(200, json: body)
    }

    /// Of a document that the user may not read, every revision is missing.
    func differences(from offer: JSON, for user: Bytes?) throws(CouchError) -> HTTPResponse {
        let entries = try (offer.members ?? []).map { member throws(CouchError) -> JSON.Member? in
            let tree = (try? tree(member.key, for: user)) ?? RevisionTree()
            let missing = try Revision.all(in: member.value).filter { !tree.contains($0) }
            guard let newest = missing.max(), !defects.contains(.denyMissing) else { return nil }
            let ancestors = tree.leaves.map(\.revision).filter { $0.generation < newest.generation }
            let entry = JSON(members: [
                "missing": missing.json, "possible_ancestors": ancestors.isEmpty ? nil : ancestors.json,
            ])
            return JSON.Member(member.key, entry)
        }
        return HTTPResponse(200, json: .object(entries.compactMap { $0 }))
    }

    mutating func list(_ parameters: Parameters, for user: Bytes?) throws(CouchError) -> HTTPResponse {
        // Keys are ids here, so CouchDB takes a bound's id for its key, unless that is given too.
        let bounds = JSON(members: [
            "start_key": parameters.json["startkey_docid"], "end_key": parameters.json["endkey_docid"],
        ])
        let others = (parameters.json.members ?? []).filter { !$0.key.ends(with: "_docid") }
        let query = try Query(.object((bounds.members ?? []) + others))
        let format = try DocumentFormat(parameters, defects: defects)
        let ids = index.liveIDs(for: user, in: database)
        let page = database.allDocuments(query, among: ids, layout: format.layout(ofWinnerIn:)) { shows($0, to: user) }
        let reply = JSON(members: [
            "total_rows": JSON(ids.count), "offset": page.offset.map { JSON($0) } ?? .null,
            "update_seq": try parameters.isSet("update_seq") ? JSON(database.sequence) : nil, "rows": .array(page.rows),
        ])
        return HTTPResponse(200, json: reply)
    }

    mutating func fetchBatch(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        guard let entries = request.parameters.documents?.elements else {
            throw .badRequest("Missing JSON list of 'docs'.")
        }
        guard request.http.headers["accept"]?.parts(separatedBy: ",").allSatisfy(\.namesMultipart) != true else {
            throw CouchError(406, "not_acceptable", "_bulk_get is not served as multipart; accept application/json")
        }
        let format = try DocumentFormat(request.parameters, defects: defects)
        var body = Bytes(capacity: min(8 * request.http.body.count, 1 << 20))
        body.append(#"{"results":["#)
        for (index, entry) in entries.enumerated() {
            body.append(index == 0 ? #"{"id":"# : #",{"id":"#)
            if let id = entry["id"] { id.write(to: &body) } else { body.append("null") }
            body.append(#","docs":["#)
            do throws(CouchError) {
                try writeRevisions(named: entry, format, for: request.user, to: &body)
            } catch {
                let refusal = error.json(id: entry["id"]?.json ?? .null, rev: entry["rev"]?.json ?? "undefined")
                body.append("{\"error\":\(refusal.encoded())}" as Bytes)
            }
            body.append("]}")
        }
        body.append("]}")
        return HTTPResponse(200, headers: .json, body: body)
    }

    func fetch(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        let id = request.route.id
        let tree = try tree(id, for: request.user)
        let format = try DocumentFormat(request.parameters, defects: defects)
        if let list = request.parameters["open_revs"] { return try fetch(revisions: list, of: tree, format, request) }
        // CouchDB takes `latest` with one revision to mean the winner.
        let revision = format.wantsLatest ? nil : request.parameters["rev"]
        let leaf = try tree.found(revision)
        let layout =
            database.document(id).flatMap { revision == nil ? format.layout(ofWinnerIn: $0) : nil } ?? format.layout
        let whole =
            request.http.accepts("multipart/related")
            ? leaf.part(as: id, layout) : Multipart.Part(.json, leaf.encoded(as: id, layout))
        let response = HTTPResponse(200, headers: whole.headers, body: whole.body)
        // What tells of the rest of the tree can change while the revision stays the same.
        return layout.further.isEmpty ? response.tagged(leaf.revision.text, unlessKnownTo: request.http) : response
    }

    func fetchAttachment(_ request: DatabaseRequest) throws(CouchError) -> HTTPResponse {
        let file = try tree(request.route.id, for: request.user).found(request.parameters["rev"]).attachment(
            request.route.attachment)
        // A browser must not run what a user stored.
        let headers = HTTPHeaders([
            "Content-Type": file.contentType, "Content-Security-Policy": "sandbox", "Accept-Ranges": "bytes",
        ])
        let tag = file.digest.split(at: "-")?.after ?? file.digest
        return try HTTPResponse(200, headers: headers, body: file.data).tagged(tag, unlessKnownTo: request.http)
            .cut(toRangeOf: request.http)
    }

    private func fetch(
        revisions list: Bytes, of tree: RevisionTree, _ format: DocumentFormat, _ request: DatabaseRequest
    )
        throws(CouchError) -> HTTPResponse
    {
        guard list != "all" || !tree.leaves.isEmpty else { throw .missing }
        let wanted = list == "all" ? tree.leaves.map(\.revision) : try Revision.all(in: JSON(checking: list)).distinct
        let missing = wanted.filter { format.contents(of: $0, in: tree).isEmpty }.map {
            (["missing": $0.json] as JSON).encoded()
        }
        let found = wanted.flatMap { format.contents(of: $0, in: tree).map(\.revision) }.distinct.sorted()
            .compactMap(tree.content)
        var layout = format.layout
        guard request.http.accepts("multipart/mixed") else {
            let entries = found.map { "{\"ok\":\($0.encoded(as: request.route.id, layout))}" as Bytes } + missing
            return HTTPResponse(200, headers: .json, body: entries.jsonArray)
        }
        layout.attachmentsSince = layout.attachmentsSince ?? []
        let refusal = HTTPHeaders(["Content-Type": #"application/json; error="true""#])
        let parts = found.map { $0.part(as: request.route.id, layout) } + missing.map { Multipart.Part(refusal, $0) }
        let whole = Multipart(parts).encoded(as: "mixed")
        return HTTPResponse(200, headers: whole.headers, body: whole.body)
    }

    /// Those that one entry of a batch asks for. It writes nothing if it throws.
    private mutating func writeRevisions(
        named entry: JSONView, _ format: DocumentFormat, for user: Bytes?, to body: inout Bytes
    )
        throws(CouchError)
    {
        var (name, wanted, known): (JSONView?, JSONView?, JSONView?)
        if let members = entry.members {
            for (key, value) in members {
                if key.spells("id") {
                    name = value
                } else if key.spells("rev") {
                    wanted = value
                } else {
                    guard key.spells("atts_since") else { throw .notServed(parameter: key.text, in: "docs") }
                    known = value
                }
            }
        }
        let id = try Draft.checked(id: name?.string)
        let position = try position(of: id, for: user)
        var layout = format.layout
        // In a batch, `atts_since` alone does not ask for attachments.
        if let known = try (known?.json).map(Revision.all), layout.attachmentsSince != nil {
            layout.attachmentsSince = known
        }
        if layout.hasHistory, layout.attachmentsSince == nil, let position,
            let whole = texts.whole(at: position, in: database), whole.revision == wanted?.string
        {
            body.append(#"{"ok":"#)
            body.append(whole.text)
            return body.append(UInt8(ascii: "}"))
        }
        let tree = database[id]
        let revision = try wanted.map { json throws(CouchError) in try Revision(parsing: json.string) }
        let leaves = revision.map { format.contents(of: $0, in: tree) } ?? tree.leaves
        guard !leaves.isEmpty else { throw .missing }
        for (index, leaf) in leaves.sorted(by: { $0.revision < $1.revision }).enumerated() {
            body.append(index == 0 ? #"{"ok":"# : #",{"ok":"#)
            leaf.write(as: id, layout, to: &body)
            body.append(UInt8(ascii: "}"))
        }
    }

    private func tree(_ id: Bytes, for user: Bytes?) throws(CouchError) -> RevisionTree {
        try position(of: id, for: user).map { database.documents[$0].tree } ?? RevisionTree()
    }

    /// Nil if there is no such document.
    private func position(of id: Bytes, for user: Bytes?) throws(CouchError) -> Int? {
        guard let position = database.position(of: id) else { return nil }
        guard index.shows(position, to: user) else { throw Self.unreadable }
        return position
    }
}

extension HTTPRequest {
    /// A wildcard does not count, so a client that takes anything gets JSON.
    fileprivate func accepts(_ type: Bytes) -> Bool { headers["accept"]?.split(at: type) != nil }
}

extension Bytes {
    fileprivate var namesMultipart: Bool { trimmed.span.starts(with: "multipart/") }
}
