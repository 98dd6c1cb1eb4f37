import SquallCodecs
import SquallCore
import Testing

/// A thread uses one state for all its messages, and nothing may pass from one to the next.
struct DigestTests {
    /// The digests are from Python's hashlib.
    @Test(arguments: [
        (
            0, "d41d8cd98f00b204e9800998ecf8427e", "da39a3ee5e6b4b0d3255bfef95601890afd80709",
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
        ),
        (
            55, "c19a22ebb7762d7360f6b03ff5b91a0d", "b71239da6511c910a1ffb161dca1e21ac50b4f93",
            "3376424373aba5558fe0d6fb4de3b937b5cc23e38bf978d47a792423bb77a235"
        ),
        (
            64, "214add07fe086a1fc38983a350506922", "62d147103b973d375870372887ffc54af17d83dc",
            "55d24d1e5bb5c78ff659439718f787646160ce78ff2f48952745723fe61d06e6"
        ),
        (
            1000, "95bb91aeef71d32e01afb54beaa6d177", "458007c58cc76105713cc0b639649480e0d1004d",
            "2084d99a684fdfa598f61fe4464d8d58b37bbd0533a9d1fb598dfb4603023669"
        ),
    ])
    func eachMessageIsHashedAfresh(size: Int, md5: String, sha1: String, sha256: String) {
        let message = Bytes(String(repeating: "m", count: size))
        for _ in 0..<2 {
            let digests = [Crypto.md5(message), Crypto.sha1(message), Crypto.sha256(message)]
            #expect(digests.map(\.hex.text) == [md5, sha1, sha256])
        }
    }

    /// RFC 6455, section 1.3.
    @Test func aMessageMayBeCutAnywhere() {
        let message: Bytes = "dGhlIHNhbXBsZSBub25jZQ==258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        for cut in 0...message.count {
            let text = Crypto.sha1InBase64(
                message.span.extracting(first: cut), message.span.extracting(droppingFirst: cut))
            #expect(Bytes(text.indices.map { text[$0] }) == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
        }
    }

    /// OpenSSL takes a missing key for the last one, and an empty key is not missing.
    @Test func aKeyThatIsUsedOnceIsNotUsedAgain() {
        for size in [4, 0, 131, 0, 64] {
            let key = Bytes(String(repeating: "k", count: size))
            #expect(Crypto.hmacSHA256("message", key: key) == Signer(key: key).signature(of: "message"))
        }
    }
}
