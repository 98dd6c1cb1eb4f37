import COpenSSL
import SquallCore

/// X25519 (RFC 7748) and ChaCha20-Poly1305 (RFC 8439), from OpenSSL. Keys come from the caller, and so from a run's seed.
extension Crypto {
    package static var keySize: Int { 32 }
    package static var nonceSize: Int { 12 }

    package static func publicKey(of secret: Bytes) -> Bytes? {
        let key = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nil, Array(secret), secret.count)
        defer { EVP_PKEY_free(key) }
        var (result, length) = ([UInt8](zeros: keySize), keySize)
        return key != nil && EVP_PKEY_get_raw_public_key(key, &result, &length) == 1 ? Bytes(result) : nil
    }

    /// Nil if the peer's key is none, or one that gives no secret.
    package static func sharedSecret(of secret: Bytes, with peer: Bytes) -> Bytes? {
        let own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nil, Array(secret), secret.count)
        let other = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nil, Array(peer), peer.count)
        let context = EVP_PKEY_CTX_new(own, nil)
        defer {
            EVP_PKEY_CTX_free(context)
            for key in [own, other] { EVP_PKEY_free(key) }
            ERR_clear_error()
        }
        var (result, length) = ([UInt8](zeros: keySize), keySize)
        guard other != nil, EVP_PKEY_derive_init(context) == 1, EVP_PKEY_derive_set_peer(context, other) == 1,
            EVP_PKEY_derive(context, &result, &length) == 1
        else { return nil }
        return Bytes(result)
    }

    /// The ciphertext and its tag, which covers `header` too.
    package static func seal(_ plain: Bytes, header: Bytes, key: Bytes, nonce: Bytes) -> Bytes? {
        AEAD(.chaCha20Poly1305, key: key)?.seal(plain, header: header, nonce: nonce)
    }

    package static func open(_ sealed: Bytes, header: Bytes, key: Bytes, nonce: Bytes) -> Bytes? {
        AEAD(.chaCha20Poly1305, key: key)?.open(sealed, header: header, nonce: nonce)
    }
}
