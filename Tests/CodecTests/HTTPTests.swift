import SquallCodecs
import SquallCore
import Testing

struct HTTPTests {
    let requests = HTTPDecoder<HTTPRequest>(bodyLimit: ByteCount(100))
    static let chunked =
        "POST /c HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: Chunked\r\n\r\n4;x=y\r\nWiki\r\nA\r\n0123456789\r\n0\r\nTrailer: t\r\n\r\n"

    @Test func readsSizedChunkedAndEmptyRequests() {
        let sized = HTTPRequest("POST", "/a?b=1", headers: HTTPHeaders(["Host": "h"]), body: "hello")
        verify(
            requests,
            reads: [sized.encoded().map { $0 }, Self.chunked.bytes, "\r\nGET / HTTP/1.1\r\nHost: \r\n\r\n".bytes],
            as: .success([
                HTTPRequest(
                    "POST", "/a?b=1", headers: HTTPHeaders(["Host": "h", "Content-Length": "5"]), body: "hello"),
                HTTPRequest(
                    "POST", "/c", headers: HTTPHeaders(["Host": "h", "Transfer-Encoding": "Chunked"]),
                    body: "Wiki0123456789"),
                HTTPRequest("GET", "/", headers: HTTPHeaders(["Host": ""])),
            ]))
    }

    @Test func readsResponsesThatCannotHaveABody() {
        verify(
            HTTPDecoder<HTTPResponse>(),
            reads: ["HTTP/1.1 204 No Content\r\n\r\n".bytes, "HTTP/1.1 304\r\nContent-Length: 9\r\n\r\n".bytes],
            as: .success([
                HTTPResponse(204, headers: HTTPHeaders()),
                HTTPResponse(304, headers: HTTPHeaders(["Content-Length": "9"])),
            ]))
    }

    @Test func aBodyOfNoStatedLengthEndsWithTheConnection() throws {
        var decoder = HTTPDecoder<HTTPResponse>()
        decoder.append("HTTP/1.0 200 OK\n\nall of it")
        #expect(try decoder.next() == nil)
        let response = decoder.finish()
        #expect(response?.body == "all of it" && response?.keepsAlive == false)
    }

    @Test func aFieldAddedToDecodedHeadersIsFound() throws {
        var decoder = requests
        decoder.append("GET / HTTP/1.1\r\nHost: h\r\n\r\n")
        var headers = try #require(try decoder.next()).headers
        headers.add("X-Added", "yes")
        #expect(headers["x-added"] == "yes" && headers["host"] == "h")
    }

    @Test func leavesWhatFollowsAnUpgrade() throws {
        var decoder = HTTPDecoder<HTTPResponse>()
        decoder.append("HTTP/1.1 101 Switching Protocols\r\n\r\nframes")
        #expect(try decoder.next()?.status == 101)
        #expect(decoder.takeRemainder() == "frames")
    }

    @Test(arguments: [
        ("GET /\r\n\r\n", HTTPError.malformedStartLine), ("GET / HTTP/2.0\r\n\r\n", .unsupportedVersion),
        ("GET / HTTP/1.1\r\nHost : h\r\n\r\n", .malformedHeader),
        ("GET / HTTP/1.1\r\nA: b\r\n folded\r\n\r\n", .malformedHeader),
        ("GET / HTTP/1.1\r\nA: b\rc\r\n\r\n", .malformedHeader),
        ("POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", .malformedLength),
        ("POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", .malformedLength),
        ("POST / HTTP/1.1\r\nContent-Length: 99999999999999999999\r\n\r\n", .malformedLength),
        ("POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", .malformedLength),
        ("POST / HTTP/1.1\r\nContent-Length: 101\r\n\r\n", .bodyTooLarge),
        ("POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n", .malformedLength),
        ("POST / HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n", .unsupportedEncoding),
        ("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", .malformedLength),
        ("GET / HTTP/x\r\n\r\n", .malformedStartLine), ("GET / HTTP/1.1\r\n\r\n", .malformedHost),
        ("GET / HTTP/1.1\r\nHost: a\r\nHost: a\r\n\r\n", .malformedHost),
        ("POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", .malformedChunk),
        ("POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nab\r\n", .malformedChunk),
        ("POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n", .bodyTooLarge),
    ])
    func refuses(text: String, error: HTTPError) { verify(requests, reads: [text.bytes], as: .failure(error)) }

    @Test(arguments: [
        "Content-Length: 2\r\nContent-Length: 2\r\n\r\nab", "Content-Length: 0000000000000002\r\n\r\nab",
        "Transfer-Encoding: chunked\r\n\r\n0000000000000002\r\nab\r\n000\r\n\r\n",
    ])
    func takesEverySpellingOfALength(rest: String) throws {
        let read = try decode(["POST / HTTP/1.2\r\nHost: h\r\n\(rest)".bytes], with: requests).get()
        #expect(read.map(\.body) == ["ab"])
    }

    @Test(arguments: [("http://h:80/a?b", "/a?b"), ("HTTPS://h?b=/", "/?b=/"), ("http://h", "/"), ("*", "*")])
    func aWholeURLStandsForItsPath(written: String, target: String) throws {
        #expect(try HTTPRequest(startLine: Bytes("GET \(written) HTTP/1.1")).target == Bytes(target))
    }

    @Test func interimAnswersCanBePassedOver() throws {
        var decoder = HTTPDecoder<HTTPResponse>()
        decoder.append("HTTP/1.1 100\r\n\r\nHTTP/1.1 103\r\n\r\nHTTP/1.1 101\r\n\r\n")
        #expect(try decoder.nextFinal()?.status == 101)
    }

    @Test func refusesEndlessHeads() {
        verify(
            requests, reads: [("GET /" + String(repeating: "a", count: 17_000)).bytes], as: .failure(.startLineTooLong))
        verify(
            requests, reads: [("GET / HTTP/1.1\r\n" + String(repeating: "Name: value\r\n", count: 1400)).bytes],
            as: .failure(.headTooLarge))
    }

    @Test func headersIgnoreCaseAndJoinRepeats() throws {
        let request = try decode(
            ["GET / HTTP/1.1\r\nHost: h\r\nCONNECTION:  keep-alive \r\nConnection: Upgrade\r\n\r\n".bytes],
            with: requests
        ).get()[0]
        #expect(request.headers["connection"] == "keep-alive, Upgrade")
        #expect(request.headers.field("connection", lists: "upgrade") && request.headers["connect"] == nil)
    }

    @Test func aValueCannotStartAHeaderOfItsOwn() {
        let headers = HTTPHeaders(["Host": "h\r\nInjected: yes"])
        #expect(headers["injected"] == nil && headers["host"] == "h  Injected: yes")
    }

    @Test func formsKeepTheirText() {
        #expect(Form(["a b": "é&=+"]).encoded() == "a%20b=%C3%A9%26%3D%2B")
        let form = Form(parsing: "a=%C3%a9%26&b=x+y&c&d=100%&e=%41")
        #expect(
            [form["a"], form["b"], form["c"], form["d"], form["e"], form["f"]] == ["é&", "x y", "", "100%", "A", nil])
    }

    @Test func survivesDamage() {
        verifyDamage(to: (Self.chunked + "PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\nab").bytes, requests)
    }
}
