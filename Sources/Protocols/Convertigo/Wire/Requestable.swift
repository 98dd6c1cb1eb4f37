import SquallCodecs
import SquallCore

/// What a call names.
enum Requestable {
    enum Verb: String, CaseIterable {
        case create, reset, destroy, get, post, delete, all, view, sync
        case putAttachment = "put_attachment"
        case getAttachment = "get_attachment"
        case deleteAttachment = "delete_attachment"
        case pull = "replicate_pull"
        case push = "replicate_push"

        /// Empty unless it replicates.
        var directions: [Direction] {
            self == .sync ? [.pull, .push] : self == .pull ? [.pull] : self == .push ? [.push] : []
        }
    }

    /// A sequence or a transaction, as the fields of a form.
    case remote([(name: Bytes, value: Bytes)])
    /// An empty name means the default database.
    case local(database: Bytes, Verb)

    init(_ text: Bytes) throws(CallError) {
        let isLocal = text.span.starts(with: "fs://")
        let parts = text.slice((isLocal ? 5 : 0)..<text.count).parts(separatedBy: ".")
        guard (2...(isLocal ? 2 : 3)).contains(parts.count), !parts.dropFirst().contains(where: \.isEmpty) else {
            let forms = "[PROJECT].SEQUENCE, [PROJECT].CONNECTOR.TRANSACTION or fs://[DATABASE].VERB"
            throw CallError("invalid_requestable", "'\(text)' is not \(forms)")
        }
        guard isLocal else {
            let names: [Bytes] =
                parts.count == 2 ? ["__project", "__sequence"] : ["__project", "__connector", "__transaction"]
            self = .remote(zip(names, parts).filter { !$1.isEmpty }.map { ($0, $1) })
            return
        }
        guard let verb = Verb(rawValue: parts[1].text) else {
            let verbs = Verb.allCases.map(\.rawValue).joined(separator: ", ")
            throw CallError("unknown_verb", "'\(parts[1])' is none of \(verbs)")
        }
        self = .local(database: parts[0], verb)
    }
}

enum Direction: String, CaseIterable {
    case pull, push
}

extension Form {
    /// The fields of a call or of a batch of logs, from its query and its body.
    init(of request: HTTPRequest) throws(CouchError) {
        guard request.headers.mediaType == "multipart/form-data" else {
            self.init(fields: request.query.fields + Form(parsing: request.body).fields)
            return
        }
        let fields = try Multipart.Part(request).parts().compactMap { part in
            part.headers.parameter("name", of: "content-disposition").map { (name: $0, value: part.body) }
        }
        self.init(fields: request.query.fields + fields)
    }

    /// `SEQUENCE` or `CONNECTOR.TRANSACTION`.
    var requestable: Bytes? {
        guard let connector = self["__connector"], let transaction = self["__transaction"] else {
            return self["__sequence"]
        }
        return self["__sequence"] ?? "\(connector).\(transaction)"
    }
}
