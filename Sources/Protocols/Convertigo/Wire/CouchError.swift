import SquallCodecs
import SquallCore

/// A refusal by a database, with CouchDB's status and words.
struct CouchError: Error, Equatable {
    let status: Int
    let name: String
    let reason: Bytes

    init(_ status: Int, _ name: String, _ reason: Bytes) {
        (self.status, self.name, self.reason) = (status, name, reason)
    }

    static let badRevision: CouchError = badRequest("Invalid rev format")
    static let badJSON: CouchError = badRequest("invalid UTF-8 JSON")
    static let conflict: CouchError = CouchError(409, "conflict", "Document update conflict.")
    static let corrupt: CouchError = CouchError(400, "content_md5_mismatch", "Possible message corruption.")
    static let missing: CouchError = notFound("missing")
    static let missingAttachment: CouchError = notFound("Document is missing attachment")
    static let tooDeep: CouchError = invalid("Document is nested too deeply")
    static let tooLarge: CouchError = CouchError(413, "too_large", "the request entity is too large")

    static func badRequest(_ reason: Bytes) -> CouchError { CouchError(400, "bad_request", reason) }
    static func badQuery(_ reason: Bytes) -> CouchError { CouchError(400, "query_parse_error", reason) }
    static func illegalID(_ reason: Bytes) -> CouchError { CouchError(400, "illegal_docid", reason) }
    static func invalid(_ reason: Bytes) -> CouchError { CouchError(400, "doc_validation", reason) }
    static func forbidden(_ reason: Bytes) -> CouchError { CouchError(403, "forbidden", reason) }
    static func notFound(_ reason: Bytes) -> CouchError { CouchError(404, "not_found", reason) }

    static func notServed(_ what: Bytes) -> CouchError { forbidden("\(what) is not served by FullSync") }

    static func notServed(parameter name: Bytes, in place: Bytes) -> CouchError {
        badRequest("The parameter `\(name.text)` is not served in the \(place) of this request")
    }

    static func needsOpenAccess(_ what: Bytes) -> CouchError {
        forbidden("\(what) is not served for this database, which would need access: open")
    }

    /// A design document's function did not return.
    static func hung(_ function: Bytes) -> CouchError { CouchError(500, "hung", function) }

    /// A function that was cut short ends the run. The server answers nothing more, since each feed could hang in turn.
    func reportIfHung(_ context: inout Context) { if self == .hung(reason) { context.reportHang(of: reason.text) } }

    var response: HTTPResponse { HTTPResponse(status, json: json()) }

    /// With an id, as one entry of a reply about many documents.
    func json(id: JSON? = nil, rev: JSON? = nil) -> JSON {
        JSON(members: ["id": id, "rev": rev, "error": JSON(name), "reason": .string(reason)])
    }
}

extension RevisionTree {
    /// The revision that a reader names, or else the winner.
    func found(_ revision: Bytes? = nil) throws(CouchError) -> Leaf {
        let leaf = try revision.map { text throws(CouchError) in content(of: try Revision(parsing: text)) } ?? current
        guard let leaf else { throw revision != nil || leaves.isEmpty ? .missing : .notFound("deleted") }
        return leaf
    }
}

extension Leaf {
    func attachment(_ name: Bytes) throws(CouchError) -> Attachment {
        guard let file = attachments.first(where: { $0.name == name }) else { throw .missingAttachment }
        return file
    }
}

extension JSONView {
    init(checking text: Bytes) throws(CouchError) {
        guard let view = try? JSONView(parsing: text) else { throw .badJSON }
        self = view
    }
}

extension JSON {
    init(checking text: Bytes) throws(CouchError) {
        guard let json = try? JSON(parsing: text) else { throw .badJSON }
        self = json
    }

    /// What a write is answered with.
    init(written id: Bytes, as revision: Bytes) {
        self = ["ok": .bool(true), "id": .string(id), "rev": .string(revision)]
    }

    /// The same, or else the same spelt in a string.
    var flag: Bool? {
        if case .bool(let flag) = self { return flag }
        return string.flatMap { $0 == "true" ? true : $0 == "false" ? false : nil }
    }
}
