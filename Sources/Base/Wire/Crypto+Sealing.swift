import COpenSSL
import SquallCore

/// X25519 (RFC 7748) and ChaCha20-Poly1305 (RFC 8439), from OpenSSL. Keys come from the caller, and so from a run's seed.
extension Crypto {
    package static var keySize: Int { 32 }
    package static var nonceSize: Int { 12 }
    private static var tagSize: Int { 16 }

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
        var tag = [UInt8](zeros: tagSize)
        return cipher(plain, header: header, key: key, nonce: nonce, tag: &tag, isSealing: true).map { Bytes($0 + tag) }
    }

    package static func open(_ sealed: Bytes, header: Bytes, key: Bytes, nonce: Bytes) -> Bytes? {
        guard sealed.count >= tagSize else { return nil }
        var tag = Array(sealed.suffix(tagSize))
        let text = sealed.slice(0..<sealed.count - tagSize)
        return cipher(text, header: header, key: key, nonce: nonce, tag: &tag, isSealing: false).map { Bytes($0) }
    }

    private static func cipher(
        _ input: Bytes, header: Bytes, key: Bytes, nonce: Bytes, tag: inout [UInt8], isSealing: Bool
    ) -> [UInt8]? {
        let context = EVP_CIPHER_CTX_new()
        defer { EVP_CIPHER_CTX_free(context) }
        var (output, length) = ([UInt8](zeros: input.count + 1), Int32(0))
        guard key.count == keySize, nonce.count == nonceSize,
            EVP_CipherInit_ex(context, EVP_chacha20_poly1305(), nil, Array(key), Array(nonce), isSealing ? 1 : 0) == 1,
            isSealing || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(tagSize), &tag) == 1,
            EVP_CipherUpdate(context, nil, &length, Array(header), Int32(header.count)) == 1,
            EVP_CipherUpdate(context, &output, &length, Array(input), Int32(input.count)) == 1,
            EVP_CipherFinal_ex(context, &output, &length) == 1,
            !isSealing || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(tagSize), &tag) == 1
        else { return nil }
        return output.dropLast()
    }
}
