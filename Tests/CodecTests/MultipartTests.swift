import SquallCodecs
import SquallCore
import Testing

struct MultipartTests {
    let headers = HTTPHeaders(["Content-Type": "multipart/mixed; Boundary=\"B\""])
    let body: Bytes = "preamble\r\n--B \r\nContent-Type: a/b\r\n\r\none\r\n\r\n--B\r\n\r\n\r\n--B--\r\nepilogue"

    @Test func readsPartsBetweenAPreambleAndAnEpilogue() throws {
        let parts = try Multipart(parsing: body, headers: headers).parts
        #expect(parts.map(\.body) == ["one\r\n", ""] && parts.map(\.headers.mediaType) == ["a/b", nil])
    }

    @Test func aBodyThatIsCutShortIsRefused() {
        for length in 0..<body.count - 10 {
            #expect(throws: Multipart.Failure.self) { try Multipart(parsing: body.slice(0..<length), headers: headers) }
        }
        #expect(throws: Multipart.Failure.noBoundary) { try Multipart(parsing: body, headers: HTTPHeaders()) }
    }

    @Test func aPartMayHoldAnotherBody() throws {
        let inner = Multipart([.init(headers, body), .init(HTTPHeaders(), "\r\n--")])
        let outer = Multipart([inner.encoded(as: "related")]).encoded(as: "mixed")
        let part = try Multipart(parsing: outer.body, headers: outer.headers).parts[0]
        #expect(try Multipart(parsing: part.body, headers: part.headers) == inner)
    }
}
