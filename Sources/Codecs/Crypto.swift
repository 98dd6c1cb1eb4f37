import COpenSSL
import SquallCore

/// The digests that protocols sign with, from OpenSSL.
package enum Crypto {
    package static func md5(_ message: Bytes) -> Bytes { digest(message, by: Algorithms.shared.md5, length: 16) }

    package static func sha1(_ message: Bytes) -> Bytes { digest(message, by: Algorithms.shared.sha1, length: 20) }

    /// The same, without the heap.
    static func sha1(_ message: Span<UInt8>) -> InlineArray<20, UInt8> {
        InlineArray(writing: { output in
            output.write(20) { result in
                let result = result?.assumingMemoryBound(to: UInt8.self)
                _ = message.withUnsafeBytes {
                    EVP_Digest($0.baseAddress, $0.count, result, nil, Algorithms.shared.sha1, nil)
                }
            }
        })
    }

    /// For at most 45 bytes, whose text has this length.
    static func base64<let length: Int>(_ bytes: Span<UInt8>) -> InlineArray<length, UInt8> {
        precondition((bytes.count + 2) / 3 * 4 == length)
        // OpenSSL adds a terminating zero.
        let text = InlineArray<64, UInt8>(writing: { output in
            output.write(length + 1) { text in
                let text = text?.assumingMemoryBound(to: UInt8.self)
                _ = bytes.withUnsafeBufferPointer { EVP_EncodeBlock(text, $0.baseAddress, Int32($0.count)) }
            }
        })
        return InlineArray(writing: { $0.write(text.span.extracting(first: length)) })
    }

    package static func sha256(_ message: Bytes) -> Bytes { digest(message, by: Algorithms.shared.sha256, length: 32) }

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

    private static func digest(_ message: Bytes, by algorithm: OpaquePointer, length: Int) -> Bytes {
        output(length) { result in
            let result = result?.assumingMemoryBound(to: UInt8.self)
            return message.withAddress { EVP_Digest($0, message.count, result, nil, algorithm, nil) } == 1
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
