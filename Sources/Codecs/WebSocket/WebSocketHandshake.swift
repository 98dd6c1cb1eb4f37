import SquallCore

/// The opening handshake of RFC 6455, section 4.
package enum WebSocketHandshake {
    /// What every handshake says, written once.
    private static let upgrade: HTTPHeaders = HTTPHeaders(["Upgrade": "websocket", "Connection": "Upgrade"])
    private static let version: HTTPHeaders = HTTPHeaders(["Sec-WebSocket-Version": "13"])

    package static func makeKey(using random: inout RandomStream) -> Bytes { Crypto.base64(Bytes(random.bytes(16))) }

    package static func request(host: Bytes, target: Bytes, key: Bytes, headers: HTTPHeaders = HTTPHeaders())
        -> HTTPRequest
    {
        HTTPRequest(
            "GET", target,
            headers: HTTPHeaders(["Host": host, "Sec-WebSocket-Key": key], followedBy: upgrade, version, headers))
    }

    package static func isRequested(by request: HTTPRequest) -> Bool {
        request.headers.field("upgrade", lists: "websocket")
    }

    /// Nil for a sound request.
    package static func refusal(of request: HTTPRequest) -> HTTPResponse? {
        guard request.method.span.equals("GET"), !request.isHTTP10, isRequested(by: request),
            request.headers.field("connection", lists: "upgrade"), request.headers["host"] != nil,
            let key = request.headers["sec-websocket-key"], isKey(key)
        else { return HTTPResponse(400, text: "Malformed WebSocket handshake") }
        guard request.headers["sec-websocket-version"] == "13" else {
            return HTTPResponse(426, headers: version)
        }
        return nil
    }

    /// Whether it is sound but for naming one of the last drafts, whose frames are the same and which a server may take.
    package static func isOfLateDraft(_ request: HTTPRequest) -> Bool {
        refusal(of: request)?.status == 426 && ["7", "8"].contains(request.headers["sec-websocket-version"])
    }

    /// Status 101, or the refusal.
    package static func response(to request: HTTPRequest) -> HTTPResponse {
        if let refusal = refusal(of: request) { return refusal }
        let proof = proof(for: request.headers["sec-websocket-key"] ?? Bytes())
        return HTTPResponse(
            101, headers: HTTPHeaders(["Sec-WebSocket-Accept": proof], followedBy: upgrade))
    }

    /// Whether the response accepts the request, with no extension or subprotocol that it did not offer.
    package static func isAccepted(by response: HTTPResponse, request: HTTPRequest) -> Bool {
        func names(ofExtensions list: Bytes?) -> [Bytes] {
            list?.items.map { $0.parts(separatedBy: ";")[0].trimmed } ?? []
        }
        if let chosen = response.headers["sec-websocket-protocol"],
            request.headers["sec-websocket-protocol"]?.items.contains(chosen) != true
        {
            return false
        }
        if let chosen = response.headers["sec-websocket-extensions"],
            !names(ofExtensions: chosen).allSatisfy(
                names(ofExtensions: request.headers["sec-websocket-extensions"]).contains)
        {
            return false
        }
        let isWebSocket = response.headers["upgrade"].map { $0.span.equalsIgnoringCase("websocket") } ?? false
        return response.status == 101 && isWebSocket
            && response.headers.field("connection", lists: "upgrade")
            && response.headers["sec-websocket-accept"] == request.headers["sec-websocket-key"].map(proof)
    }

    /// Sixteen bytes in base 64.
    private static func isKey(_ key: Bytes) -> Bool {
        key.count == 24 && key.span.extracting(last: 2).equals("==")
            && key.span.firstIndex(from: 0) {
                !($0.within("a", "z") | $0.within("A", "Z") | $0.within("/", "9") | $0.within("+", "+"))
            } == 22
    }

    private static func proof(for key: Bytes) -> Bytes {
        let proof = Crypto.sha1InBase64(key, "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")
        return Bytes(copying: proof.span)
    }
}

extension HTTPResponse {
    /// Whether it switches to a protocol that the request offered and that is not WebSocket, such as HTTP/2.
    package func leavesForOtherProtocol(offeredBy request: HTTPRequest?) -> Bool {
        guard status == 101, !headers.field("upgrade", lists: "websocket"), let request,
            let offers = request.headers["upgrade"]?.lowercased.items
        else { return false }
        guard let chosen = headers["upgrade"]?.lowercased.items.first else {
            return !WebSocketHandshake.isRequested(by: request)
        }
        return offers.contains(chosen)
    }

    package var agreesOnCompression: Bool { headers["sec-websocket-extensions"] != nil && unknownExtensions == nil }

    /// The extensions that it agrees on, unless that is just permessage-deflate.
    package var unknownExtensions: Bytes? {
        headers["sec-websocket-extensions"].flatMap { list in
            list.parts(separatedBy: ";")[0].trimmed.span.equalsIgnoringCase("permessage-deflate")
                && list.split(at: ",") == nil ? nil : list
        }
    }
}
