import SquallCodecs
import SquallCore

struct FunctionName {
    /// Empty for a client function.
    let server: Bytes
    let name: Bytes

    /// For a ``NumberMap``.
    var key: Int { Self.key(server: server, name: name) }

    static func key(server: borrowing Bytes, name: borrowing Bytes) -> Int {
        var fingerprint = Fingerprint(server.span)
        fingerprint.add(name.span)
        return fingerprint.key
    }
}

/// Serves calls of a backend's RPC functions or a client's own, and keeps the parts of responses that are yet to be sent.
struct Callee {
    private typealias Timer = Library.Timer

    private struct Part {
        let frames: Bytes
        let function: Symbol
        /// The values of the callee's counters when the call came.
        let session: Int
        let reset: Int
        /// Whether the function had ended its response before.
        let isPastEnd: Bool
    }

    private let options: LibraryOptions
    private var functions: NumberMap<DataBridges.Function>
    private var parts: TimerHeap<Part> = TimerHeap()
    private var served: Int = 0
    /// How many sessions have ended, and how often the queue was reset.
    private var sessions: Int = 0
    private var resets: Int = 0

    init(_ options: LibraryOptions) {
        self.options = options
        functions = options.functions
    }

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
        functions.set(function, for: name.key)
    }

    mutating func unregister(_ name: FunctionName) { functions.remove(name.key) }

    mutating func sessionEnded() { sessions += 1 }

    /// `held` is the RPC server that was called, if any. Of a function that it does not have, a library says nothing.
    mutating func serve(
        _ call: Envelope, on held: Subscription?, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        let server = held?.kind == .registration ? held : nil
        guard call.type == servedKind.call, server != nil || options.offersFunctions,
            let function = functions[FunctionName.key(server: server?.name ?? Bytes(), name: call.subject)]
        else { return }
        var response = DataBridges.Response()
        function(DataBridges.Call(envelope: call, number: served), &response)
        served += 1
        let event = call.call(
            on: server?.symbol ?? .none, isTracked: response.tracker, &context)
        let name = event.labels.0
        context.emit(event)

        var isPastEnd = false
        for part in response.parts {
            let isMarked = part.kind == .exception && !options.has(.unmarkedException)
            let envelope = OutgoingEnvelope(
                type: servedKind.response, subject: call.rsub, rsub: isMarked ? Envelope.exception : Bytes(),
                handle: call.handle,
                payload: part.data, isLast: part.kind != .next, isTracked: response.tracker)
            let pending = Part(
                frames: connection.frames(of: envelope, &context), function: name, session: sessions, reset: resets,
                isPastEnd: isPastEnd
            )
            isPastEnd = isPastEnd || envelope.isLast
            guard part.delay > .zero else {
                send(pending, connection, &context)
                continue
            }
            parts.add(pending, at: context.now + part.delay)
            context.setTimer(Timer.responses, at: parts.nextDue)
        }
    }

    mutating func sendDueParts(_ connection: borrowing RouterConnection, _ context: inout Context) {
        while parts.nextDue <= context.now {
            let part = parts.removeFirst().task
            send(part, connection, &context)
        }
        context.setTimer(Timer.responses, at: parts.nextDue)
    }

    private func send(_ part: Part, _ connection: borrowing RouterConnection, _ context: inout Context) {
        guard part.reset == resets else { return }
        guard part.isPastEnd || part.session != sessions else {
            return connection.send(part.frames, as: MessageSummary(servedKind.response), &context)
        }
        let error =
            part.isPastEnd
            ? LibraryError(.responseClosed, in: servedKind.operation, "the response has been ended")
            : LibraryError(.disconnected, in: servedKind.operation, "the session that the call came on is over")
        context.emit(error.event(function: part.function, &context))
    }

    /// Drops the calls that are being served, and has the router fail them.
    mutating func resetQueue(_ connection: borrowing RouterConnection, _ context: inout Context) throws(LibraryError) {
        guard connection.session != nil else { throw .disconnected(in: servedKind.operation) }
        resets += 1
        connection.send(OutgoingEnvelope(type: servedKind.queue), &context)
    }

    /// The router could not deliver a response, or has refused a call for want of room.
    func warn(
        of message: Envelope, on held: Subscription?, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        let server = held?.symbol ?? .none
        if message.type == servedKind.tracker {
            let news = LibraryError(
                objector: .network, operation: servedKind.operation, code: message.rsub.text, message: message.subject)
            connection.bindings.raise(
                options.isBackend ? .rpcTracker : .cfTracker, about: server, error: news, &context)
        } else if message.type == servedKind.queue, !options.has(.hideFullQueue) {
            let news = LibraryError(
                .queueExceeded, in: servedKind.operation, by: .network, CallFailure.calleeQueueFull.message)
            connection.bindings.raise(
                options.isBackend ? .rpcQueueExceeded : .cfQueueExceeded, about: server, error: news, &context)
        }
    }
}
