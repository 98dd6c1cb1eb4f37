import SquallCodecs
import SquallCore

/// The paths that a server answers on its clients' ports.
enum Route: String {
    case socket = "/socket"
    /// The HTTP transport: the first two bring frames down on one connection, and the third takes them up on another.
    case open = "/open"
    case poll = "/poll"
    case send = "/send"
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
