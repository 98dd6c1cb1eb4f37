import CHashing
import COpenSSL
import SquallCore

/// The digests that protocols sign with, from OpenSSL.
package enum Crypto {
    package static func md5(_ message: Bytes) -> Bytes { digest(message, by: .md5, length: 16) }

    package static func sha1(_ message: Bytes) -> Bytes { digest(message, by: .sha1, length: 20) }

    package static func sha256(_ message: Bytes) -> Bytes { digest(message, by: .sha256, length: 32) }

    /// The SHA-1 of the two parts in base 64, as a WebSocket handshake has it. It allocates nothing.
    package static func sha1InBase64(_ first: Span<UInt8>, _ second: Span<UInt8>) -> InlineArray<28, UInt8> {
        let digest = InlineArray<20, UInt8>(writing: { hash(first, second, by: .sha1, length: 20, to: &$0) })
        return base64(digest.span)
    }

    /// For at most 45 bytes, whose text has this length. It allocates nothing.
    static func base64<let length: Int>(_ bytes: Span<UInt8>) -> InlineArray<length, UInt8> {
        let text = InlineArray<64, UInt8>(writing: { writeBase64(of: bytes, to: &$0) })
        return InlineArray(writing: { $0.write(text.span.extracting(first: length)) })
    }

    /// For a key that is used once. A ``Signer`` is quicker for many messages.
    package static func hmacSHA256(_ message: Bytes, key: Bytes) -> Bytes { Signer.signature(of: message, key: key) }

    /// Compares in a time that does not depend on where the two differ.
    package static func matches(_ a: Bytes, _ b: Bytes) -> Bool {
        a.count == b.count && a.withAddress { a in b.withAddress { CRYPTO_memcmp(a, $0, b.count) } } == 0
    }

    package static func base64(_ bytes: Bytes) -> Bytes {
        let text = Bytes(capacity: bytes.count * 4 / 3 + 5) { writeBase64(of: bytes.span, to: &$0) }
        return text.slice(0..<text.count - 1)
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
        Bytes(capacity: length) { hash(message.span, Span(), by: algorithm, length: length, to: &$0) }
    }

    private static func hash(
        _ first: Span<UInt8>, _ second: Span<UInt8>, by algorithm: squall_hash, length: Int, to output: inout ByteWriter
    ) {
        output.write(length) { digest in
            let isDone = first.withUnsafeBufferPointer { first in
                second.withUnsafeBufferPointer {
                    squall_digest(algorithm, first.baseAddress, first.count, $0.baseAddress, $0.count, digest, length)
                }
            }
            if !isDone { fatalError("OpenSSL failed to make a digest") }
        }
    }

    /// With a terminating zero.
    private static func writeBase64(of bytes: Span<UInt8>, to output: inout ByteWriter) {
        output.write((bytes.count + 2) / 3 * 4 + 1) { text in
            _ = bytes.withUnsafeBufferPointer { EVP_EncodeBlock(text, $0.baseAddress, Int32($0.count)) }
        }
    }
}

extension Bytes {
    /// A secret that is surely not this one.
    package var forged: Bytes { "\(self)-forged" }

    func withAddress<Result>(_ body: (UnsafePointer<UInt8>?) -> Result) -> Result {
        span.withUnsafeBufferPointer { body($0.baseAddress) }
    }
}
