import COpenSSL
import SquallCore

extension Crypto {
    /// PBKDF2 with HMAC-SHA-256: a hash that is slow on purpose, so that guessing what went into it is too.
    package static func stretched(_ text: String, salt: String, rounds: Int) -> Bytes {
        var key = [UInt8](repeating: 0, count: 32)
        PKCS5_PBKDF2_HMAC(
            text, Int32(text.utf8.count), salt, Int32(salt.utf8.count), Int32(rounds), EVP_sha256(), 32, &key)
        return Bytes(key)
    }
}
