import SquallCodecs
import SquallCore
import Testing

struct SealingTests {
    func bytes(_ hex: String) -> Bytes {
        let digits = hex.utf8.compactMap(\.hexDigitValue)
        return Bytes(stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] })
    }

    /// RFC 7748, section 6.1.
    @Test func keysAgreeAsTheRFCHasThem() throws {
        let secret = bytes("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a")
        let keys = try #require(KeyPair(secret: secret))
        #expect(keys.publicKey == bytes("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"))
        #expect(keys.sharedSecret(with: Bytes([UInt8](zeros: 32))) == nil && keys.sharedSecret(with: "x") == nil)
        #expect(
            keys.sharedSecret(with: bytes("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"))
                == bytes("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742"))
        #expect(KeyPair(secret: "short") == nil)
    }

    @Test func whatIsSealedOpensOnlyUnchanged() throws {
        let (key, nonce) = (Bytes(Array(1...32)), Bytes(Array(1...12)))
        let sealed = try #require(Crypto.seal("a secret", header: "head", key: key, nonce: nonce))
        #expect(sealed.count == 24 && !sealed.starts(with: Bytes("a s")))
        #expect(Crypto.open(sealed, header: "head", key: key, nonce: nonce) == "a secret")
        #expect(Crypto.open(sealed, header: "heat", key: key, nonce: nonce) == nil)
        for index in sealed.indices {
            var changed = Array(sealed)
            changed[index] ^= 1
            #expect(Crypto.open(Bytes(changed), header: "head", key: key, nonce: nonce) == nil)
        }
    }
}
