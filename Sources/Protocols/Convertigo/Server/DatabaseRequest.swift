import SquallCodecs
import SquallCore

/// A request that a database is to answer, with its body inflated and its parameters checked.
struct DatabaseRequest {
    let service: Service
    let http: HTTPRequest
    let route: Route
    let parameters: Parameters
    let user: Bytes?

    init(_ request: HTTPRequest, for service: Service, at route: Route, by user: Bytes?) throws(CouchError) {
        guard route.id.span.firstInvalidUTF8 == nil else { throw .illegalID("Document id must be valid UTF-8") }
        guard route.attachment.span.firstInvalidUTF8 == nil else {
            throw .badRequest("Attachment name is not UTF-8 encoded")
        }
        self.service = service
        self.route = route
        self.user = user
        http = try request.inflated()
        parameters = try Parameters(http, for: service)
    }

    /// The revision that a write replaces, which its body, its query and `If-Match` may each name.
    func parent(inBody: Revision? = nil) throws(CouchError) -> Revision? {
        let texts = [parameters["rev"], http.headers["if-match"]?.entityTag].compactMap { $0 }
        let named =
            try texts.map { text throws(CouchError) in try Revision(parsing: text) } + [inBody].compactMap { $0 }
        guard named.allSatisfy({ $0 == named[0] }) else {
            throw .badRequest("Document rev from request body, query string and etag have different values")
        }
        return named.first
    }
}

extension HTTPRequest {
    func inflated() throws(CouchError) -> HTTPRequest {
        guard let encoding = headers["content-encoding"], encoding != "identity" else { return self }
        guard encoding == "gzip" else {
            throw CouchError(415, "bad_content_type", "Only gzip and identity content-encodings are supported")
        }
        guard let plain = try? Zlib.inflated(body, from: .gzip, limit: .mebibytes(128)) else {
            throw .badRequest("The body is not gzip, or is too large")
        }
        return HTTPRequest(method, target, headers: headers, body: plain)
    }

    /// The body of a POST to a database or to one of its services.
    func jsonObject() throws(CouchError) -> JSONView {
        guard headers.mediaType == "application/json" else {
            throw CouchError(415, "bad_content_type", "Content-Type must be application/json")
        }
        let json = try JSONView(checking: body)
        guard json.members != nil else { throw .badRequest("Request body must be a JSON object") }
        return json
    }
}
