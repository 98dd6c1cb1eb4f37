import SquallCodecs
import SquallCore

/// Entity tags and ranges (RFC 9110, sections 13 and 14). A document's tag is its revision.
extension HTTPResponse {
    func tagged(_ tag: Bytes) -> HTTPResponse {
        var response = self
        response.headers.add("ETag", "\"\(tag)\"")
        return response
    }

    /// The same with its tag, or 304 if the reader has that already.
    func tagged(_ tag: Bytes, unlessKnownTo request: HTTPRequest) -> HTTPResponse {
        let known = request.headers["if-none-match"]?.parts(separatedBy: ",").map(\.entityTag) ?? []
        return (known.contains(tag) || known == ["*"] ? HTTPResponse(304, headers: HTTPHeaders()) : self).tagged(tag)
    }

    /// The part that the request asks for. HTTP lets a server answer any other kind of range with the whole.
    func cut(toRangeOf request: HTTPRequest) throws(CouchError) -> HTTPResponse {
        guard status == 200, request.headers["if-range"] ?? headers["etag"] == headers["etag"],
            let (unit, range) = request.headers["range"]?.split(at: "="), unit == "bytes",
            let (from, to) = range.split(at: "-"), let number = (from.isEmpty ? to : from).unsigned(),
            let last = from.isEmpty || to.isEmpty ? body.count - 1 : to.unsigned()
        else { return self }
        let start = from.isEmpty ? max(body.count - number, 0) : number
        let end = min(last + 1, body.count)
        guard start < end else {
            throw CouchError(416, "requested_range_not_satisfiable", "Requested range not satisfiable")
        }
        var part = HTTPResponse(206, headers: headers, body: body.slice(start..<end))
        part.headers.add("Content-Range", "bytes \(start)-\(end - 1)/\(body.count)")
        return part
    }
}

extension Bytes {
    /// Without its quotes, and the mark of a weak one.
    var entityTag: Bytes {
        let parts = parts(separatedBy: "\"")
        return parts.count == 3 ? parts[1] : trimmed
    }
}
