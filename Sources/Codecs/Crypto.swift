import CHashing
import COpenSSL
import SquallCore

/// The digests that protocols sign with, from OpenSSL.
package enum Crypto {
    package static func md5(_ message: Bytes) -> Bytes { digest(message, by: .md5, length: 16) }

    package static func sha1(_ message: Bytes) -> Bytes { digest(message, by: .sha1, length: 20) }

    package static func sha256(_ message: Bytes) -> Bytes { digest(message, by: .sha256, length: 32) }

    /// The SHA-1 of the two parts in base 64, as a WebSocket handshake has it. It allocates nothing.
    package static func sha1InBase64(_ first: Bytes, _ second: Bytes) -> InlineArray<28, UInt8> {
        var digest = InlineArray<20, UInt8>(repeating: 0)
        // With room for the terminating zero.
        var text = InlineArray<29, UInt8>(repeating: 0)
        withUnsafeMutableBytes(of: &digest) { digest in
            hash(first, second, by: .sha1, into: digest)
            _ = withUnsafeMutableBytes(of: &text) {
                EVP_EncodeBlock($0.baseAddress, digest.baseAddress, Int32(digest.count))
            }
        }
        return InlineArray { text[$0] }
    }

    /// For a key that is used once. A ``Signer`` is quicker for many messages.
    package static func hmacSHA256(_ message: Bytes, key: Bytes) -> Bytes { Signer.signature(of: message, key: key) }

    /// Compares in a time that does not depend on where the two differ.
    package static func matches(_ a: Bytes, _ b: Bytes) -> Bool {
        a.count == b.count && a.withAddress { a in b.withAddress { CRYPTO_memcmp(a, $0, b.count) } } == 0
    }

    package static func base64(_ bytes: Bytes) -> Bytes {
        // With room for the terminating zero.
        let length = (bytes.count + 2) / 3 * 4
        let text = Bytes(capacity: length + 1) { writer in
            writer.write(length + 1) { text in _ = bytes.withAddress { EVP_EncodeBlock(text, $0, Int32(bytes.count)) } }
        }
        return text.slice(0..<length)
    }

    /// Nil unless the text is just what ``base64(_:)`` would give.
    package static func bytes(fromBase64 text: Bytes) -> Bytes? {
        guard text.count.isMultiple(of: 4) else { return nil }
        var bytes = [UInt8](zeros: text.count / 4 * 3)
        guard text.withAddress({ EVP_DecodeBlock(&bytes, $0, Int32(text.count)) }) == bytes.count else { return nil }
        let decoded = Bytes(bytes).slice(0..<bytes.count - text.suffix(2).count { $0 == "=" })
        return base64(decoded) == text ? decoded : nil
    }

    private static func digest(_ message: Bytes, by algorithm: squall_hash, length: Int) -> Bytes {
        Bytes(capacity: length) { writer in
            writer.write(length) {
                hash(message, Bytes(), by: algorithm, into: UnsafeMutableRawBufferPointer(start: $0, count: length))
            }
        }
    }

    private static func hash(
        _ first: Bytes, _ second: Bytes, by algorithm: squall_hash, into digest: UnsafeMutableRawBufferPointer
    ) {
        let isDone = first.withAddress { start in
            second.withAddress {
                squall_digest(algorithm, start, first.count, $0, second.count, digest.baseAddress, digest.count)
            }
        }
        if !isDone { fatalError("OpenSSL failed to make a digest") }
    }
}

extension Bytes {
    /// A secret that is surely not this one.
    package var forged: Bytes { "\(self)-forged" }

    func withAddress<Result>(_ body: (UnsafePointer<UInt8>?) -> Result) -> Result {
        span.withUnsafeBufferPointer { body($0.baseAddress) }
    }
}
