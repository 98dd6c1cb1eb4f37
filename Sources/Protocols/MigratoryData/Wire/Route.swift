import SquallCodecs
import SquallCore

/// The paths that a server answers on its clients' ports.
enum Route: String {
    case socket = "/socket"
    /// The HTTP transport: the first two bring frames down on one connection, and the third takes them up on another.
    case open = "/open"
    case poll = "/poll"
    case send = "/send"
    /// Stands in for the handshake of TLS.
    case secure = "/tls"
    case produce = "/rest/produce"
    case consume = "/rest/consume"

    static let frameHeaders: HTTPHeaders = HTTPHeaders(["Content-Type": "application/octet-stream"])

    init?(of request: HTTPRequest) { self.init(rawValue: request.path.text) }

    var path: Bytes { Bytes(rawValue) }
    var method: Bytes { self == .socket || self == .consume ? "GET" : "POST" }
    var carriesFrames: Bool { self == .open || self == .poll || self == .send }
}

extension HTTPRequest {
    /// The session that a request to ``Route/send`` is for.
    var sessionID: Int? { queryValue("session")?.unsigned() }
}

/// What TLS 1.3 costs, with all payloads left readable: one round trip, and some bytes on each record.
enum ModelledTLS {
    /// A padded ClientHello with the client's Finished, and a server's flight with a chain of two certificates.
    static let clientFlight: Bytes = Bytes([UInt8](zeros: 600))
    static let serverFlight: Bytes = Bytes([UInt8](zeros: 3000))

    /// RFC 8446, section 5.2: a header of 5 bytes, the content type and a tag of 16, for each 16 KiB.
    static func padded(_ payload: Bytes) -> Bytes {
        var padded = payload
        padded.append(Bytes([UInt8](zeros: 22 * max(1, (payload.count + 16_383) / 16_384))))
        return padded
    }
}
