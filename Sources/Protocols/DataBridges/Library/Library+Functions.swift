import SquallCodecs
import SquallCore

struct FunctionName: Hashable {
    /// Empty for a client function.
    let server: Bytes
    let name: Bytes
}

/// A library's functions, and the parts of their responses that are yet to be sent.
struct Callee {
    struct Part {
        let frames: Bytes
        let function: Symbol
        /// The values of the callee's counters when the call came.
        let session: Int
        let reset: Int
        /// Whether the function had ended its response before.
        let isPastEnd: Bool
    }

    var functions: [FunctionName: DataBridges.Function]
    var parts: TimerHeap<Part> = TimerHeap()
    var served: Int = 0
    /// How many sessions have ended, and how often the queue was reset.
    var sessions: Int = 0
    var resets: Int = 0
}

/// Serving calls: a backend's RPC functions, and a client's own.
extension Library {
    private var servedKind: CallKind { options.isBackend ? .rpc : .clientFunction }

    /// `function` is nil if the step did not say what it does.
    mutating func register(_ function: DataBridges.Function?, as name: FunctionName) throws(LibraryError) {
        let operation: LibraryError.Operation = options.isBackend ? .rpcRegfn : .cfRegfn
        guard !name.name.isEmpty, SystemEvent(rawValue: name.name.text) == nil else {
            throw LibraryError(
                .invalidFunctionName, in: operation, "a function needs a name, and not one of the library's events")
        }
        guard options.isBackend || options.offersFunctions else {
            throw LibraryError(.noClientFunctions, in: operation, "it offers no functions; add the option cf: {}")
        }
        guard let function else {
            throw LibraryError(.invalidCallback, in: operation, "say what the function does, as with reply")
        }
        callee.functions[name] = function
    }

    /// Of a function that it does not have, a library says nothing.
    mutating func serve(_ call: Envelope, _ context: inout Context) {
        let server =
            options.isBackend
            ? index(ofHandle: call.handle).flatMap { subscriptions[$0].kind == .registration ? $0 : nil } : nil
        guard call.type == servedKind.call, server != nil || options.offersFunctions,
            let function = callee.functions[
                FunctionName(server: server.map { subscriptions[$0].name } ?? Bytes(), name: call.subject)]
        else { return }
        var response = DataBridges.Response()
        function(DataBridges.Call(envelope: call, number: callee.served), &response)
        callee.served += 1
        let event = call.call(
            on: server.map { subscriptions[$0].symbol } ?? .none, isTracked: response.tracker, &context)
        let name = event.labels.0
        context.emit(event)

        var isPastEnd = false
        for part in response.parts {
            let isMarked = part.kind == .exception && !options.has(.unmarkedException)
            let envelope = Envelope(
                type: servedKind.response, subject: call.rsub, rsub: isMarked ? Envelope.exception : Bytes(),
                handle: call.handle,
                payload: part.data, isLast: part.kind != .next, isTracked: response.tracker)
            let pending = Callee.Part(
                frames: frames(of: envelope, &context), function: name, session: callee.sessions, reset: callee.resets,
                isPastEnd: isPastEnd
            )
            isPastEnd = isPastEnd || envelope.isLast
            guard part.delay > .zero else {
                send(pending, &context)
                continue
            }
            callee.parts.add(pending, at: context.now + part.delay)
            context.setTimer(Timer.responses, at: callee.parts.nextDue)
        }
    }

    mutating func sendDueParts(_ context: inout Context) {
        while callee.parts.nextDue <= context.now {
            let part = callee.parts.removeFirst().task
            send(part, &context)
        }
        context.setTimer(Timer.responses, at: callee.parts.nextDue)
    }

    private func send(_ part: Callee.Part, _ context: inout Context) {
        guard part.reset == callee.resets else { return }
        guard part.isPastEnd || part.session != callee.sessions else {
            return send(part.frames, as: MessageSummary(servedKind.response), &context)
        }
        let error =
            part.isPastEnd
            ? LibraryError(.responseClosed, in: servedKind.operation, "the response has been ended")
            : LibraryError(.disconnected, in: servedKind.operation, "the session that the call came on is over")
        context.emit(error.event(function: part.function, &context))
    }

    /// Drops the calls that are being served, and has the router fail them.
    mutating func resetQueue(_ context: inout Context) throws(LibraryError) {
        guard session != nil else { throw .disconnected(in: servedKind.operation) }
        callee.resets += 1
        send(Envelope(type: servedKind.queue), &context)
    }

    /// The router could not deliver a response, or has refused a call for want of room.
    func warnCallee(of message: Envelope, _ context: inout Context) {
        let server =
            options.isBackend ? index(ofHandle: message.handle).map { subscriptions[$0].symbol } ?? .none : .none
        if message.type == servedKind.tracker {
            let news = LibraryError(
                objector: .network, operation: servedKind.operation, code: message.rsub.text, message: message.subject)
            raise(options.isBackend ? .rpcTracker : .cfTracker, about: server, error: news, &context)
        } else if message.type == servedKind.queue, !options.has(.hideFullQueue) {
            let news = LibraryError(
                .queueExceeded, in: servedKind.operation, by: .network, CallFailure.calleeQueueFull.message)
            raise(options.isBackend ? .rpcQueueExceeded : .cfQueueExceeded, about: server, error: news, &context)
        }
    }
}
