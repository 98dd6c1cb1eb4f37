import SquallCore

/// The opening handshake of RFC 6455, section 4.
package enum WebSocketHandshake {
    package static func makeKey(using random: inout RandomStream) -> Bytes { Crypto.base64(random.bytes(16)) }

    package static func request(host: Bytes, target: Bytes, key: Bytes) -> HTTPRequest {
        HTTPRequest(
            "GET", target,
            headers: HTTPHeaders([
                "Host": host, "Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Key": key,
                "Sec-WebSocket-Version": "13",
            ]))
    }

    package static func isRequested(by request: HTTPRequest) -> Bool {
        request.headers.field("upgrade", lists: "websocket")
    }

    /// Status 101, or the refusal.
    package static func response(to request: HTTPRequest) -> HTTPResponse {
        guard request.method.span.equals("GET"), !request.isHTTP10, isUpgrade(request.headers),
            request.headers["host"] != nil, let key = request.headers["sec-websocket-key"], isKey(key)
        else { return HTTPResponse(400, text: "Malformed WebSocket handshake") }
        guard request.headers.field("sec-websocket-version", lists: "13") else {
            return HTTPResponse(426, headers: HTTPHeaders(["Sec-WebSocket-Version": "13"]))
        }
        return HTTPResponse(
            101,
            headers: HTTPHeaders([
                "Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": proof(for: key),
            ]))
    }

    /// Whether the response accepts the request with this key, which asked for no extension or subprotocol.
    package static func isAccepted(by response: HTTPResponse, key: Bytes) -> Bool {
        response.status == 101 && isUpgrade(response.headers)
            && response.headers["sec-websocket-accept"] == proof(for: key)
            && response.headers["sec-websocket-extensions"] == nil && response.headers["sec-websocket-protocol"] == nil
    }

    private static func isUpgrade(_ headers: HTTPHeaders) -> Bool {
        headers.field("upgrade", lists: "websocket") && headers.field("connection", lists: "upgrade")
    }

    /// Sixteen bytes in base 64.
    private static func isKey(_ key: Bytes) -> Bool {
        key.count == 24 && key.span.extracting(last: 2).equals("==")
            && key.prefix(22).allSatisfy { $0.isLetter || $0.isDigit || $0.isOne(of: "+/") }
    }

    private static func proof(for key: Bytes) -> Bytes {
        var message = [UInt8](capacity: 64)
        message.append(key)
        message.append(text: "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")
        return Crypto.base64(Crypto.sha1(Bytes(message)))
    }
}
