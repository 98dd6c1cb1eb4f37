import SquallCore

/// ChaCha20-Poly1305 (RFC 8439), from OpenSSL. Keys come from the caller, and so from a run's seed.
extension Crypto {
    package static var keySize: Int { 32 }
    package static var nonceSize: Int { 12 }

    /// The ciphertext and its tag, which covers `header` too.
    package static func seal(_ plain: Bytes, header: Bytes, key: Bytes, nonce: Bytes) -> Bytes? {
        AEAD(.chaCha20Poly1305, key: key)?.seal(plain, header: header, nonce: nonce)
    }

    package static func open(_ sealed: Bytes, header: Bytes, key: Bytes, nonce: Bytes) -> Bytes? {
        AEAD(.chaCha20Poly1305, key: key)?.open(sealed, header: header, nonce: nonce)
    }
}
