import SquallCore

package enum HTTPError: Error, Equatable {
    case malformedStartLine
    case unsupportedVersion
    case malformedHeader
    case malformedLength
    case unsupportedEncoding
    case malformedChunk
    case headTooLarge
    case bodyTooLarge

    /// What a server answers.
    package var status: Int {
        switch self {
        case .malformedStartLine, .malformedHeader, .malformedLength, .malformedChunk: 400
        case .bodyTooLarge: 413
        case .headTooLarge: 431
        case .unsupportedEncoding: 501
        case .unsupportedVersion: 505
        }
    }
}

/// What requests and responses have in common (RFC 9112).
package protocol HTTPMessage {
    var headers: HTTPHeaders { get set }
    var body: Bytes { get set }
    var isHTTP10: Bool { get }
    /// False if the start line rules out a body, whatever the headers say.
    var mayHaveBody: Bool { get }
    /// Whether a body of no stated length runs until the connection ends, as opposed to being empty.
    static var bodyMayRunToEnd: Bool { get }

    init(startLine: Bytes) throws(HTTPError)
}

extension HTTPMessage {
    package var keepsAlive: Bool {
        isHTTP10 ? headers.field("connection", lists: "keep-alive") : !headers.field("connection", lists: "close")
    }

    static func isHTTP10(version: Bytes) throws(HTTPError) -> Bool {
        if version.span.equals("HTTP/1.1") { return false }
        if version.span.equals("HTTP/1.0") { return true }
        throw version.span.starts(with: "HTTP/") ? .unsupportedVersion : .malformedStartLine
    }

    fileprivate func encoded(statingLength: Bool, startLine: (inout [UInt8]) -> Void) -> Bytes {
        var output = [UInt8](capacity: 128 + headers.lines.count + body.count)
        startLine(&output)
        output.append(text: "\r\n")
        output.append(headers.lines)
        if statingLength { output.append(text: "Content-Length: \(body.count)\r\n") }
        output.append(text: "\r\n")
        output.append(body)
        return Bytes(output)
    }
}

package struct HTTPRequest: HTTPMessage, Equatable, Sendable {
    package let method: Bytes
    /// The path and query, percent-encoded.
    package var target: Bytes
    package var headers: HTTPHeaders = HTTPHeaders()
    package var body: Bytes = Bytes()
    package private(set) var isHTTP10: Bool = false

    package init(_ method: Bytes, _ target: Bytes, headers: HTTPHeaders, body: Bytes = Bytes()) {
        self.method = method
        self.target = target
        self.headers = headers
        self.body = body
    }

    package init(startLine: Bytes) throws(HTTPError) {
        guard let (method, rest) = startLine.split(at: " "), let (target, version) = rest.split(at: " "),
            !method.isEmpty, method.allSatisfy(\.isAllowedInToken),
            !target.isEmpty, target.allSatisfy({ (0x21..<0x7f).contains($0) })
        else { throw .malformedStartLine }
        self.method = method
        self.target = target
        isHTTP10 = try Self.isHTTP10(version: version)
    }

    /// From the first bytes of a connection, whether or not they hold its body.
    package init?(head: Bytes) {
        var decoder = HTTPDecoder<HTTPRequest>()
        decoder.append(head)
        guard let request = (try? decoder.next()) ?? decoder.wholeHead else { return nil }
        self = request
    }

    package static var bodyMayRunToEnd: Bool { false }
    package var mayHaveBody: Bool { true }

    package var path: Bytes { target.split(at: "?")?.before ?? target }
    package var query: Form { Form(parsing: target.split(at: "?")?.after ?? Bytes()) }

    package func queryValue(_ name: StaticString) -> Bytes? {
        target.split(at: "?").flatMap { Form.value(of: name, in: $0.after) }
    }

    package func encoded() -> Bytes {
        encoded(statingLength: !body.isEmpty || method.span.equals("POST")) { output in
            output.append(method)
            output.append(0x20)
            output.append(target)
            output.append(text: " HTTP/1.1")
        }
    }
}

package struct HTTPResponse: HTTPMessage, Equatable, Sendable {
    private static let reasons: [Int: String] = [
        100: "Continue", 101: "Switching Protocols", 200: "OK", 201: "Created", 202: "Accepted", 204: "No Content",
        400: "Bad Request", 401: "Unauthorized", 403: "Forbidden",
        404: "Not Found", 405: "Method Not Allowed", 408: "Request Timeout", 409: "Conflict",
        412: "Precondition Failed",
        413: "Content Too Large", 415: "Unsupported Media Type", 426: "Upgrade Required",
        431: "Request Header Fields Too Large", 500: "Internal Server Error", 501: "Not Implemented",
        503: "Service Unavailable",
        505: "HTTP Version Not Supported",
    ]

    package let status: Int
    package var headers: HTTPHeaders = HTTPHeaders()
    package var body: Bytes = Bytes()
    package private(set) var isHTTP10: Bool = false

    package init(_ status: Int, headers: HTTPHeaders, body: Bytes = Bytes()) {
        self.status = status
        self.headers = headers
        self.body = body
    }

    package init(_ status: Int, json: JSON) {
        self.init(status, headers: HTTPHeaders(["Content-Type": "application/json"]), body: json.encoded())
    }

    package init(_ status: Int, text: String) {
        self.init(status, headers: HTTPHeaders(["Content-Type": "text/plain; charset=utf-8"]), body: Bytes(text))
    }

    package init(startLine: Bytes) throws(HTTPError) {
        guard let (version, rest) = startLine.split(at: " ") else { throw .malformedStartLine }
        isHTTP10 = try Self.isHTTP10(version: version)
        let code = rest.split(at: " ")?.before ?? rest
        guard code.count == 3, let status = code.unsigned(), status >= 100 else { throw .malformedStartLine }
        self.status = status
    }

    package static var bodyMayRunToEnd: Bool { true }
    package var isSuccess: Bool { (200..<300).contains(status) }
    package var mayHaveBody: Bool { status >= 200 && status != 204 && status != 304 }

    package func encoded() -> Bytes { encoded(statingLength: mayHaveBody, startLine: writeStartLine) }

    /// For a body that follows as ``chunk(_:)``s.
    package func encodedHead() -> Bytes {
        var head = HTTPResponse(status, headers: headers)
        head.headers.add("Transfer-Encoding", "chunked")
        return head.encoded(statingLength: false, startLine: writeStartLine)
    }

    /// An empty one ends the body.
    package static func chunk(_ bytes: Bytes) -> Bytes { "\(String(bytes.count, radix: 16))\r\n\(bytes)\r\n" }

    private func writeStartLine(to output: inout [UInt8]) {
        output.append(text: "HTTP/1.1 \(status) \(Self.reasons[status] ?? "")")
    }
}
