import COpenSSL
import SquallCore

/// HMAC-SHA-256 (RFC 2104) under one key. The two blocks that depend on the key alone are hashed once.
///
/// OpenSSL's own HMAC allocates and wipes its state for each message, which costs more than a short one does.
package final class Signer {
    package struct Message {
        fileprivate var state: SHA256_CTX

        package mutating func add(_ part: Bytes) { _ = part.withAddress { SHA256_Update(&state, $0, part.count) } }
    }

    private static var blockSize: Int { 64 }

    package let key: Bytes
    private lazy var prepared: (inner: SHA256_CTX, outer: SHA256_CTX) = (start(padding: 0x36), start(padding: 0x5c))

    package init(key: Bytes) { self.key = key }

    package func signature(of message: Bytes) -> Bytes {
        let digest = digest { $0.add(message) }
        return Bytes(copying: digest.span)
    }

    /// In hexadecimal, of a message that is given part by part.
    package func hexSignature(of write: (inout Message) -> Void) -> Bytes {
        let digest = digest(of: write)
        return Bytes(capacity: 64) { $0.write(hex: digest.span) }
    }

    private func digest(of write: (inout Message) -> Void) -> InlineArray<32, UInt8> {
        var (inner, outer) = (Message(state: prepared.inner), prepared.outer)
        write(&inner)
        var digest = InlineArray<32, UInt8>(repeating: 0)
        withUnsafeMutableBytes(of: &digest) { result in
            let start = result.baseAddress?.assumingMemoryBound(to: UInt8.self)
            SHA256_Final(start, &inner.state)
            SHA256_Update(&outer, start, result.count)
            SHA256_Final(start, &outer)
        }
        return digest
    }

    private func start(padding: UInt8) -> SHA256_CTX {
        let key = key.count > Self.blockSize ? Crypto.sha256(key) : key
        var state = SHA256_CTX()
        SHA256_Init(&state)
        SHA256_Update(&state, (0..<Self.blockSize).map { ($0 < key.count ? key[$0] : 0) ^ padding }, Self.blockSize)
        return state
    }
}
