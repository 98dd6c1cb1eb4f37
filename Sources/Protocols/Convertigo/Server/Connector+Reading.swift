import SquallCore
import SquallWire

/// What a replicator reads of a database.
extension Connector {
    private static let unreadable: CouchError = .forbidden("You may not read this document.")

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

    func list(_ request: HTTPRequest, for user: Bytes?) throws(CouchError) -> HTTPResponse {
        let fields = try request.query.fields.map { name, value throws(CouchError) in
            JSON.Member(name, name.ends(with: "key") || name == "keys" ? try JSON(checking: value) : .string(value))
        }
        let body = request.body.isEmpty ? [] : try request.jsonObject().members ?? []
        let (rows, total) = database.allDocuments(try Query(.object(fields + body))) { shows($0, to: user) }
        return HTTPResponse(200, json: ["total_rows": JSON(total), "rows": .array(rows)])
    }

    func fetch(batch request: HTTPRequest, for user: Bytes?) throws(CouchError) -> HTTPResponse {
        guard let entries = try request.jsonObject()["docs"]?.elements else {
            throw .badRequest("Missing JSON list of 'docs'.")
        }
        let query = request.query
        let results = entries.map { entry -> Bytes in
            let documents: [Bytes]
            do throws(CouchError) {
                let id = try Draft.checked(id: entry["id"] ?? .null)
                let (tree, layout) = (try tree(id, for: user), try layout(query, since: entry["atts_since"]))
                let revision = try entry["rev"].map { json throws(CouchError) in try Revision(parsing: json.string) }
                let leaves = revision.map { tree.leaves(for: $0, query) } ?? tree.leaves
                guard !leaves.isEmpty else { throw .missing }
                documents = leaves.map { "{\"ok\":\($0.encoded(as: id, layout))}" }
            } catch {
                documents = [
                    (["error": error.json(id: entry["id"] ?? .null, rev: entry["rev"] ?? "undefined")] as JSON)
                        .encoded()
                ]
            }
            return "{\"id\":\((entry["id"] ?? .null).encoded()),\"docs\":\(documents.jsonArray)}"
        }
        return HTTPResponse(200, headers: .json, body: "{\"results\":\(results.jsonArray)}")
    }

    func fetch(_ id: Bytes, _ request: HTTPRequest, for user: Bytes?) throws(CouchError) -> HTTPResponse {
        let (query, tree) = (request.query, try tree(id, for: user))
        var layout = try layout(query, since: query["atts_since"].map(JSON.init(checking:)))
        guard let open = query["open_revs"] else {
            for (name, isDeleted) in [("conflicts", false), ("deleted_conflicts", true)] as [(StaticString, Bool)] {
                let rivals = tree.rivals(deleted: isDeleted)
                guard query[name] == "true", !rivals.isEmpty else { continue }
                layout.further.append(JSON.Member("_\(name.description)", rivals.json))
            }
            return HTTPResponse(200, headers: .json, body: try tree.found(query["rev"]).encoded(as: id, layout))
        }
        guard open != "all" || !tree.leaves.isEmpty else { throw .missing }
        let wanted = open == "all" ? tree.leaves.map(\.revision) : try Revision.all(in: JSON(checking: open)).distinct
        let missing = wanted.filter { tree.leaves(for: $0, query).isEmpty }.map {
            (["missing": $0.json] as JSON).encoded()
        }
        let found = tree.leaves.filter { leaf in wanted.contains { tree.leaves(for: $0, query).contains(leaf) } }
        guard request.headers["accept"]?.split(at: "multipart/mixed") != nil else {
            let entries = found.map { "{\"ok\":\($0.encoded(as: id, layout))}" as Bytes } + missing
            return HTTPResponse(200, headers: .json, body: entries.jsonArray)
        }
        layout.attachmentsSince = layout.attachmentsSince ?? []
        let refusal = HTTPHeaders(["Content-Type": #"application/json; error="true""#])
        let whole = Multipart(found.map { $0.part(as: id, layout) } + missing.map { Multipart.Part(refusal, $0) })
            .encoded(as: "mixed")
        return HTTPResponse(200, headers: whole.headers, body: whole.body)
    }

    func fetch(_ name: Bytes, of id: Bytes, _ request: HTTPRequest, for user: Bytes?) throws(CouchError) -> HTTPResponse
    {
        let file = try tree(id, for: user).found(request.query["rev"]).attachment(name)
        // A browser must not run what a user stored.
        let headers = HTTPHeaders(["Content-Type": file.contentType, "Content-Security-Policy": "sandbox"])
        return HTTPResponse(200, headers: headers, body: file.data)
    }

    private func tree(_ id: Bytes, for user: Bytes?) throws(CouchError) -> RevisionTree {
        let tree = database[id]
        guard shows(tree, to: user) else { throw Self.unreadable }
        return tree
    }

    private func layout(_ query: Form, since: JSON?) throws(CouchError) -> Leaf.Layout {
        let known = try since.map(Revision.all)
        // In a batch, `atts_since` alone does not ask for attachments.
        let sendsFiles = query["attachments"] == "true" || query["atts_since"] != nil
        return Leaf.Layout(
            hasHistory: query["revs"] == "true" && !defects.contains(.noHistory),
            attachmentsSince: sendsFiles ? known ?? [] : nil)
    }
}

extension RevisionTree {
    fileprivate func leaves(for revision: Revision, _ query: Form) -> [Leaf] {
        latest(revision).filter { $0.revision == revision || query["latest"] == "true" }
    }
}
