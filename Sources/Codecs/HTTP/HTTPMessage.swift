import SquallCore

package enum HTTPError: Error, Equatable {
    case malformedStartLine
    case unsupportedVersion
    case startLineTooLong
    case malformedHeader
    case malformedHost
    case malformedLength
    case unsupportedEncoding
    case malformedChunk
    case headTooLarge
    case bodyTooLarge

    /// What a server answers.
    package var status: Int {
        switch self {
        case .malformedStartLine, .malformedHeader, .malformedHost, .malformedLength, .malformedChunk: 400
        case .bodyTooLarge: 413
        case .startLineTooLong: 414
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
    /// A request names its host, and its body cannot run until the connection ends.
    static var isRequest: Bool { get }

    init(startLine: Bytes) throws(HTTPError)
}

extension HTTPMessage {
    package var keepsAlive: Bool {
        isHTTP10 ? headers.field("connection", lists: "keep-alive") : !headers.field("connection", lists: "close")
    }

    static func isHTTP10(version: Span<UInt8>) throws(HTTPError) -> Bool {
        if version.equals("HTTP/1.1") { return false }
        guard version.count == 8, version.starts(with: "HTTP/"), version[5].isDigit, version[6] == ".",
            version[7].isDigit
        else { throw .malformedStartLine }
        guard version[5] == "1" else { throw .unsupportedVersion }
        return version[7] == "0"
    }

    /// `extra` is what the start line may take beyond 64 bytes.
    @inline(__always)
    fileprivate func encoded(statingLength: Bool, extra: Int = 0, startLine: (inout ByteWriter) -> Void) -> Bytes {
        let (lines, body) = (headers.lines, body)
        return Bytes(capacity: 104 + extra + lines.count + body.count) { output in
            startLine(&output)
            output.write("\r\n")
            output.write(lines.span)
            if statingLength {
                output.write("Content-Length: ")
                output.write(decimal: body.count)
                output.write("\r\n")
            }
            output.write("\r\n")
            output.write(body.span)
        }
    }
}

/// A request of HTTP/1.1.
public struct HTTPRequest: HTTPMessage, Equatable, Sendable {
    /// Such as `GET`.
    public let method: Bytes
    /// The path and query, percent-encoded.
    public var target: Bytes
    /// Leave out `Content-Length`, which is added as it is sent.
    public var headers: HTTPHeaders
    /// Its whole content.
    public var body: Bytes
    package let isHTTP10: Bool

    /// Makes one to send.
    public init(_ method: Bytes, _ target: Bytes, headers: HTTPHeaders = HTTPHeaders(), body: Bytes = Bytes()) {
        (self.method, self.target, self.headers, self.body, isHTTP10) = (method, target, headers, body, false)
    }

    package init(startLine: Bytes) throws(HTTPError) {
        let line = startLine.span
        let first = line.firstIndex(from: 0) { $0.equal(0x20) }
        let second = line.firstIndex(from: first + 1) { !$0.within("!", "~") }
        guard first > 0, second > first + 1, second < line.count, line[second] == " ",
            (0..<first).allSatisfy({ line[$0].isAllowedInToken })
        else { throw .malformedStartLine }
        isHTTP10 = try Self.isHTTP10(version: line.extracting(second + 1..<line.count))
        let given = startLine.slice(first + 1..<second)
        (method, target) = (startLine.slice(0..<first), line[first + 1] == "/" ? given : Self.droppingOrigin(of: given))
        (headers, body) = (HTTPHeaders(), Bytes())
    }

    /// A server takes a whole URL as a target too (RFC 9112, section 3.2.2).
    @inline(never) private static func droppingOrigin(of target: Bytes) -> Bytes {
        guard let (scheme, rest) = target.split(at: ":"), ["http", "https"].contains(scheme.lowercased),
            rest.span.starts(with: "//")
        else { return target }
        let start = (2..<rest.count).first { rest[$0].isOne(of: "/?") } ?? rest.count
        let local = rest.slice(start..<rest.count)
        return local.span.starts(with: "/") ? local : "/\(local)"
    }

    /// From the first bytes of a connection, whether or not they hold its body.
    package init?(head: Bytes) {
        var decoder = HTTPDecoder<HTTPRequest>()
        decoder.append(head)
        guard let request = (try? decoder.next()) ?? decoder.wholeHead else { return nil }
        self = request
    }

    package static var isRequest: Bool { true }
    package var mayHaveBody: Bool { true }

    /// The target without its query.
    public var path: Bytes { target.slice(0..<endOfPath) }
    package var queryText: Bytes { target.slice(min(endOfPath + 1, target.count)..<target.count) }
    package var query: Form { Form(parsing: queryText) }

    private var endOfPath: Int { target.span.firstIndex(from: 0) { $0.equal(UInt8(ascii: "?")) } }

    /// A field of the query, decoded.
    public func queryValue(_ name: StaticString) -> Bytes? { Form.value(of: name, in: queryText) }

    package func encoded() -> Bytes {
        encoded(statingLength: !body.isEmpty || method.span.equals("POST"), extra: method.count + target.count) {
            output in
            output.write(method.span)
            output.write(" ")
            output.write(target.span)
            output.write(" HTTP/1.1")
        }
    }
}

/// A response of HTTP/1.1.
public struct HTTPResponse: HTTPMessage, Equatable, Sendable {
    /// Such as 200.
    public let status: Int
    /// Leave out `Content-Length`, which is added as it is sent.
    public var headers: HTTPHeaders
    /// Its whole content.
    public var body: Bytes
    package let isHTTP10: Bool

    /// Makes one to send.
    public init(_ status: Int, headers: HTTPHeaders = HTTPHeaders(), body: Bytes = Bytes()) {
        (self.status, self.headers, self.body, isHTTP10) = (status, headers, body, false)
    }

    /// One with JSON for its body.
    public init(_ status: Int, json: JSON) {
        self.init(status, headers: .json, body: json.encoded())
    }

    /// One with plain text for its body.
    public init(_ status: Int, text: String) {
        self.init(status, headers: HTTPHeaders(["Content-Type": "text/plain; charset=utf-8"]), body: Bytes(text))
    }

    package init(startLine: Bytes) throws(HTTPError) {
        let line = startLine.span
        guard let space = line.firstIndex(of: 0x20) else { throw .malformedStartLine }
        isHTTP10 = try Self.isHTTP10(version: line.extracting(first: space))
        let code = startLine.slice(space + 1..<(line.firstIndex(of: 0x20, from: space + 1) ?? line.count))
        guard code.count == 3, let status = code.unsigned(), status >= 100 else { throw .malformedStartLine }
        (self.status, headers, body) = (status, HTTPHeaders(), Bytes())
    }

    package static var isRequest: Bool { false }
    /// Another answer to the same request follows.
    package var isInterim: Bool { status < 200 && status != 101 }
    /// Whether its status is 2xx.
    public var isSuccess: Bool { (200..<300).contains(status) }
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

    private func writeStartLine(to output: inout ByteWriter) {
        output.write("HTTP/1.1 ")
        output.write(decimal: status)
        output.write(" ")
        output.write(reason)
    }

    private var reason: StaticString {
        switch status {
        case 100: "Continue"
        case 101: "Switching Protocols"
        case 200: "OK"
        case 201: "Created"
        case 202: "Accepted"
        case 204: "No Content"
        case 400: "Bad Request"
        case 401: "Unauthorized"
        case 403: "Forbidden"
        case 404: "Not Found"
        case 405: "Method Not Allowed"
        case 408: "Request Timeout"
        case 409: "Conflict"
        case 412: "Precondition Failed"
        case 413: "Content Too Large"
        case 414: "URI Too Long"
        case 415: "Unsupported Media Type"
        case 426: "Upgrade Required"
        case 431: "Request Header Fields Too Large"
        case 500: "Internal Server Error"
        case 501: "Not Implemented"
        case 503: "Service Unavailable"
        case 505: "HTTP Version Not Supported"
        default: ""
        }
    }
}
