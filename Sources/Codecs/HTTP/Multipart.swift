import SquallCore

/// A body of several parts (RFC 2046, section 5.1).
package struct Multipart: Equatable {
    package struct Part: Equatable {
        package let headers: HTTPHeaders
        package let body: Bytes

        package init(_ headers: HTTPHeaders, _ body: Bytes) { (self.headers, self.body) = (headers, body) }
    }

    package enum Failure: String, Error {
        case noBoundary = "its type names no boundary"
        case truncated = "it ends before its last boundary"
        case malformedPart = "a part's head is malformed"
    }

    package var parts: [Part]

    package init(_ parts: [Part]) { self.parts = parts }

    /// `headers` are those of the message or part that it is the body of.
    package init(parsing body: Bytes, headers: HTTPHeaders) throws(Failure) {
        guard let boundary = headers.parameter("boundary", of: "content-type"), (1...70).contains(boundary.count) else {
            throw .noBoundary
        }
        let delimiter: Bytes = "\r\n--\(boundary)"
        parts = []
        // The first boundary needs no line before it.
        guard var rest = ("\r\n\(body)" as Bytes).split(at: delimiter)?.after else { throw .truncated }
        while !rest.span.starts(with: "--") {
            guard let (part, after) = rest.split(at: delimiter) else { throw .truncated }
            parts.append(try Self.part(part))
            rest = after
        }
    }

    /// `text` starts with the rest of its boundary's line.
    private static func part(_ text: Bytes) throws(Failure) -> Part {
        let (head, body) = text.split(at: "\r\n\r\n" as Bytes) ?? (text, Bytes())
        let lines = head.parts(separatedBy: "\n").map(\.trimmed)
        guard lines[0].isEmpty else { throw .malformedPart }
        var headers = HTTPHeaders()
        for line in lines where !line.isEmpty {
            guard let (name, value) = line.split(at: ":") else { throw .malformedPart }
            headers.add(name, value.trimmed)
        }
        return Part(headers, body)
    }

    /// As one part or message of the type `multipart/SUBTYPE`.
    package func encoded(as subtype: String) -> Part {
        // No content can hold its own digest.
        let boundary = Crypto.md5(Bytes(parts.flatMap { Crypto.md5($0.body) })).hex
        var body = Bytes()
        for part in parts {
            body.append("--\(boundary)\r\n")
            for piece in [part.headers.lines, "\r\n", part.body, "\r\n"] { body.append(piece) }
        }
        body.append("--\(boundary)--")
        return Part(HTTPHeaders(["Content-Type": "multipart/\(subtype); boundary=\"\(boundary)\""]), body)
    }
}

extension Bytes {
    /// What stands before and after the first separator, which must not be empty.
    @_disfavoredOverload package func split(at separator: Bytes) -> (before: Bytes, after: Bytes)? {
        var start = 0
        while let index = span.firstIndex(of: separator[0], from: start), index + separator.count <= count {
            if span.extracting(index..<index + separator.count).equals(separator.span) {
                return (slice(0..<index), slice(index + separator.count..<count))
            }
            start = index + 1
        }
        return nil
    }
}
