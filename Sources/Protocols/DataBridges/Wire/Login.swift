import SquallCodecs
import SquallCore

/// The request that starts every attempt to connect, and what the socket's request takes from its answer.
enum Login {
    /// A router's answer.
    struct Reply {
        let sessionKey: Bytes
        /// For the socket's `Host` header.
        let host: Bytes

        /// Nil unless every library could use it: Python and iOS fail on a port that is a number.
        init?(parsing body: Bytes) {
            var members = JSONMembers()
            var key: Bytes?
            var address: Bytes?
            var port: Bytes?
            var tellsSecurity = false
            do {
                while let (name, value) = try members.next(in: body.span) {
                    if name.equals("sessionkey", in: body) { key = value.string(in: body) }
                    if name.equals("wsip", in: body) { address = value.string(in: body) }
                    if name.equals("wsport", in: body) { port = value.string(in: body) }
                    if name.equals("secured", in: body) { tellsSecurity = value.kind == .true || value.kind == .false }
                }
            } catch {
                return nil
            }
            guard let key, !key.isEmpty, let address, let port, tellsSecurity else { return nil }
            (sessionKey, host) = (key, "\(address):\(port)")
        }
    }

    static let path: Bytes = "/auth"

    /// A backend's credential. A client's is its key alone.
    static func credential(key: Bytes, secret: Bytes, at time: Interval) -> Bytes {
        let stamp: Bytes = "\(time.wholeSeconds)"
        let parts = [key, stamp, signature(key: key, stamp: stamp, secret: secret)].map { Crypto.base64($0) }
        return "\(parts[0]):\(parts[1]):\(parts[2])"
    }

    static func signature(key: Bytes, stamp: Bytes, secret: Bytes) -> Bytes {
        Crypto.hmacSHA256("\(key).\(stamp)", key: secret).hex
    }

    static func request(to path: Bytes, credential: Bytes, after headers: HTTPHeaders) -> HTTPRequest {
        var request = HTTPRequest(
            "POST", path, headers: HTTPHeaders(["lib-transport": "sio"], followedBy: headers), body: "{}")
        request.present(credential: credential)
        return request
    }

    static func socketTarget(for reply: Reply, revision: SocketIO.Revision, hasFunctions: Bool) -> Bytes {
        let query: Bytes = "sessionkey=\(reply.sessionKey.percentEncoded)&version=1.1&libtype=swift"
        return "/socket.io/?\(query)&cf=\(hasFunctions ? "true" : "false")&transport=websocket&EIO=\(revision.rawValue)"
    }
}

extension HTTPRequest {
    var credential: Bytes? { headers["x-api-key"] }
    var sessionKey: Bytes? { queryValue("sessionkey") }
    var revision: SocketIO.Revision? { queryValue("EIO").flatMap { SocketIO.Revision(rawValue: $0.text) } }

    /// Each library spells it in its own way.
    var offersFunctions: Bool {
        queryValue("cf").map { $0.span.equals("1") || $0.span.equalsIgnoringCase("true") } ?? false
    }

    mutating func present(credential: Bytes) { headers.add("x-api-key", credential) }

    /// Where the sender reached the router, which is where its socket is to go too.
    func origin(isSecure: Bool) -> (address: Bytes, port: Bytes)? {
        guard let host = headers["host"] else { return nil }
        guard let colon = host.lastIndex(of: UInt8(ascii: ":")), case let port = host.slice(colon + 1..<host.count),
            port.unsigned() != nil
        else { return (host, isSecure ? "443" : "80") }
        return (host.slice(0..<colon), port)
    }
}
