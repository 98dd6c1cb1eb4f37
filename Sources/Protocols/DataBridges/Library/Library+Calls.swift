import SquallCore

/// The calls that a library has made and that have not ended.
struct Caller {
    struct Call {
        let kind: CallKind
        let function: Symbol
        let target: Symbol
        let started: Instant
        var isSent: Bool = false
    }

    /// By handle.
    var calls: NumberMap<Call> = NumberMap()
    /// A call that has ended keeps its deadline until that is the first, or until no call is open.
    var deadlines: TimerHeap<Int> = TimerHeap()
}

/// Making calls. Each ends exactly once: with a reply, an error or its deadline.
extension Library {
    mutating func call(_ call: Envelope, ttl: Interval, _ context: inout Context) {
        let (kind, handle) = (CallKind(of: call.type) ?? .rpc, makeHandle(&context))
        let (target, deadline) = (context.symbol(call.target), context.now + ttl)
        caller.calls.set(
            Caller.Call(kind: kind, function: context.symbol(call.subject), target: target, started: context.due),
            for: handle)
        context.note(.callStarted(Ticket(handle: handle), deadline: deadline))
        if deadline < caller.deadlines.nextDue { context.setTimer(Timer.deadlines, at: deadline) }
        caller.deadlines.add(handle, at: deadline)
        do throws(LibraryError) {
            guard !call.subject.isEmpty else {
                throw LibraryError(.invalidFunctionName, in: kind.operation, "a call needs a function")
            }
            guard session != nil else {
                throw .disconnected(in: kind.operation, by: kind == .rpc ? .network : .library)
            }
            guard kind == .rpc || !call.target.isEmpty else { throw .noSession(in: kind.operation) }
            guard kind == .rpc else { return dispatch(call, handle: handle, &context) }
            let link =
                if let known = index(of: target, as: .link) { known } else { try add(.link, call.target, &context) }
            guard subscriptions[link].progress != .online else { return dispatch(call, handle: handle, &context) }
            subscriptions[link].outbox.append((handle, call))
            request(link, &context)
        } catch {
            end(handle, with: error, &context)
        }
    }

    /// A call that has timed out meanwhile is not sent.
    mutating func dispatch(_ call: Envelope, handle: Int, _ context: inout Context) {
        guard var open = caller.calls[handle] else { return }
        open.isSent = true
        caller.calls.set(open, for: handle)
        var call = call
        call.handle = Bytes(decimal: handle)
        send(call, &context)
    }

    mutating func take(response: Envelope, _ context: inout Context) {
        guard let handle = response.handle.unsigned(), let call = caller.calls[handle] else { return }
        guard response.isLast else {
            return context.emit(Event(LibraryEvent.part.kind, call.function, call.target, data: response.payload))
        }
        guard let error = LibraryError(response: response, to: call.kind, prefixingCodes: options.prefixesCodes) else {
            forget(handle, &context)
            context.note(.callEnded(Ticket(handle: handle), started: call.started, succeeded: true))
            return context.emit(Event(LibraryEvent.reply.kind, call.function, call.target, data: response.payload))
        }
        if error.objector == .network, call.kind == .rpc, options.has(.hangOnRouterError) {
            return forget(handle, &context)
        }
        end(handle, with: error, &context)
    }

    mutating func expireCalls(_ context: inout Context) {
        guard !options.has(.noCallTimer) else { return }
        while caller.deadlines.nextDue <= context.now {
            let handle = caller.deadlines.removeFirst().task
            guard let call = caller.calls[handle] else { continue }
            end(
                handle,
                with: LibraryError(.timeout, in: call.kind.operation, by: .network, "no last response came in time"),
                &context)
            if options.has(.lateReply) { caller.calls.set(call, for: handle) }
            if call.isSent, !options.has(.silentTimeout) {
                send(Envelope(type: call.kind.timeout, subject: Bytes(decimal: handle)), &context)
            }
        }
        context.setTimer(Timer.deadlines, at: caller.deadlines.nextDue)
    }

    mutating func failCalls(_ context: inout Context) {
        for (handle, call) in caller.calls.entries {
            end(handle, with: .disconnected(in: call.kind.operation, by: .network), &context)
        }
    }

    mutating func end(_ handle: Int, with error: LibraryError, _ context: inout Context) {
        guard let call = caller.calls[handle] else { return }
        forget(handle, &context)
        context.note(.callEnded(Ticket(handle: handle), started: call.started, succeeded: false))
        context.emit(error.event(about: call.target, function: call.function, &context))
    }

    private mutating func forget(_ handle: Int, _ context: inout Context) {
        caller.calls.remove(handle)
        guard caller.calls.isEmpty else { return }
        caller.deadlines.removeAll()
        context.cancelTimer(Timer.deadlines)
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
