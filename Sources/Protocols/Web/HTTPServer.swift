import SquallCodecs
import SquallCore

/// The connections of a server that speak HTTP/1.1. Its owner takes each request and answers it, in order.
package struct HTTPServer {
    /// How much of its answers a client may leave unread, beyond TCP's buffers.
    private static var backlogLimit: ByteCount { .mebibytes(1) }

    private let bodyLimit: ByteCount
    /// How long a connection may go without a whole request.
    package let idleTimeout: Interval
    /// Nil for a server that is not meant for pages.
    private let cors: CORSPolicy?
    private var connections: NumberMap<HTTPDecoder<HTTPRequest>> = NumberMap()

    package init(bodyLimit: ByteCount, idleTimeout: Interval = .seconds(75), cors: CORSPolicy? = nil) {
        self.bodyLimit = bodyLimit
        self.idleTimeout = idleTimeout
        self.cors = cors
    }

    /// Accepts connections on the ports that all servers have.
    package static func listen(acceptQueue: Int?, extraPort: Int? = nil, _ context: inout Context) {
        for port in Endpoint.serverPorts(and: extraPort) { context.listen(on: port, acceptQueue: acceptQueue) }
    }

    /// Takes any input, and ignores those for streams that are not its own.
    package mutating func handle(_ input: Input, _ context: inout Context) {
        switch input {
        case .accepted(let stream):
            connections.set(HTTPDecoder(bodyLimit: bodyLimit), for: stream.key)
            context.setTimer(on: stream, after: idleTimeout)
        case .received(let stream, let bytes):
            let backlog = connections.update(stream.key) { decoder in
                decoder.append(bytes)
                return decoder.backlog.bytes
            }
            // Requests pile up behind one whose answer takes time.
            guard backlog ?? 0 > bodyLimit.bytes + Self.backlogLimit.bytes else { break }
            context.note(.overflowed)
            close(stream, &context)
        case .expired(let stream):
            if connections[stream.key]?.isMidMessage == true {
                refuse(with: HTTPResponse(408, headers: HTTPHeaders()), on: stream, &context)
            }
            close(stream, &context)
        case .closed(let stream, _):
            close(stream, &context)
        case .started, .opened, .writable, .reachability:
            break
        }
    }

    /// `oversized` may give the answer to a request whose body is over the limit, from its head.
    package mutating func nextRequest(
        on stream: StreamID, oversized: (HTTPRequest) -> HTTPResponse? = { _ in nil }, _ context: inout Context
    ) -> HTTPRequest? {
        while let request = decodeRequest(on: stream, oversized: oversized, &context) {
            guard let response = cors?.intercept(request) else { return request }
            respond(to: request, with: response, on: stream, &context)
        }
        return nil
    }

    private mutating func decodeRequest(
        on stream: StreamID, oversized: (HTTPRequest) -> HTTPResponse?, _ context: inout Context
    ) -> HTTPRequest? {
        do {
            return try connections.update(stream.key) { decoder throws(HTTPError) in
                if let request = try decoder.next() { return request }
                if decoder.hasBegun(), decoder.waitingHead?.headers.field("expect", lists: "100-continue") == true {
                    context.send(HTTPResponse(100, headers: HTTPHeaders()).encoded(), on: stream)
                }
                return nil
            } ?? nil
        } catch {
            let response = error == .bodyTooLarge ? connections[stream.key]?.head.flatMap(oversized) : nil
            refuse(with: response ?? HTTPResponse(error.status, headers: HTTPHeaders()), on: stream, &context)
            close(stream, &context)
            return nil
        }
    }

    package mutating func respond(
        to request: HTTPRequest, with response: HTTPResponse, on stream: StreamID, _ context: inout Context
    ) {
        var response = response
        cors?.addHeaders(to: &response, for: request)
        let bytes = response.encoded()
        let isHead = request.method.span.equals("HEAD")
        finish(request, with: isHead ? bytes.slice(0..<bytes.count - response.body.count) : bytes, on: stream, &context)
    }

    /// Sends the head of an answer whose body follows in chunks.
    package func begin(_ response: HTTPResponse, to request: HTTPRequest, on stream: StreamID, _ context: inout Context)
    {
        var response = response
        cors?.addHeaders(to: &response, for: request)
        context.send(response.encodedHead(), on: stream)
    }

    /// Sends the last bytes of an answer.
    package mutating func finish(
        _ request: HTTPRequest, with bytes: Bytes, on stream: StreamID, _ context: inout Context
    ) {
        // One large answer is no sign that the client does not read.
        let isClogged = context.freeSpace(on: stream).bytes < -Self.backlogLimit.bytes
        context.send(bytes, on: stream)
        context.setTimer(on: stream, after: idleTimeout)
        if isClogged { context.note(.overflowed) }
        if isClogged || !request.keepsAlive { close(stream, &context) }
    }

    /// Answers a WebSocket handshake. If it is sound, the stream is the caller's from now on.
    package mutating func upgrade(
        _ request: HTTPRequest, on stream: StreamID, limit: ByteCount, _ context: inout Context
    )
        -> WebSocket?
    {
        if let refusal = WebSocketHandshake.refusal(of: request) {
            respond(to: request, with: refusal, on: stream, &context)
            return nil
        }
        guard let remainder = connections.update(stream.key, { $0.takeRemainder() }) else { return nil }
        connections.remove(stream.key)
        context.send(WebSocketHandshake.acceptance(of: request), on: stream)
        var socket = WebSocket(accepted: stream, limit: limit)
        socket.append(remainder)
        return socket
    }

    private func refuse(with response: HTTPResponse, on stream: StreamID, _ context: inout Context) {
        var response = response
        if let request = connections[stream.key]?.head { cors?.addHeaders(to: &response, for: request) }
        response.headers.add("Connection", "close")
        context.send(response.encoded(), on: stream)
    }

    /// How many connections are open.
    package var count: Int { connections.count }

    package func holds(_ stream: StreamID) -> Bool { connections[stream.key] != nil }

    package mutating func close(_ stream: StreamID, _ context: inout Context) {
        if connections.remove(stream.key) != nil { context.close(stream) }
    }
}
