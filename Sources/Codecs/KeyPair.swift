import CHashing
import COpenSSL
import SquallCore

/// One party's keys for X25519 (RFC 7748), from OpenSSL. The secret comes from the caller, and so from a run's seed.
///
/// It keeps OpenSSL's key, since making one from the secret costs as much as an agreement.
package final class KeyPair {
    package let publicKey: Bytes
    private let key: OpaquePointer

    /// Nil unless the secret has ``Crypto/keySize`` bytes.
    package init?(secret: Bytes) {
        let key = EVP_PKEY_new_raw_private_key_ex(squall_openssl_context(), "X25519", nil, Array(secret), secret.count)
        guard let key, let publicKey = Self.keyBytes({ EVP_PKEY_get_raw_public_key(key, &$0, &$1) }) else {
            EVP_PKEY_free(key)
            return nil
        }
        self.key = key
        self.publicKey = publicKey
    }

    deinit { EVP_PKEY_free(key) }

    /// Nil if the peer's key is none, or one that gives no secret.
    package func sharedSecret(with peer: Bytes) -> Bytes? {
        let other = EVP_PKEY_new_raw_public_key_ex(squall_openssl_context(), "X25519", nil, Array(peer), peer.count)
        let context = EVP_PKEY_CTX_new_from_pkey(squall_openssl_context(), key, nil)
        defer {
            EVP_PKEY_CTX_free(context)
            EVP_PKEY_free(other)
            ERR_clear_error()
        }
        guard other != nil, EVP_PKEY_derive_init(context) == 1, EVP_PKEY_derive_set_peer(context, other) == 1 else {
            return nil
        }
        return Self.keyBytes { EVP_PKEY_derive(context, &$0, &$1) }
    }

    private static func keyBytes(_ fill: (inout [UInt8], _ length: inout Int) -> Int32) -> Bytes? {
        var bytes = [UInt8](zeros: Crypto.keySize)
        var length = bytes.count
        return fill(&bytes, &length) == 1 ? Bytes(bytes) : nil
    }
}
