import SquallCodecs
import SquallCore

/// Which pages may call a server from a browser, by the CORS protocol of the Fetch standard.
///
/// An ``HTTPServer`` that has a policy answers preflights itself, and adds the policy's headers to its owner's answers.
/// A request without an `Origin` is not touched.
package struct CORSPolicy {
    private static let option: Key<Texts?> = Key(
        "allowed_origins", .texts, "Origins whose pages may call it, besides those on loopback; * is any"
    ).refusing { settings in
        settings[option]?.all.first { $0 != "*" && $0 != "null" && WebOrigin($0) == nil }.map {
            "has '\($0.text)', which is no origin; write SCHEME://HOST or SCHEME://HOST:PORT, with no path or last slash"
        }
    }

    private let allowed: [Bytes]
    private let exposedHeaders: Bytes?

    /// `exposedHeaders` lists those that a page may read, beyond the few that it always can.
    package init(_ read: inout OptionReader, exposedHeaders: Bytes? = nil) {
        allowed = read(Self.option)?.all ?? []
        self.exposedHeaders = exposedHeaders
    }

    /// The answer to a request that the server's owner is not to see: a preflight, or one from a page that is not allowed.
    func intercept(_ request: HTTPRequest) -> HTTPResponse? {
        guard let origin = request.headers["origin"] else { return nil }
        guard allows(origin) else {
            // A browser sends a form without asking first, so withholding the answer would not keep it from taking effect.
            guard request.isPreflight || request.isCrossSite && !WebSocketHandshake.isRequested(by: request) else {
                return nil
            }
            let reason = "Pages from \(origin.text) are not allowed; add that to the node's \(Self.option.field.name)"
            return HTTPResponse(403, json: ["error": "forbidden", "reason": JSON(reason)])
        }
        guard request.isPreflight else { return nil }
        // Whatever is asked for is granted, so that the page can read the owner's own refusal of it.
        var headers = HTTPHeaders(["Access-Control-Max-Age": "600"])
        headers.copy("access-control-request-method", of: request, as: "Access-Control-Allow-Methods")
        headers.copy("access-control-request-headers", of: request, as: "Access-Control-Allow-Headers")
        headers.copy("access-control-request-private-network", of: request, as: "Access-Control-Allow-Private-Network")
        return HTTPResponse(204, headers: headers)
    }

    /// Lets the page that made the request read the response, if it may.
    func addHeaders(to response: inout HTTPResponse, for request: HTTPRequest) {
        guard let origin = request.headers["origin"] else { return }
        response.headers.add("Vary", "Origin")
        guard allows(origin) else { return }
        response.headers.add("Access-Control-Allow-Origin", origin)
        response.headers.add("Access-Control-Allow-Credentials", "true")
        if let exposedHeaders { response.headers.add("Access-Control-Expose-Headers", exposedHeaders) }
    }

    private func allows(_ text: Bytes) -> Bool {
        // Any page can make its origin `null`, so that is no loopback origin even for a local file.
        guard let origin = WebOrigin(text) else {
            return text == "null" && allowed.contains { $0 == "*" || $0 == text }
        }
        return origin.isLoopback || allowed.contains { $0 == "*" || WebOrigin($0) == origin }
    }
}

extension HTTPRequest {
    /// Whether a browser is asking if its page may send a request. That is no message of any protocol.
    package var isPreflight: Bool {
        method.span.equals("OPTIONS") && headers["origin"] != nil && headers["access-control-request-method"] != nil
    }

    /// Whether a browser says that its page is on another site. It says so only to loopback and over TLS.
    package var isCrossSite: Bool { headers["origin"] != nil && headers["sec-fetch-site"] == "cross-site" }
}

extension HTTPHeaders {
    fileprivate mutating func copy(_ name: StaticString, of request: HTTPRequest, as newName: Bytes) {
        if let value = request.headers[name] { add(newName, value) }
    }
}
