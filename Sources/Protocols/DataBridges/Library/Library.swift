import SquallCodecs
import SquallCore

/// The client or server library, and the application above it. It hands each input, timer and command to one of its
/// parts, and tells the others when the connection gains or loses a session.
struct Library: Machine, ValueMachine {
    typealias State = DataBridges.State
    private typealias Loss = RouterConnection.Loss

    enum Timer: UInt8, TimerName {
        /// The end of an attempt, of a session's `min_uptime`, or of the wait for the next attempt.
        case connection
        case deadlines, responses
    }

    let options: LibraryOptions
    var connection: RouterConnection
    var subscriptions: Subscriptions
    var caller: Caller
    var callee: Callee

    init(_ options: LibraryOptions) {
        self.options = options
        connection = RouterConnection(options)
        subscriptions = Subscriptions(options)
        caller = Caller(options)
        callee = Callee(options)
    }

    var state: State { connection.state }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input, options.isBackend { return perform(.connect, &context) }
        do throws(Loss) {
            try connection.handle(input, &context)
            guard case .received(connection.stream, _) = input else { return }
            while let envelope = try connection.nextEnvelope(&context) { try handle(envelope, &context) }
        } catch {
            recover(from: error, &context)
        }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        switch timer {
        case .deadlines: caller.expire(connection, &context)
        case .responses: callee.sendDueParts(connection, &context)
        case .connection:
            do { try connection.timerFired(&context) } catch { recover(from: error, &context) }
        }
    }

    // MARK: Envelopes

    private mutating func handle(_ envelope: Envelope, _ context: inout Context) throws(Loss) {
        context.didReceive(envelope.summary)
        switch envelope.type {
        case .system: try handle(system: envelope, &context)
        case _ where connection.session == nil: break
        case .publish: deliver(envelope, &context)
        case .joined, .left: membersChanged(by: envelope, &context)
        case .rpcResponse, .cfResponse: caller.take(response: envelope, &context)
        case .rpcCall, .cfCall: callee.serve(envelope, on: server(of: envelope), connection, &context)
        case .rpcTracker, .cfTracker, .rpcQueue, .cfQueue:
            callee.warn(of: envelope, on: server(of: envelope), connection, &context)
        default:
            if envelope.type.isRequest { subscriptions.take(acknowledgement: envelope, connection, &caller, &context) }
        }
    }

    /// Only a backend serves its functions under the name of an RPC server.
    private func server(of envelope: Envelope) -> Subscription? {
        options.isBackend ? subscriptions.held[handle: envelope.handle] : nil
    }

    private mutating func handle(system message: Envelope, _ context: inout Context) throws(Loss) {
        switch message.systemSubject {
        case .greeting:
            guard connection.session == nil else { return }
            connection.greeted(by: message, &context)
            subscriptions.replay(connection, &caller, &context)
            subscriptions.noteService(connection, &context)
        case .rttping: connection.answer(ping: message, &context)
        case .rttpong: connection.take(pong: message, &context)
        case .reconnect:
            let error = LibraryError(
                .reconnectRequest, in: .connect, by: .network, "the router asked for a new session")
            throw connection.leave(for: error, &context)
        case .socketRateExceeded, .rateExceeded, .rateRestored, .connectionLimit, nil:
            let notice = LibraryError(reason: message.subject, in: .rpcConnect, message.payload)
            guard connection.session != nil else { throw connection.leave(for: notice, &context) }
            guard !options.has(.noticeDisconnects) else {
                return connection.move(to: .connectError, because: notice, &context)
            }
            context.emit(notice.event(&context))
            connection.bindings.call(
                of: .connection, event: Bytes(State.connectError.rawValue), payload: notice.json, &context)
        }
    }

    // MARK: Sessions

    mutating func connect(_ context: inout Context) throws(LibraryError) {
        guard state == .disconnected else { return }
        try connection.checkOptions()
        subscriptions.forgetAbandoned(&context)
        connection.move(to: .connecting, &context)
        for server in options.servers { perform(.hold(.registration, server), &context) }
        connection.logIn(&context)
    }

    mutating func disconnect(_ context: inout Context) {
        defer { subscriptions.forgetAbandoned(&context) }
        if !options.isBackend { context.note(.disconnected(deliberately: true)) }
        guard state != .disconnected else { return }
        connection.close(&context)
        sessionEnded(&context)
        stop(&context)
    }

    private mutating func recover(from loss: Loss, _ context: inout Context) {
        let stage = connection.drop(&context)
        sessionEnded(&context)
        if !connection.recover(from: loss, at: stage, &context) { stop(&context) }
    }

    /// The router forgets all that a session held, so nothing that waits for it can be answered.
    private mutating func sessionEnded(_ context: inout Context) {
        callee.sessionEnded()
        subscriptions.takeOffline(connection, &caller, &context)
        caller.failAll(&context)
    }

    private mutating func stop(_ context: inout Context) {
        subscriptions.abandon(connection, &context)
        connection.stop(&context)
    }
}
