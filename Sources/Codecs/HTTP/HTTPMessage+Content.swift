import SquallCore

extension HTTPMessage {
    /// The body without its content coding. Nil if that is unknown, or if the body is corrupt or too large.
    package var plainBody: Bytes? {
        let limit = ByteCount.mebibytes(128)
        return switch headers["content-encoding"]?.lowercased {
        case nil, "identity": body
        case "gzip", "x-gzip": try? Zlib.inflated(body, from: .gzip, limit: limit)
        case "deflate": try? Zlib.inflated(body, from: .zlib, limit: limit)
        default: nil
        }
    }

    /// Nil unless that body is JSON.
    package var jsonBody: JSON? { plainBody.flatMap { try? JSON(parsing: $0) } }
}
