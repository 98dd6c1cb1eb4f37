import SquallCodecs
import SquallCore

/// The calls that a library has made and that have not ended. Each ends exactly once: with a reply, an error or its
/// deadline.
struct Caller {
    private typealias Timer = Library.Timer

    struct Call {
        let kind: CallKind
        let function: Symbol
        let target: Symbol
        let started: Instant
        /// Of the binding that is told how it goes, or none.
        var binding: Symbol = .none
        var isSent: Bool = false
    }

    private let options: LibraryOptions
    /// By handle.
    private var calls: NumberMap<Call> = NumberMap()
    /// A call that has ended keeps its deadline until that is the first, or until no call is open.
    private var deadlines: TimerHeap<Int> = TimerHeap()

    init(_ options: LibraryOptions) { self.options = options }

    /// Opens a call and starts its deadline. It is then either dispatched or ended.
    mutating func open(
        _ call: OutgoingEnvelope, as kind: CallKind, to target: Symbol, handle: Int, ttl: Interval, binding: Bytes?,
        _ context: inout Context
    ) {
        let deadline = context.now + ttl
        calls.set(
            Call(
                kind: kind, function: context.symbol(call.subject), target: target, started: context.due,
                binding: binding.map { context.symbol($0) } ?? .none),
            for: handle)
        context.note(.callStarted(Ticket(handle: handle), deadline: deadline))
        if deadline < deadlines.nextDue { context.setTimer(Timer.deadlines, at: deadline) }
        deadlines.add(handle, at: deadline)
    }

    /// A call that has timed out meanwhile is not sent.
    mutating func dispatch(
        _ call: OutgoingEnvelope, handle: Int, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        guard calls.update(handle, { $0.isSent = true }) != nil else { return }
        connection.send(call, handle: .number(handle), &context)
    }

    mutating func take(response: Envelope, _ context: inout Context) {
        guard let handle = response.handle.unsigned(), let call = calls[handle] else { return }
        guard response.isLast else {
            context.emit(Event(LibraryEvent.part.kind, call.function, call.target, data: response.payload))
            return call.tell(.progress, .string(response.payload), &context)
        }
        guard !response.rsub.isEmpty,
            let error = LibraryError(response: response, to: call.kind, prefixingCodes: options.prefixesCodes)
        else {
            forget(handle, &context)
            context.note(.callEnded(Ticket(handle: handle), started: call.started, succeeded: true))
            context.emit(Event(LibraryEvent.reply.kind, call.function, call.target, data: response.payload))
            return call.tell(.done, .string(response.payload), &context)
        }
        if error.objector == .network, call.kind == .rpc, options.has(.hangOnRouterError) {
            return forget(handle, &context)
        }
        end(handle, with: error, &context)
    }

    mutating func expire(_ connection: borrowing RouterConnection, _ context: inout Context) {
        guard !options.has(.noCallTimer) else { return }
        while deadlines.nextDue <= context.now {
            let handle = deadlines.removeFirst().task
            guard let call = calls[handle] else { continue }
            end(
                handle,
                with: LibraryError(.timeout, in: call.kind.operation, by: .network, "no last response came in time"),
                &context)
            if options.has(.lateReply) { calls.set(call, for: handle) }
            if call.isSent, !options.has(.silentTimeout) {
                connection.send(OutgoingEnvelope(type: call.kind.timeout, subject: Bytes(decimal: handle)), &context)
            }
        }
        context.setTimer(Timer.deadlines, at: deadlines.nextDue)
    }

    mutating func failAll(_ context: inout Context) {
        for (handle, call) in calls.entries {
            end(handle, with: .disconnected(in: call.kind.operation, by: .network), &context)
        }
    }

    mutating func end(_ handle: Int, with error: LibraryError, _ context: inout Context) {
        guard let call = calls[handle] else { return }
        forget(handle, &context)
        context.note(.callEnded(Ticket(handle: handle), started: call.started, succeeded: false))
        context.emit(error.event(about: call.target, function: call.function, &context))
        call.tell(.catch, error.json, &context)
    }

    private mutating func forget(_ handle: Int, _ context: inout Context) {
        calls.remove(handle)
        guard calls.isEmpty else { return }
        deadlines.removeAll()
        context.cancelTimer(Timer.deadlines)
    }
}

extension Caller.Call {
    /// As the handlers of the SDK's promise are named.
    enum Stage: String {
        case progress, done, `catch`
    }

    fileprivate func tell(
        _ stage: Stage, _ payload: @autoclosure () -> JSON, _ context: inout Context
    ) {
        guard binding != .none else { return }
        let data: JSON = ["payload": payload()]
        context.emit(
            Event(LibraryEvent.callback.kind, binding, context.symbol(text: stage.rawValue), data: data.encoded()))
    }
}

extension Ticket {
    /// A call's ticket is its handle, which lets the checker find it on the wire.
    init(handle: Int) { self.init(UInt32(truncatingIfNeeded: handle)) }
}

extension LibraryError {
    static func noSession(in operation: Operation) -> LibraryError {
        LibraryError(.invalidTarget, in: operation, "its target has never had a session")
    }
}
