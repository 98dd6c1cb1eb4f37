import COpenSSL
import SquallCore

/// Authenticated encryption under one key, from OpenSSL. Nonces have ``Crypto/nonceSize`` bytes.
package final class AEAD {
    package enum Algorithm: String, Sendable {
        case aes128GCM = "AES-128-GCM"
        case aes256GCM = "AES-256-GCM"
        case aes128CCM = "AES-128-CCM"
        case aes256CCM = "AES-256-CCM"
        case chaCha20Poly1305 = "ChaCha20-Poly1305"

        package var keySize: Int { self == .aes128GCM || self == .aes128CCM ? 16 : 32 }

        fileprivate var isCCM: Bool { self == .aes128CCM || self == .aes256CCM }
    }

    private let algorithm: Algorithm
    private let key: [UInt8]
    private let tagSize: Int
    private let context: OpaquePointer? = EVP_CIPHER_CTX_new()

    /// Nil for a key of the wrong size, or if OpenSSL is set up without the algorithm.
    package init?(_ algorithm: Algorithm, key: Bytes, tagSize: Int = 16) {
        self.algorithm = algorithm
        self.key = Array(key)
        self.tagSize = tagSize
        let cipher = EVP_CIPHER_fetch(nil, algorithm.rawValue, nil)
        defer { EVP_CIPHER_free(cipher) }
        guard key.count == algorithm.keySize, EVP_CipherInit_ex2(context, cipher, nil, nil, 0, nil) == 1,
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, Int32(Crypto.nonceSize), nil) == 1
        else { return nil }
    }

    deinit { EVP_CIPHER_CTX_free(context) }

    /// The ciphertext and its tag, which covers `header` too.
    package func seal(_ plain: Bytes, header: Bytes, nonce: Bytes) -> Bytes? {
        var tag = [UInt8](zeros: tagSize)
        guard begin(nonce: nonce, expecting: nil), let text = transform(plain, header: header),
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(tagSize), &tag) == 1
        else { return nil }
        return Bytes(text + tag)
    }

    /// Nil unless the tag is right.
    package func open(_ sealed: Bytes, header: Bytes, nonce: Bytes) -> Bytes? {
        guard case let length = sealed.count - tagSize, length >= 0,
            begin(nonce: nonce, expecting: Array(sealed.slice(length..<sealed.count)))
        else { return nil }
        return transform(sealed.slice(0..<length), header: header).map { Bytes($0) }
    }

    /// Without a tag to expect, it seals. CCM must know the tag's size before it is given the key.
    private func begin(nonce: Bytes, expecting tag: [UInt8]?) -> Bool {
        guard nonce.count == Crypto.nonceSize, EVP_CipherInit_ex2(context, nil, nil, nil, tag == nil ? 1 : 0, nil) == 1
        else { return false }
        if var tag {
            guard EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(tagSize), &tag) == 1 else { return false }
        } else if algorithm.isCCM {
            guard EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(tagSize), nil) == 1 else { return false }
        }
        return EVP_CipherInit_ex2(context, nil, key, Array(nonce), -1, nil) == 1
    }

    private func transform(_ input: Bytes, header: Bytes) -> [UInt8]? {
        // With a byte to spare, so that even an empty message has an address.
        var output = [UInt8](zeros: input.count + 1)
        var length: Int32 = 0
        guard !algorithm.isCCM || EVP_CipherUpdate(context, nil, &length, nil, Int32(input.count)) == 1,
            EVP_CipherUpdate(context, nil, &length, Array(header), Int32(header.count)) == 1,
            EVP_CipherUpdate(context, &output, &length, Array(input), Int32(input.count)) == 1,
            EVP_CipherFinal_ex(context, &output, &length) == 1
        else { return nil }
        output.removeLast()
        return output
    }
}
