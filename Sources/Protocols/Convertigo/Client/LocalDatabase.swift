import SquallCodecs
import SquallCore

/// A database on the device, with the indexes of its views.
struct LocalDatabase {
    /// What a verb gives.
    enum Answer {
        case json(JSON)
        case file(Bytes)

        static let ok: Answer = .json(["ok": .bool(true)])
    }

    var database: Database
    let number: Int
    private let localName: Bytes
    private var views: [Bytes: View] = [:]
    /// The `views` of each design document that has been queried, and the revision that they were read from.
    private var designs: [Bytes: (revision: Revision, views: JSON?)] = [:]

    init(_ name: Bytes, number: Int, _ options: ClientOptions) {
        (database, self.number, localName) = (options.emptyDatabase, number, "\(name)\(options.suffix)")
    }

    /// Does a verb that is about documents.
    mutating func perform(_ verb: Requestable.Verb, _ call: Call, _ context: inout Context) throws(CouchError) -> Answer
    {
        switch verb {
        case .get: .json(try get(call.text("docid"), call))
        case .post: .json(try database.post(.object(call.ownParameters), &context.random))
        case .delete: .json(try database.delete(call.text("docid"), revision: call.parameters["rev"]?.text))
        case .all: Self.answer(rows: try list(call))
        case .view: Self.answer(rows: try query(call, &context))
        case .putAttachment:
            .json(try database.attach(Self.file(of: call), as: call.text("name"), to: call.text("docid")))
        case .deleteAttachment: .json(try database.attach(nil, as: call.text("name"), to: call.text("docid")))
        case .getAttachment:
            .file(
                try database[call.text("docid")].found(call.parameters["rev"]?.text).attachment(call.text("name")).data)
        case .create, .reset, .destroy, .pull, .push, .sync: .ok
        }
    }

    private static func answer(rows: [JSON]) -> Answer { .json(["count": JSON(rows.count), "rows": .array(rows)]) }

    private static func file(of call: Call) throws(CouchError) -> (contentType: Bytes, data: Bytes) {
        guard let data = call.payload == nil ? Crypto.bytes(fromBase64: try call.text("content")) : call.payload else {
            throw .badRequest("'content' is not base64; give plain text as the step's data")
        }
        return (call.parameters["content_type"]?.text ?? "application/octet-stream", data)
    }

    private func get(_ id: Bytes, _ call: Call) throws(CouchError) -> JSON {
        let tree = database[id]
        let leaf = try tree.found(call.parameters["rev"]?.text)
        let urls = leaf.attachments.map { file in
            let url: Bytes = "file:///\(localName.percentEncoded)/\(id.percentEncoded)/\(file.name.percentEncoded)"
            return JSON.Member(file.name, ["content_url": .string(url)])
        }
        let rivals = try call.parameters.flag("conflicts") == true ? tree.rivals(deleted: false) : []
        return leaf.json(as: id).merged(
            under: JSON(members: [
                "_attachments": urls.isEmpty ? nil : .object(urls), "_conflicts": rivals.isEmpty ? nil : rivals.json,
            ]))
    }

    private mutating func list(_ call: Call) throws(CouchError) -> [JSON] {
        let ids = MergedList(database.liveIDs())
        return database.allDocuments(try Query(call.parameters), among: ids).rows
    }

    private mutating func query(_ call: Call, _ context: inout Context) throws(CouchError) -> [JSON] {
        let (design, view) = (try call.text("ddoc"), try call.text("view"))
        guard let document = database["_design/\(design)"].current else {
            throw .notFound("there is no design document '\(design)'")
        }
        if designs[design]?.revision != document.revision {
            designs[design] = (document.revision, JSON.object(document.members)["views"])
        }
        let definitions = designs[design]?.views
        guard let definition = definitions?[named: view] else {
            throw .notFound("the design document '\(design)' has no view '\(view)'")
        }
        let name: Bytes = "\(design)/\(view)"
        return try views[name, default: View(name: name)].rows(
            for: Query(call.parameters), definition: definition, library: definitions?["lib"] ?? .null, in: database,
            &context)
    }
}
