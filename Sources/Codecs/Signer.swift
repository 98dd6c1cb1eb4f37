import COpenSSL
import SquallCore

/// HMAC-SHA-256 (RFC 2104) under one key, from OpenSSL. The key is prepared once, for the first message.
package final class Signer {
    package struct Message {
        fileprivate let context: OpaquePointer

        package mutating func add(_ part: Bytes) {
            Signer.require(part.withAddress { EVP_MAC_update(context, $0, part.count) })
        }
    }

    private typealias Signature = InlineArray<32, UInt8>

    package let key: Bytes
    private var context: OpaquePointer?

    package init(key: Bytes) { self.key = key }

    deinit { EVP_MAC_CTX_free(context) }

    package func signature(of message: Bytes) -> Bytes {
        let signature = sign { $0.add(message) }
        return Bytes(copying: signature.span)
    }

    /// In hexadecimal, of a message that is given part by part.
    package func hexSignature(of write: (inout Message) -> Void) -> Bytes {
        let signature = sign(write)
        return Bytes(capacity: 2 * signature.count) { $0.write(hex: signature.span) }
    }

    private func sign(_ write: (inout Message) -> Void) -> Signature {
        var message = beginMessage()
        write(&message)
        var signature = Signature(repeating: 0)
        var length = 0
        withUnsafeMutableBytes(of: &signature) { result in
            let start = result.baseAddress?.assumingMemoryBound(to: UInt8.self)
            Self.require(EVP_MAC_final(message.context, start, &length, result.count))
        }
        return signature
    }

    private func beginMessage() -> Message {
        if let context {
            // Given no key, OpenSSL starts again with the last one.
            Self.require(EVP_MAC_init(context, nil, 0, nil))
            return Message(context: context)
        }
        guard let context = EVP_MAC_CTX_new(Algorithms.shared.hmac) else { fatalError("OpenSSL is out of memory") }
        self.context = context
        Self.require(key.withAddress { squall_set_hmac_key(context, "SHA256", $0, key.count) })
        return Message(context: context)
    }

    private static func require(_ status: Int32) {
        if status != 1 { fatalError("OpenSSL failed to make a signature") }
    }
}
