import CZlib
import SquallCore

/// The format of RFC 1950, from zlib.
package enum Zlib {
    /// Nil unless that makes it smaller.
    package static func compressed(_ bytes: Bytes) -> Bytes? {
        var (output, length) = ([UInt8](zeros: bytes.count), uLongf(bytes.count))
        let status = bytes.span.withUnsafeBufferPointer { compress(&output, &length, $0.baseAddress, uLong($0.count)) }
        return status == Z_OK && length < bytes.count ? Bytes(Array(output[..<Int(length)])) : nil
    }

    package static func crc32(_ bytes: UnsafeRawBufferPointer) -> UInt32 {
        UInt32(CZlib.crc32(0, bytes.bindMemory(to: UInt8.self).baseAddress, uInt(bytes.count)))
    }

    package enum Failure: Error {
        case malformed, tooLarge
    }

    package static func inflated(_ bytes: Bytes, limit: ByteCount) throws(Failure) -> Bytes {
        // The stream does not say how long its content is.
        var capacity = min(8 * bytes.count + 256, limit.bytes + 1)
        while true {
            var (output, length, read) = ([UInt8](zeros: capacity), uLongf(capacity), uLong(bytes.count))
            let status = bytes.span.withUnsafeBufferPointer { uncompress2(&output, &length, $0.baseAddress, &read) }
            guard length <= limit.bytes else { throw .tooLarge }
            if status == Z_OK, read == bytes.count { return Bytes(output).slice(0..<Int(length)).compacted }
            guard status == Z_BUF_ERROR, length == capacity else { throw .malformed }
            capacity = min(8 * capacity, limit.bytes + 1)
        }
    }
}
