import SquallCodecs
import SquallCore

/// Where each envelope goes, and the system messages.
extension Library {
    mutating func handle(_ envelope: Envelope, _ context: inout Context) {
        context.didReceive(envelope.summary)
        switch envelope.type {
        case .system: handle(system: envelope, &context)
        case _ where session == nil: break
        case .publish: deliver(envelope, &context)
        case .joined, .left: membersChanged(by: envelope, &context)
        case .rpcResponse, .cfResponse: take(response: envelope, &context)
        case .rpcCall, .cfCall: serve(envelope, &context)
        case .rpcTracker, .cfTracker, .rpcQueue, .cfQueue: warnCallee(of: envelope, &context)
        default: if envelope.type.isRequest { take(acknowledgement: envelope, &context) }
        }
    }

    private mutating func handle(system message: Envelope, _ context: inout Context) {
        switch message.systemSubject {
        case .greeting: greeted(by: message, &context)
        case .rttping: answer(ping: message, &context)
        case .rttpong:
            guard message.time != 0 else { break }
            let milliseconds = max(clock(context) - message.time, 0)
            roundTrip = Interval(seconds: Double(milliseconds) / 1000)
            context.emit(Event(LibraryEvent.rttpong.kind, data: "\(milliseconds)"))
            callBindings(of: .connection, event: "rttpong", payload: JSON(milliseconds), &context)
        case .reconnect:
            leave(
                for: LibraryError(.reconnectRequest, in: .connect, by: .network, "the router asked for a new session"),
                &context)
        case .socketRateExceeded, .rateExceeded, .rateRestored, .connectionLimit, nil:
            let notice = LibraryError(reason: message.subject, in: .rpcConnect, message.payload)
            guard session != nil else { return leave(for: notice, &context) }
            guard !options.has(.noticeDisconnects) else { return move(to: .connectError, because: notice, &context) }
            context.emit(notice.event(&context))
            callBindings(of: .connection, event: Bytes(State.connectError.rawValue), payload: notice.json, &context)
        }
    }

    func ping(_ context: inout Context) throws(LibraryError) {
        guard session != nil else { throw .disconnected(in: .rttping) }
        send(Envelope(.rttping, time: clock(context)), &context)
    }

    func answer(ping: Envelope, _ context: inout Context) {
        guard var pong = ping.pong else { return }
        pong.latency = clock(context) - max(ping.time, 0)
        send(pong, &context)
    }

    private func clock(_ context: borrowing Context) -> Int {
        options.has(.clockInSeconds) ? context.unixTime.wholeSeconds : context.unixTime.wholeMilliseconds
    }
}
