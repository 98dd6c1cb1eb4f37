import SquallCodecs
import SquallCore

/// The keys that logins gave out. Each opens one socket, and that soon.
struct SessionKeys {
    private static var lifetime: Interval { .seconds(300) }
    /// Beyond this many, the oldest lapse early.
    private static var limit: Int { 1 << 21 }

    private var passes: NumberMap<Keyring.Pass> = NumberMap()
    private var issued: Fifo<(key: Int, expiry: Instant)> = Fifo()
    private var count: Int = 0

    mutating func issue(_ pass: Keyring.Pass, _ context: inout Context) -> Bytes {
        expire(at: context.now)
        let key = 1 << 59 + context.random.integer(below: 1 << 59)
        passes.set(pass, for: key)
        issued.append((key, context.now + Self.lifetime))
        count += 1
        return Bytes(decimal: key)
    }

    mutating func redeem(_ text: Bytes, keeping: Bool, at now: Instant) -> Keyring.Pass? {
        expire(at: now)
        guard let key = Int(text.text) else { return nil }
        return keeping ? passes[key] : passes.remove(key)
    }

    private mutating func expire(at now: Instant) {
        while let oldest = issued.first, oldest.expiry <= now || count > Self.limit {
            passes.remove(oldest.key)
            _ = issued.popFirst()
            count -= 1
        }
    }
}

extension Router {
    mutating func logIn(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse {
        guard request.method == "POST", request.path == Login.path else {
            return HTTPResponse(404, text: "Log in with POST \(Login.path). Sockets are WebSocket only")
        }
        context.didReceive(MessageSummary(MessageType.login))
        context.willSend(MessageSummary(MessageType.loginReply), on: stream)
        let stranger = options.has(.acceptAnyLogin) ? Keyring.Pass(key: 0, isBackend: false) : nil
        guard let pass = durable.pass(for: request.credential ?? Bytes(), at: context.unixTime) ?? stranger else {
            return HTTPResponse(401, text: "The key is unknown, or its signature is wrong or too old")
        }
        let isSecure = context.port(of: stream) == Endpoint.securePort
        guard let (address, port) = request.origin(isSecure: isSecure) else {
            return HTTPResponse(400, text: "The Host header is missing")
        }
        let secured: Bytes = isSecure ? "true" : "false"
        let (host, key) = (address.escapedForJSON ?? address, passes.issue(pass, &context))
        let spelt: Bytes = options.has(.numericPort) ? "\(port.unsigned() ?? 0)" : #""\#(port)""#
        return HTTPResponse(
            200, headers: .json,
            body: #"{"secured":\#(secured),"wsip":"\#(host)","wsport":\#(spelt),"sessionkey":"\#(key)"}"#)
    }
}
