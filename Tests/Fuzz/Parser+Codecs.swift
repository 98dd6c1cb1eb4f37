import SquallCodecs
import SquallCore

/// The codecs of SquallCodecs. What they read must mean the same when written again, and however it was cut.
extension Parser {
    static let codecs: [Parser] = [json, http, webSocket, socketIO, multipart, xml, resp]

    private static let json: Parser = Parser("json") {
        (Traffic.ofAll.bodies + Traffic.ofAll.payloads).sampled + [#"[1.5e-3, "\ud83d\ude00\n", {"a": [null, true]}]"#]
    } read: { input in
        var members = JSONMembers()
        let isObject = succeeds { while try members.next(in: input.span) != nil {} }
        var elements = 0
        let isArray = succeeds { try JSONElements.forEach(in: input.span) { _ in elements += 1 } }
        _ = decodedAlikeHoweverCut(input, JSONDecoder(limit: .mebibytes(1)))
        guard let value = try? JSON(parsing: input) else { return false }
        precondition((try? JSON(parsing: value.encoded())) == value)
        precondition((isArray ? elements : nil) == value.elements?.count && isObject == (value.members != nil))
        return true
    }

    private static let http: Parser = Parser("http") {
        (Traffic.ofAll.requests + Traffic.ofAll.responses).sampled + [
            "POST /a?b=%41+c HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n3;x=y\r\nabc\r\n0\r\nT: v\r\n\r\n"
        ]
    } read: { input in
        let requests = decodedAlikeHoweverCut(input, HTTPDecoder<HTTPRequest>())
        for request in requests {
            _ = (request.query.encoded(), request.keepsAlive, WebSocketHandshake.refusal(of: request))
        }
        return decodedAlikeHoweverCut(input, HTTPDecoder<HTTPResponse>()).count + requests.count > 0
    }

    private static let webSocket: Parser = Parser("websocket") {
        // The last is "Hello", compressed.
        Traffic.ofAll.frames.sampled + [Bytes([0xc1, 0x07, 0xf2, 0x48, 0xcd, 0xc9, 0xc9, 0x07, 0x00])]
    } read: { input in
        func decoder(expectsMask: Bool) -> WebSocketDecoder {
            var decoder = WebSocketDecoder(expectsMask: expectsMask, limit: .mebibytes(1))
            decoder.allowCompression()
            return decoder
        }
        return [true, false].flatMap { decodedAlikeHoweverCut(input, decoder(expectsMask: $0)) }.count > 0
    }

    private static let resp: Parser = Parser("resp") {
        [RESP(command: ["PUBLISH", "a", "{}"]).encoded(), "+OK\r\n:1\r\n$-1\r\n-ERR no\r\n"]
    } read: { input in
        !decodedAlikeHoweverCut(input, RESPDecoder()).isEmpty
    }

    /// A line is a message, which is binary unless it starts with a digit.
    private static let socketIO: Parser = Parser("socketio") {
        Traffic.of("databridges").payloads.sampled.map { "\($0)\n\u{4}attachment" }
    } read: { input in
        SocketIO.Revision.allCases.flatMap { revision in
            var decoder = SocketIO.Decoder(revision)
            return input.parts(separatedBy: "\n").compactMap {
                (try? $0.first?.isDigit == true ? decoder.read(text: $0) : decoder.read(binary: $0))?.text
            }
        }.count > 0
    }

    /// The first line is the content's type.
    private static let multipart: Parser = Parser("multipart") {
        let whole = Multipart([.init(.json, #"{"_id":"a"}"#), .init(HTTPHeaders(), "\r\n--PNG")]).encoded(as: "related")
        return ["\(whole.headers["content-type"] ?? "")\n\(whole.body)"]
    } read: { input in
        guard let (type, body) = input.split(at: "\n"), !type.contains(0x0d),
            let whole = try? Multipart(parsing: body, headers: HTTPHeaders(["Content-Type": type]))
        else { return false }
        let again = whole.encoded(as: "mixed")
        precondition(
            (try? Multipart(parsing: again.body, headers: again.headers))?.parts.map(\.body) == whole.parts.map(\.body))
        return true
    }

    private static let xml: Parser = Parser("xml") {
        [#"<?xml version="1.0"?><!-- c --><a b='&lt;&#x41;' c="d"><e/>text &amp; <![CDATA[<more>]]><f>&#233;</f></a>"#]
    } read: { input in
        guard let element = try? XMLElement(parsing: input) else { return false }
        precondition(succeeds { try XMLElement(parsing: element.encoded()) })
        return true
    }

    /// Returns the messages before any error.
    private static func decodedAlikeHoweverCut<Decoder: ByteDecoder>(
        _ input: Bytes, _ fresh: @autoclosure () -> Decoder
    ) -> [Decoder.Message]
    where Decoder.Message: Equatable {
        let readings = [max(input.count, 1), 7].map { size in
            var (decoder, messages) = (fresh(), [Decoder.Message]())
            _ = succeeds {
                for start in stride(from: 0, to: input.count, by: size) {
                    decoder.append(Bytes(Array(input.slice(start..<min(start + size, input.count)))))
                    while let message = try decoder.next() { messages.append(message) }
                }
            }
            return messages
        }
        precondition(readings[0] == readings[1])
        return readings[0]
    }
}
