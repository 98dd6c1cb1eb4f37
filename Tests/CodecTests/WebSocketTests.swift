import SquallCodecs
import SquallCore
import Testing

struct WebSocketTests {
    let client = WebSocketDecoder(expectsMask: false, limit: .kibibytes(100))
    let server = WebSocketDecoder(expectsMask: true, limit: .kibibytes(100))

    /// RFC 6455, section 5.7.
    @Test func agreesWithTheExamplesOfTheRFC() {
        let masked: [UInt8] = [0x81, 0x85, 0x37, 0xfa, 0x21, 0x3d, 0x7f, 0x9f, 0x4d, 0x51, 0x58]
        #expect(Array(WebSocketFrame.encode(.text, "Hello", mask: 0x37fa_213d)) == masked)
        #expect(
            Array(WebSocketFrame.encode(.binary, Bytes(Array(repeating: 0, count: 256))).prefix(4)) == [
                0x82, 0x7e, 1, 0,
            ])
        verify(server, reads: [masked], as: .success([.text("Hello")]))
    }

    @Test func joinsFragmentsAroundControlFrames() {
        // The character é is split between two fragments.
        let frames: [[UInt8]] = [
            [0x01, 2, 0x48, 0xc3], [0x89, 1, 0x21], [0x00, 0], [0x80, 1, 0xa9], [0x8a, 0], [0x88, 3, 0x10, 0x04, 0x78],
            [0x88, 0],
        ]
        verify(
            client, reads: frames,
            as: .success([
                .ping("!"), .text("Hé"), .pong(""), .close(code: 4100, reason: "x"), .close(code: nil, reason: ""),
            ]))
    }

    @Test(arguments: [0, 1, 7, 8, 9, 125, 126, 65_535, 65_536]) func readsWhatItWrites(length: Int) {
        var random = RandomStream(seed: 1)
        let payload = Bytes(random.bytes(length))
        verify(
            server, reads: [Array(WebSocketFrame.encode(.binary, payload, mask: 0x0102_0304))],
            as: .success([.binary(payload)]))
    }

    @Test(
        arguments: [
            ([0xc1, 0], WebSocketError.reservedBits), ([0x83, 0], .unknownOpcode),
            ([0x81, 0x80, 0, 0, 0, 0], .wrongMasking),
            ([0x09, 0], .malformedControlFrame), ([0x89, 126, 0, 126], .malformedControlFrame),
            ([0x88, 1, 3], .malformedControlFrame),
            ([0x80, 0], .unexpectedContinuation), ([0x01, 0, 0x81, 0], .interruptedMessage),
            ([0x81, 126, 0, 5], .malformedLength),
            ([0x82, 127, 0x80, 0, 0, 0, 0, 0, 0, 0], .malformedLength),
            ([0x82, 127, 0, 0, 0, 1, 0, 0, 0, 0], .tooLarge),
            ([0x88, 2, 0x03, 0xed], .invalidCloseCode), ([0x81, 1, 0xff], .invalidText),
            ([0x88, 3, 0x03, 0xe8, 0xff], .invalidText),
        ] as [([UInt8], WebSocketError)])
    func refuses(bytes: [UInt8], error: WebSocketError) { verify(client, reads: [bytes], as: .failure(error)) }

    @Test func fragmentsCountTowardsTheLimit() {
        verify(
            WebSocketDecoder(expectsMask: false, limit: ByteCount(3)), reads: [[0x02, 2, 0, 0], [0x80, 2]],
            as: .failure(.tooLarge))
    }

    func request(key: Bytes = "AAAAAAAAAAAAAAAAAAAAAA==", headers: HTTPHeaders = HTTPHeaders()) throws -> HTTPRequest {
        let head = WebSocketHandshake.request(host: "h", target: "/", key: key.span, headers: headers)
        return try #require(HTTPRequest(head: head))
    }

    func acceptance(of request: HTTPRequest) throws -> HTTPResponse {
        var decoder = HTTPDecoder<HTTPResponse>()
        decoder.append(WebSocketHandshake.acceptance(of: request))
        let response = try decoder.next()
        return try #require(response)
    }

    /// RFC 6455, section 1.3.
    @Test func theHandshakeProvesTheKey() throws {
        let sample = try request(key: "dGhlIHNhbXBsZSBub25jZQ==")
        let response = try acceptance(of: sample)
        #expect(WebSocketHandshake.refusal(of: sample) == nil)
        #expect(response.headers["sec-websocket-accept"] == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
        #expect(WebSocketHandshake.isAccepted(by: response, request: sample))
        #expect(try !WebSocketHandshake.isAccepted(by: response, request: request()))
        #expect(try WebSocketHandshake.refusal(of: request(key: "short"))?.status == 400)
    }

    @Test func aHostStartsNoLineOfItsOwn() throws {
        let key: Bytes = "AAAAAAAAAAAAAAAAAAAAAA=="
        let head = WebSocketHandshake.request(host: "h\r\nCookie:x", target: "/", key: key.span)
        #expect(head.text.contains("Host: h  Cookie:x\r\n"))
    }

    @Test(arguments: [
        ("Sec-WebSocket-Protocol", "b", true), ("Sec-WebSocket-Protocol", "c", false),
        ("Sec-WebSocket-Protocol", "a, b", false), ("Sec-WebSocket-Extensions", "x; level=2, y", true),
        ("Sec-WebSocket-Extensions", "x, z", false), ("Upgrade", "h2c", false),
    ])
    func aServerChoosesOnlyWhatWasOffered(field: String, value: String, isAccepted: Bool) throws {
        let offers = HTTPHeaders(["Sec-WebSocket-Protocol": "a, b", "Sec-WebSocket-Extensions": "x; level, y"])
        let request = try request(headers: offers)
        var response = try acceptance(of: request)
        response.headers.add(Bytes(field), Bytes(value))
        #expect(WebSocketHandshake.isAccepted(by: response, request: request) == isAccepted)
    }

    @Test func aClientAsksForOneVersion() throws {
        var request = try request()
        request.headers.add("Sec-WebSocket-Version", "8")
        #expect(WebSocketHandshake.refusal(of: request)?.status == 426)
    }

    @Test func survivesDamage() {
        let frames = [
            WebSocketFrame.encode(.text, "one", mask: 1, isFinal: false),
            WebSocketFrame.encode(.continuation, "two", mask: 2),
        ]
        verifyDamage(to: frames.flatMap { $0 } + WebSocketFrame.encode(.close, Bytes([3, 0xe8]), mask: 3), server)
    }
}
