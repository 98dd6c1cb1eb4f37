import CZlib
import SquallCore

/// Inflates the messages of one direction under permessage-deflate (RFC 7692). A sender that keeps less history than
/// the largest window, or none, needs nothing else.
final class Inflater {
    /// What a sender takes off the end of each message.
    private static let tail: [UInt8] = [0, 0, 0xff, 0xff]

    /// zlib keeps its address.
    private let stream: UnsafeMutablePointer<z_stream> = .allocate(capacity: 1)

    init() {
        stream.initialize(to: z_stream())
        inflateInit2_(stream, -MAX_WBITS, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size))
    }

    deinit {
        inflateEnd(stream)
        stream.deallocate()
    }

    func inflated(_ message: Bytes, limit: Int) throws(WebSocketError) -> Bytes {
        var input = Array(message) + Self.tail
        var output: [UInt8] = []
        var chunk = [UInt8](zeros: min(8 * message.count + 256, 64 << 10))
        let status = input.withUnsafeMutableBufferPointer { input in
            (stream.pointee.next_in, stream.pointee.avail_in) = (input.baseAddress, uInt(input.count))
            while true {
                let status = chunk.withUnsafeMutableBufferPointer { chunk in
                    (stream.pointee.next_out, stream.pointee.avail_out) = (chunk.baseAddress, uInt(chunk.count))
                    return inflate(stream, Z_SYNC_FLUSH)
                }
                output += chunk.dropLast(Int(stream.pointee.avail_out))
                // More blocks may follow a final one, and refer back to it (RFC 7692, section 7.2.1).
                if status == Z_STREAM_END { inflateResetKeep(stream) }
                let hasMore =
                    status == Z_STREAM_END
                    ? stream.pointee.avail_in > Self.tail.count : status == Z_OK && stream.pointee.avail_out == 0
                guard hasMore, output.count <= limit else { return status }
            }
        }
        guard output.count <= limit else { throw .tooLarge }
        guard [Z_OK, Z_BUF_ERROR, Z_STREAM_END].contains(status) else { throw .malformedCompression }
        return Bytes(output)
    }
}
