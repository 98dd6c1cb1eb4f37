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

    package enum Wrapper {
        case zlib
        /// That of RFC 1952.
        case gzip
    }

    package static func inflated(_ bytes: Bytes, from wrapper: Wrapper = .zlib, limit: ByteCount) throws(Failure)
        -> Bytes
    {
        // The stream does not say how long its content is.
        var capacity = min(8 * bytes.count + 256, limit.bytes + 1)
        while true {
            var output = [UInt8](zeros: capacity)
            let (status, length, unread) = inflate(bytes, from: wrapper, into: &output)
            guard length <= limit.bytes else { throw .tooLarge }
            if status == Z_STREAM_END, unread == 0 { return Bytes(output).slice(0..<length).compacted }
            guard status == Z_BUF_ERROR, length == capacity else { throw .malformed }
            capacity = min(8 * capacity, limit.bytes + 1)
        }
    }

    private static func inflate(_ bytes: Bytes, from wrapper: Wrapper, into output: inout [UInt8])
        -> (status: Int32, length: Int, unread: Int)
    {
        bytes.span.withUnsafeBufferPointer { input in
            output.withUnsafeMutableBufferPointer { output in
                var state = z_stream()
                (state.next_in, state.avail_in) = (UnsafeMutablePointer(mutating: input.baseAddress), uInt(input.count))
                (state.next_out, state.avail_out) = (output.baseAddress, uInt(output.count))
                // zlib keeps the stream's address.
                let status = withUnsafeMutablePointer(to: &state) { stream in
                    let window = MAX_WBITS + (wrapper == .gzip ? 16 : 0)
                    let status = inflateInit2_(stream, window, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size))
                    defer { inflateEnd(stream) }
                    return status == Z_OK ? CZlib.inflate(stream, Z_FINISH) : status
                }
                return (status, Int(state.total_out), Int(state.avail_in))
            }
        }
    }
}
