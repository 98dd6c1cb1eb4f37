import SquallCodecs
import SquallCore
import SquallWeb

/// A client's way to one server, which carries payloads of frames by either transport.
///
/// Whatever ends one of its connections ends all of it, so neither transport has anything to send twice.
struct ServerConnection {
    enum Arrival {
        case payload(Bytes)
        case ended
    }

    /// A connection that speaks HTTP. A class, to take no room once it is a WebSocket.
    private final class HTTPConnection {
        let stream: StreamID
        var decoder: HTTPDecoder<HTTPResponse> = HTTPDecoder()
        /// What waits for the handshake of TLS. Nil once that is done, or where there is none.
        var backlog: [Bytes]?

        init(_ stream: StreamID) { self.stream = stream }
    }

    /// What the HTTP transport needs, and a WebSocket only until it asks to upgrade.
    private final class Web {
        let host: Bytes
        let isPolling: Bool
        var headers: HTTPHeaders
        let down: HTTPConnection
        var up: HTTPConnection?
        var session: Int = 0

        init(host: Bytes, options: ClientOptions, down: HTTPConnection) {
            (self.host, self.down, headers, isPolling) = (host, down, options.headers, options.transport == .http)
        }
    }

    /// The connection that frames come down on.
    let stream: StreamID
    let server: Endpoint
    private var socket: WebSocket?
    private var web: Web?
    /// Waits for the server to agree to the upgrade.
    private var hello: Bytes = Bytes()

    init(to node: NodeID, options: ClientOptions, hello: Frame, _ context: inout Context) {
        server = Endpoint(node, port: options.isEncrypted ? Endpoint.securePort : Endpoint.webPort)
        stream = context.connect(to: server)
        let web = Web(host: context.host(of: server), options: options, down: HTTPConnection(stream))
        self.web = web
        context.willSend(hello.summary, on: stream)
        if isSecure { secure(web.down, before: hello.encoded, &context) } else { begin(with: hello.encoded, &context) }
    }

    private var isSecure: Bool { server.port == Endpoint.securePort }

    func carries(_ stream: StreamID) -> Bool { stream == self.stream || stream == web?.up?.stream }

    /// The server has named the session, which the HTTP transport needs before it can send.
    func join(session: Int) { web?.session = session }

    func setHeaders(_ headers: HTTPHeaders) { web?.headers = headers }

    func send(_ frame: Frame, _ context: inout Context) {
        guard let web else {
            context.willSend(frame.summary, on: stream)
            socket?.send(.binary, padded(frame.encoded), &context)
            return
        }
        let (leg, isNew) = (web.up ?? HTTPConnection(context.connect(to: server)), web.up == nil)
        web.up = leg
        context.willSend(frame.summary, on: leg.stream)
        if isNew, isSecure { return secure(leg, before: frame.encoded, &context) }
        if leg.backlog == nil {
            post(frame.encoded, to: .send, on: leg, &context)
        } else {
            leg.backlog?.append(frame.encoded)
        }
    }

    @inline(__always) mutating func append(_ bytes: Bytes, on stream: StreamID) {
        guard let web else {
            socket?.append(bytes)
            return
        }
        (stream == self.stream ? web.down : web.up)?.decoder.append(bytes)
    }

    @inline(__always) mutating func next(_ context: inout Context) -> Arrival? {
        if web != nil { return nextResponse(&context) }
        defer { if !hello.isEmpty { sendHello(&context) } }
        while let arrival = socket?.next(&context) {
            switch arrival {
            case .binary(let payload): return .payload(payload)
            case .ping(let payload): socket?.send(.pong, payload, &context)
            case .pong: break
            case .text, .closed: return .ended
            }
        }
        return nil
    }

    /// Ends it in good order, after what was sent.
    func close(_ closing: inout ClosingSockets, _ context: inout Context) {
        if let socket, socket.isOpen { return closing.close(socket, code: 1000, &context) }
        if let leg = web?.up { context.close(leg.stream) }
        context.close(stream)
    }

    func abort(_ context: inout Context) {
        context.abort(stream)
        if let leg = web?.up { context.abort(leg.stream) }
    }

    private mutating func begin(with hello: Bytes, _ context: inout Context) {
        guard let web else { return }
        guard !web.isPolling else { return post(hello, to: .open, on: web.down, &context) }
        socket = WebSocket(upgrading: stream, host: web.host, target: Route.socket.path, headers: web.headers, &context)
        (self.web, self.hello) = (nil, hello)
    }

    private mutating func sendHello(_ context: inout Context) {
        guard socket?.isOpen == true else { return }
        socket?.send(.binary, padded(hello), &context)
        hello = Bytes()
    }

    private func secure(_ leg: HTTPConnection, before payload: Bytes, _ context: inout Context) {
        let request = HTTPRequest(
            Route.secure.method, Route.secure.path, headers: HTTPHeaders(["Host": web?.host ?? Bytes()]),
            body: ModelledTLS.clientFlight)
        leg.backlog = [payload]
        context.send(request.encoded(), on: leg.stream)
    }

    private func post(_ payload: Bytes, to route: Route, on leg: HTTPConnection, _ context: inout Context) {
        guard let web else { return }
        let target: Bytes = route == .send ? "\(route.path)?session=\(web.session)" : route.path
        let headers = HTTPHeaders(["Host": web.host], followedBy: Route.frameHeaders, web.headers)
        context.send(
            HTTPRequest(route.method, target, headers: headers, body: padded(payload)).encoded(), on: leg.stream)
    }

    private mutating func nextResponse(_ context: inout Context) -> Arrival? {
        for case let leg? in [web?.down, web?.up] {
            do {
                while web != nil, let response = try leg.decoder.nextFinal() {
                    guard response.status == 200 else { return .ended }
                    if let backlog = leg.backlog.take() {
                        for payload in backlog {
                            if leg.stream == stream {
                                begin(with: payload, &context)
                            } else {
                                post(payload, to: .send, on: leg, &context)
                            }
                        }
                    } else if leg.stream == stream {
                        post(Bytes(), to: .poll, on: leg, &context)
                        return .payload(response.body)
                    }
                }
            } catch {
                return .ended
            }
        }
        return nil
    }

    private func padded(_ payload: Bytes) -> Bytes { isSecure ? ModelledTLS.padded(payload) : payload }
}
