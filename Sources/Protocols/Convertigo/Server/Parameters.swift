import SquallCodecs
import SquallCore

/// The parameters of a request to a database, from its query and its body. One that is not served is refused.
struct Parameters {
    /// The others are text in a query.
    private static let jsonNames: [Bytes] = [
        "key", "keys", "startkey", "start_key", "endkey", "end_key", "atts_since", "doc_ids",
    ]

    /// With null in place of a batch's `docs`.
    let json: JSON
    /// A batch's `docs`, which are too many to make a tree of.
    private(set) var documents: JSONView?

    init(_ request: HTTPRequest, for service: Service) throws(CouchError) {
        let query = try Self.query(of: request)
        let bodyNames = service.needsBody || !request.body.isEmpty ? service.bodyNames : nil
        var body: [JSON.Member] = []
        if bodyNames != nil, let members = try request.jsonObject().members {
            for (key, value) in members {
                let isBatch = service.needsBody && key.text == "docs"
                if isBatch { documents = value }
                body.append(JSON.Member(key.text, isBatch ? .null : value.json))
            }
        }
        // Couchbase Lite repeats a feed's query in the body, with null for what it leaves out.
        body.removeAll { member in
            service == .changes && member.value == .null
                || query[named: member.key].map { $0.text == member.value.text } == true
        }
        if service == .changes, ChangesFilter.isFunction(query["filter"]?.string) {
            json = query
            return
        }
        // PouchDB's `_nonce` is meant for caches.
        try Self.check(
            query.members?.filter { $0.key != "_nonce" } ?? [], among: service.queryNames, in: "query")
        try Self.check(body, among: bodyNames ?? [], in: "body")
        json = body.isEmpty ? query : .object((query.members ?? []) + body)
    }

    subscript(name: StaticString) -> Bytes? { json[name]?.text }

    func isSet(_ name: StaticString) throws(CouchError) -> Bool { try json.flag(name) == true }

    func number(_ name: StaticString) throws(CouchError) -> Int? {
        guard let text = self[name] else { return nil }
        guard let number = text.unsigned() else {
            throw .badRequest("Invalid \(name.description) value: \(text.quoted)")
        }
        return number
    }

    static func query(of request: HTTPRequest) throws(CouchError) -> JSON {
        .object(
            try request.query.fields.map { name, value throws(CouchError) in
                JSON.Member(name, jsonNames.contains(name) ? try JSON(checking: value) : .string(value))
            })
    }

    private static func check(_ given: [JSON.Member], among names: @autoclosure () -> [Bytes], in place: Bytes)
        throws(CouchError)
    {
        guard !given.isEmpty, case let names = names(), let stranger = given.first(where: { !names.contains($0.key) })
        else { return }
        throw .notServed(parameter: stranger.key, in: place)
    }
}
