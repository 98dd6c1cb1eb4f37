import CHashing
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

    /// Under a key that is used only once, and so gets no context of its own.
    static func signature(of message: Bytes, key: Bytes) -> Bytes {
        let signature = sign(with: key.withAddress { squall_borrow_hmac($0, key.count) }) { $0.add(message) }
        return Bytes(copying: signature.span)
    }

    package func signature(of message: Bytes) -> Bytes {
        let signature = Self.sign(with: readyContext()) { $0.add(message) }
        return Bytes(copying: signature.span)
    }

    /// In hexadecimal, of a message that is given part by part.
    package func hexSignature(of write: (inout Message) -> Void) -> Bytes {
        let signature = Self.sign(with: readyContext(), write)
        return Bytes(capacity: 2 * signature.count) { $0.write(hex: signature.span) }
    }

    private func readyContext() -> OpaquePointer? {
        if let context {
            // Given no key, OpenSSL starts again with the last one.
            Self.require(EVP_MAC_init(context, nil, 0, nil))
        } else {
            context = key.withAddress { squall_new_hmac($0, key.count) }
        }
        return context
    }

    private static func sign(with context: OpaquePointer?, _ write: (inout Message) -> Void) -> Signature {
        guard let context else { fatalError("OpenSSL failed to set up HMAC") }
        var message = Message(context: context)
        write(&message)
        var signature = Signature(repeating: 0)
        var length = 0
        withUnsafeMutableBytes(of: &signature) { result in
            let start = result.baseAddress?.assumingMemoryBound(to: UInt8.self)
            require(EVP_MAC_final(context, start, &length, result.count))
        }
        return signature
    }

    private static func require(_ status: Int32) {
        if status != 1 { fatalError("OpenSSL failed to make a signature") }
    }
}
