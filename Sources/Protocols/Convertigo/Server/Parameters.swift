import SquallCodecs
import SquallCore

/// The parameters of a request to a database, from its query and its body. One that is not served is refused.
struct Parameters {
    /// The others are text in a query.
    private static let jsonNames: [Bytes] = [
        "key", "keys", "startkey", "start_key", "endkey", "end_key", "atts_since", "doc_ids",
    ]

    let json: JSON

    init(_ request: HTTPRequest, for service: Service) throws(CouchError) {
        let query = try Self.query(of: request)
        let bodyNames = service.bodyNames
        let hasBody = bodyNames != nil && (service.needsBody || !request.body.isEmpty)
        // Couchbase Lite repeats a feed's query in the body, with null for what it leaves out.
        let body = try (hasBody ? request.jsonObject().members ?? [] : []).filter { member in
            guard service != .changes || member.value != .null else { return false }
            return query[named: member.key].map { $0.text != member.value.text } ?? true
        }
        if service == .changes, ChangesFilter.isFunction(query["filter"]?.string) {
            json = query
            return
        }
        // PouchDB's `_nonce` is meant for caches.
        try Self.check(query.members?.filter { $0.key != "_nonce" } ?? [], among: service.queryNames, in: "query")
        try Self.check(body, among: bodyNames ?? [], in: "body")
        json = .object((query.members ?? []) + body)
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

    static func check(_ given: [JSON.Member], among names: [Bytes], in place: Bytes) throws(CouchError) {
        guard let stranger = given.first(where: { !names.contains($0.key) }) else { return }
        throw .badRequest("The parameter `\(stranger.key.text)` is not served in the \(place) of this request")
    }
}
