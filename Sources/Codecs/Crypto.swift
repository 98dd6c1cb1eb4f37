import COpenSSL
import SquallCore

/// The digests that protocols sign with, from OpenSSL.
package enum Crypto {
    package static func md5(_ message: Bytes) -> Bytes {
        digest(message, length: 16, MD5_CTX(), MD5_Init, MD5_Update, MD5_Final)
    }

    package static func sha1(_ message: Bytes) -> Bytes {
        digest(message, length: 20, SHA_CTX(), SHA1_Init, SHA1_Update, SHA1_Final)
    }

    package static func sha256(_ message: Bytes) -> Bytes {
        digest(message, length: 32, SHA256_CTX(), SHA256_Init, SHA256_Update, SHA256_Final)
    }

    /// For a key that is used once. A ``Signer`` is quicker for many messages.
    package static func hmacSHA256(_ message: Bytes, key: Bytes) -> Bytes { Signer(key: key).signature(of: message) }

    /// Compares in a time that does not depend on where the two differ.
    package static func matches(_ a: Bytes, _ b: Bytes) -> Bool {
        a.count == b.count && a.withAddress { a in b.withAddress { CRYPTO_memcmp(a, $0, b.count) } } == 0
    }

    package static func base64(_ bytes: Bytes) -> Bytes {
        // With room for the terminating zero.
        let length = (bytes.count + 2) / 3 * 4
        return output(length + 1) { text in bytes.withAddress { EVP_EncodeBlock(text, $0, Int32(bytes.count)) >= 0 } }
            .slice(0..<length)
    }

    /// Nil unless the text is just what ``base64(_:)`` would give.
    package static func bytes(fromBase64 text: Bytes) -> Bytes? {
        guard text.count.isMultiple(of: 4) else { return nil }
        var bytes = [UInt8](zeros: text.count / 4 * 3)
        guard text.withAddress({ EVP_DecodeBlock(&bytes, $0, Int32(text.count)) }) == bytes.count else { return nil }
        let decoded = Bytes(bytes).slice(0..<bytes.count - text.suffix(2).count { $0 == "=" })
        return base64(decoded) == text ? decoded : nil
    }

    @inline(__always) private static func digest<State>(
        _ message: Bytes, length: Int, _ state: State, _ start: (UnsafeMutablePointer<State>?) -> Int32,
        _ update: (UnsafeMutablePointer<State>?, UnsafeRawPointer?, Int) -> Int32,
        _ finish: (UnsafeMutablePointer<UInt8>?, UnsafeMutablePointer<State>?) -> Int32
    ) -> Bytes {
        var state = state
        return output(length) { result in
            withUnsafeMutablePointer(to: &state) { state in
                start(state) == 1 && message.withAddress { update(state, $0, message.count) } == 1
                    && finish(result?.assumingMemoryBound(to: UInt8.self), state) == 1
            }
        }
    }

    static func output(_ length: Int, _ compute: (UnsafeMutableRawPointer?) -> Bool) -> Bytes {
        Bytes(capacity: length) { writer in
            writer.write(length) {
                if !compute($0) { fatalError("OpenSSL failed to make a digest") }
            }
        }
    }
}

extension Bytes {
    /// A secret that is surely not this one.
    package var forged: Bytes { "\(self)-forged" }

    @inline(__always) func withAddress<Result>(_ body: (UnsafePointer<UInt8>?) -> Result) -> Result {
        span.withUnsafeBufferPointer { body($0.baseAddress) }
    }
}
