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

    private final class HTTPConnection {
        let stream: StreamID
        var decoder: HTTPDecoder<HTTPResponse> = HTTPDecoder()

        init(_ stream: StreamID) { self.stream = stream }
    }

    /// What the HTTP transport needs. A class, to take no room beside a WebSocket.
    private final class Web {
        let host: Bytes
        var headers: HTTPHeaders
        let down: HTTPConnection
        var up: HTTPConnection?
        var session: Int = 0

        init(host: Bytes, headers: HTTPHeaders, down: HTTPConnection) {
            self.host = host
            self.headers = headers
            self.down = down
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
        let host = context.host(of: server)
        context.willSend(hello.summary, on: stream)
        if options.transport == .http {
            let web = Web(host: host, headers: options.headers, down: HTTPConnection(stream))
            self.web = web
            post(hello.encoded, to: .open, on: web.down, &context)
        } else {
            socket = WebSocket(
                upgrading: stream, host: host, target: Route.socket.path, headers: options.headers, &context)
            self.hello = hello.encoded
        }
    }

    func carries(_ stream: StreamID) -> Bool { stream == self.stream || stream == web?.up?.stream }

    /// The server has named the session, which the HTTP transport needs before it can send.
    func join(session: Int) { web?.session = session }

    func setHeaders(_ headers: HTTPHeaders) { web?.headers = headers }

    func send(_ frame: Frame, _ context: inout Context) {
        guard let web else {
            context.willSend(frame.summary, on: stream)
            socket?.send(.binary, frame.encoded, &context)
            return
        }
        let leg = web.up ?? HTTPConnection(context.connect(to: server))
        web.up = leg
        context.willSend(frame.summary, on: leg.stream)
        post(frame.encoded, to: .send, on: leg, &context)
    }

    /// Returns whether the stream is the one that frames come down on, or nil if it is none of its own.
    mutating func append(_ bytes: Bytes, on stream: StreamID) -> Bool? {
        guard carries(stream) else { return nil }
        socket?.append(bytes)
        (stream == self.stream ? web?.down : web?.up)?.decoder.append(bytes)
        return stream == self.stream
    }

    mutating func next(_ context: inout Context) -> Arrival? {
        if web != nil { return nextResponse(&context) }
        let arrival = nextMessage(&context)
        if !hello.isEmpty { sendHello(&context) }
        return arrival
    }

    private mutating func nextMessage(_ context: inout Context) -> Arrival? {
        while let arrival = socket?.next(&context) {
            switch consume arrival {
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

    private mutating func sendHello(_ context: inout Context) {
        guard socket?.isOpen == true else { return }
        socket?.send(.binary, hello, &context)
        hello = Bytes()
    }

    private func post(_ payload: Bytes, to route: Route, on leg: HTTPConnection, _ context: inout Context) {
        guard let web else { return }
        let target: Bytes = route == .send ? "\(route.path)?session=\(web.session)" : route.path
        let headers = HTTPHeaders(["Host": web.host], followedBy: Route.frameHeaders, web.headers)
        context.send(
            HTTPRequest(route.method, target, headers: headers, body: payload).encoded(), on: leg.stream)
    }

    private mutating func nextResponse(_ context: inout Context) -> Arrival? {
        for case let leg? in [web?.down, web?.up] {
            do {
                while let response = try leg.decoder.nextFinal() {
                    guard response.status == 200 else { return .ended }
                    guard leg.stream == stream else { continue }
                    post(Bytes(), to: .poll, on: leg, &context)
                    return .payload(response.body)
                }
            } catch {
                return .ended
            }
        }
        return nil
    }
}
