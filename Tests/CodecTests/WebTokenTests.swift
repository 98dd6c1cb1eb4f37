import SquallCodecs
import SquallCore
import Testing

/// The tokens here were made with Python's hmac and base64.
struct WebTokenTests {
    let token: Bytes =
        "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzaWQiOiJzfn4_PiJ9.F9JVVl21lCDefNkE_ESpnkL3FVBtGB8cDTTm_mWJyjo"

    @Test func makesAndReadsTheSameToken() {
        #expect(WebToken.make(["sid": "s~~?>"], secret: "secret") == token)
        #expect(WebToken.claims(of: token, secret: "secret", at: .zero) == ["sid": "s~~?>"])
    }

    @Test func refusesAnotherSecretAnotherAlgorithmAndAnyCut() {
        let unsigned: Bytes = "eyJhbGciOiJub25lIn0.eyJzaWQiOiJzIn0.viE4jq-EM8UP6xSeYHp0h3YimQ0uPbskiuc-Or5Fi7Q"
        #expect(WebToken.claims(of: token, secret: "other", at: nil) == nil)
        #expect(WebToken.claims(of: unsigned, secret: "secret", at: nil) == nil)
        #expect(token.indices.allSatisfy { WebToken.claims(of: token.slice(0..<$0), secret: "secret", at: nil) == nil })
    }

    @Test func isInForceFromNbfUntilExp() {
        let token = WebToken.make(["nbf": JSON(10), "exp": JSON(20)], secret: "s")
        #expect(
            [9, 10, 19, 20].map { WebToken.claims(of: token, secret: "s", at: .seconds($0)) != nil } == [
                false, true, true, false,
            ])
    }

    @Test func readsOnlyCanonicalBase64() {
        let texts: [Bytes] = ["", "YQ==", "YWI=", "YWJj", "YQ", "YR==", " YQ=", "====", "Y=Q=", "    "]
        #expect(texts.map(Crypto.bytes) == ["", "a", "ab", "abc", nil, nil, nil, nil, nil, nil])
    }
}
