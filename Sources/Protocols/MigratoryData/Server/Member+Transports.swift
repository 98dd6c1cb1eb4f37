import SquallCodecs
import SquallCore
import SquallWeb

/// How frames come and go: in WebSocket messages, or in the bodies of HTTP requests and their answers.
extension Member {
    func handle(_ input: Input, _ context: inout Context) {
        guard let stream = input.stream else { return }
        guard let session = sockets.session(on: stream) else {
            guard !cluster.handle(input, &context) else { return }
            if case .closed = input { held.remove(stream) }
            sockets.handle(input, &context)
            return readRequests(on: stream, &context)
        }
        switch input {
        case .received(_, let bytes):
            session.lastHeard = context.now
            session.socket?.append(bytes)
            guard session.poll != nil else { return readSocket(of: session, &context) }
            sockets.http.handle(input, &context)
            readRequests(on: stream, &context)
        case .writable: replay(to: session, &context)
        case .expired: checkOn(session, &context)
        case .closed:
            sockets.http.handle(input, &context)
            end(session, &context)
        case .started, .accepted, .opened, .reachability: break
        }
    }

    /// Does one of the things that wait for the end of a turn. Returns false once there are none.
    func attendToOneConnection(_ context: inout Context) -> Bool {
        if let session = sockets.nextClogged() {
            close(session, code: 1013, &context)
        } else if let session = stirred.popFirst() {
            answerPoll(of: session, &context)
        } else if let stream = released.popFirst() {
            readRequests(on: stream, &context)
        } else {
            return false
        }
        return true
    }

    // MARK: Sending

    func send(_ frame: Frame, to session: Session, _ context: inout Context) {
        var packed = EncodedFrames(frame.encoded)
        guard let bytes = admit(&packed, mayDrop: false, to: session, &context) else { return }
        context.willSend(frame.summary, on: session.stream)
        write(bytes, to: session, &context)
    }

    /// The frames as the session's transport carries them, or nil if it has no room for them.
    func admit(_ packed: inout EncodedFrames, mayDrop: Bool, to session: Session, _ context: inout Context) -> Bytes? {
        guard session.stage != .over, !session.isClogged else { return nil }
        let bytes = session.poll == nil ? packed.message() : packed.frames
        guard
            sockets.buffers.admit(
                bytes.count + (session.poll?.outbox.count ?? 0), on: session.stream, mayDrop: mayDrop, &context)
        else {
            // A shorter frame might still fit, and would come after a gap.
            session.isClogged = !mayDrop
            return nil
        }
        return bytes
    }

    func write(_ bytes: consuming Bytes, to session: Session, _ context: inout Context) {
        session.lastSent = context.now
        guard let poll = session.poll else { return context.send(bytes, on: session.stream) }
        if poll.outbox.isEmpty { stirred.append(session) }
        poll.outbox.append(bytes)
    }

    func close(_ session: Session, code: Int, _ context: inout Context) {
        guard session.stage != .over else { return }
        end(session, &context)
        if let socket = session.socket { return sockets.close(socket, code: code, &context) }
        // Its last words, such as why it was turned away.
        answerPoll(of: session, &context)
        sockets.http.close(session.stream, &context)
    }

    // MARK: WebSocket

    private func readSocket(of session: Session, _ context: inout Context) {
        while session.stage != .over, let arrival = session.socket?.next(&context) {
            switch arrival {
            case .binary(let payload): take(payload, from: session, &context)
            case .text: close(session, code: 1003, &context)
            case .ping(let payload):
                session.socket?.send(.pong, payload, &context)
                sockets.buffers.checkBacklog(on: session.stream, &context)
            case .pong: break
            case .closed: end(session, &context)
            }
        }
    }

    // MARK: HTTP

    private func readRequests(on stream: StreamID, _ context: inout Context) {
        let time = context.unixTime
        while !held.contains(stream), sockets.session(on: stream)?.poll?.request == nil,
            let request = sockets.http.nextRequest(
                on: stream, oversized: { refusal(ofOversized: $0, at: time) }, &context)
        {
            if let response = take(request, on: stream, &context) {
                sockets.http.respond(to: request, with: response, on: stream, &context)
            }
            readNews(&context)
        }
        // The HTTP server may have closed the connection, or taken over its timer.
        guard let session = sockets.session(on: stream), session.poll != nil else { return }
        if sockets.http.holds(stream) { setTimer(of: session, &context) } else { end(session, &context) }
    }

    /// Nil if the answer comes later, or has been given.
    private func take(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse? {
        guard let route = Route(of: request), options.servesREST || route != .produce && route != .consume else {
            return HTTPResponse(404, text: "Not found")
        }
        guard request.method == route.method else {
            return HTTPResponse(405, headers: HTTPHeaders(["Allow": route.method]))
        }
        switch (route, sockets.session(on: stream)) {
        case (.produce, nil): produce(request, on: stream, &context)
        case (.consume, nil): return consume(request, &context)
        case (.socket, nil):
            guard let socket = sockets.upgrade(request, on: stream, &context) else { break }
            readSocket(of: open(stream, socket: socket, &context), &context)
        case (.open, nil):
            let session = open(stream, socket: nil, &context)
            session.poll?.request = request
            take(request.body, from: session, &context)
        case (.poll, let session?):
            session.poll?.request = request
            stirred.append(session)
        case (.send, nil):
            guard let session = request.sessionID.flatMap({ pollers[$0] }) else { fallthrough }
            session.lastHeard = context.now
            take(request.body, from: session, &context)
            return HTTPResponse(200, headers: HTTPHeaders(), body: Bytes())
        default:
            return HTTPResponse(400, text: "No such session, or the wrong connection for it")
        }
        return nil
    }

    private func open(_ stream: StreamID, socket: WebSocket?, _ context: inout Context) -> Session {
        let session = Session(on: stream, socket: socket, at: context.now)
        sockets.add(session, on: stream)
        if let poll = session.poll {
            poll.id = context.random.integer(below: BinaryReader.numberLimit)
            pollers.set(session, for: poll.id)
        }
        setTimer(of: session, &context)
        return session
    }

    private func answerPoll(of session: Session, _ context: inout Context) {
        guard let poll = session.poll, !poll.outbox.isEmpty, let request = poll.request.take() else { return }
        let frames = poll.outbox.take(poll.outbox.count)
        let response = HTTPResponse(200, headers: Route.frameHeaders, body: frames)
        sockets.http.respond(to: request, with: response, on: session.stream, &context)
        released.append(session.stream)
        replay(to: session, &context)
    }
}
