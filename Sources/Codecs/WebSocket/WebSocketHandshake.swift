import SquallCore

/// The opening handshake of RFC 6455, section 4.
package enum WebSocketHandshake {
    /// Sixteen random bytes in base 64.
    package typealias Key = InlineArray<24, UInt8>

    /// What both sides say.
    private static var upgrade: StaticString { "Upgrade: websocket\r\nConnection: Upgrade\r\n" }

    package static func makeKey(using random: inout RandomStream) -> Key {
        let nonce = InlineArray<16, UInt8> { _ in UInt8(random.next() >> 56) }
        return Crypto.base64(nonce.span)
    }

    /// As it is sent.
    package static func request(host: Bytes, target: Bytes, key: Span<UInt8>, headers: HTTPHeaders = HTTPHeaders())
        -> Bytes
    {
        let (hostField, keyField): (Bytes, Bytes) = ("Host", "Sec-WebSocket-Key")
        return Bytes(capacity: 120 + target.count + host.count + key.count + headers.lines.count) { output in
            output.write("GET ")
            output.write(target.span)
            output.write(" HTTP/1.1\r\n")
            output.write(field: hostField.span, host.span)
            output.write(field: keyField.span, key)
            output.write(upgrade)
            output.write("Sec-WebSocket-Version: 13\r\n")
            output.write(headers.lines.span)
            output.write("\r\n")
        }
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
            return HTTPResponse(426, headers: HTTPHeaders(["Sec-WebSocket-Version": "13"]))
        }
        return nil
    }

    /// Whether it is sound but for naming one of the last drafts, whose frames are the same and which a server may take.
    package static func isOfLateDraft(_ request: HTTPRequest) -> Bool {
        refusal(of: request)?.status == 426 && ["7", "8"].contains(request.headers["sec-websocket-version"])
    }

    /// The answer to a sound request, as it is sent.
    package static func acceptance(of request: HTTPRequest) -> Bytes {
        let key = request.headers["sec-websocket-key"] ?? Bytes()
        let proof = proof(for: key.span)
        return Bytes(capacity: 129) { output in
            output.write("HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: ")
            output.write(proof.span)
            output.write("\r\n")
            output.write(upgrade)
            output.write("\r\n")
        }
    }

    /// Whether the response accepts the request, with no extension or subprotocol that it did not offer.
    package static func isAccepted(by response: HTTPResponse, request: HTTPRequest) -> Bool {
        guard let key = request.headers["sec-websocket-key"], isKey(key) else { return false }
        return isAccepted(by: response, key: key.span, offers: request.headers)
    }

    /// The same, for a request with this key and these further headers.
    package static func isAccepted(by response: HTTPResponse, key: Span<UInt8>, offers: HTTPHeaders) -> Bool {
        func names(ofExtensions list: Bytes?) -> [Bytes] {
            list?.items.map { $0.parts(separatedBy: ";")[0].trimmed } ?? []
        }
        if let chosen = response.headers["sec-websocket-protocol"],
            offers["sec-websocket-protocol"]?.items.contains(chosen) != true
        {
            return false
        }
        if let chosen = response.headers["sec-websocket-extensions"],
            !names(ofExtensions: chosen).allSatisfy(
                names(ofExtensions: offers["sec-websocket-extensions"]).contains)
        {
            return false
        }
        guard response.status == 101, response.headers.field("connection", lists: "upgrade"),
            let upgrade = response.headers["upgrade"], let given = response.headers["sec-websocket-accept"]
        else { return false }
        let proof = proof(for: key)
        return upgrade.span.equalsIgnoringCase("websocket") && given.span.equals(proof.span)
    }

    /// Sixteen bytes in base 64.
    private static func isKey(_ key: Bytes) -> Bool {
        key.count == 24 && key.span.extracting(last: 2).equals("==")
            && key.span.firstIndex(from: 0) {
                !($0.within("a", "z") | $0.within("A", "Z") | $0.within("/", "9") | $0.within("+", "+"))
            } == 22
    }

    private static func proof(for key: Span<UInt8>) -> InlineArray<28, UInt8> {
        let suffix: Bytes = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        return Crypto.sha1InBase64(key, suffix.span)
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
