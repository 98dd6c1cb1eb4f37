import SquallCore
import SquallWeb

/// Passing calls on, and their responses back.
extension Router {
    mutating func register(_ session: Session, as name: Bytes, handle: Bytes) {
        let pool = pools[name] ?? Pool()
        session.servers[name] = ()
        pool.add((session, handle))
        pools[name] = pool
    }

    /// The calls that it has are still its to answer.
    mutating func unregister(_ session: Session, from name: Bytes) {
        pools[name]?.remove(session)
        if pools[name]?.members.keys.isEmpty == true { pools[name] = nil }
    }

    mutating func route(_ call: Envelope, from caller: Session, _ context: inout Context) {
        let kind = CallKind(of: call.type) ?? .rpc
        guard kind != .query else { return answer(query: call, from: caller, &context) }
        let target = call.target
        var sourceInfo = Bytes()
        let limit = kind == .rpc ? options.calleeQueue : options.functionQueue
        let callee: Pool.Callee?
        if kind == .rpc {
            guard rights(of: caller).mayCall else { return fail(call, of: caller, .notAllowed, &context) }
            guard target != Self.ownServer else { return serve(call, from: caller, &context) }
            if !caller.pass.isBackend, target.span.firstIndex(of: UInt8(ascii: ":")) != nil {
                guard let info = caller.grants[target] else { return fail(call, of: caller, .noToken, &context) }
                sourceInfo = info
            }
            callee =
                options.has(.firstCalleeOnly)
                ? pools[target]?.members.values.first : pools[target]?.next(limit: limit)
        } else {
            // Some libraries drop a client function's call unless its handle is 0.
            callee = sessionsByID[target].flatMap { $0.offersFunctions ? ($0, "0") : nil }
        }
        guard let (session, handle) = callee else { return fail(call, of: caller, .calleeAbsent, &context) }
        // A caller that uses a handle again has given its earlier call up.
        let key = call.handle.key
        forgetCall(key, of: caller)
        guard caller.waiting.count < options.callerQueue, session.load(of: kind) < limit else {
            let isCallers = caller.waiting.count >= options.callerQueue
            context.note(.overflowed)
            if !isCallers { send(OutgoingEnvelope(type: kind.queue, handle: handle), to: session, &context) }
            return fail(call, of: caller, isCallers ? .callerQueueFull : .calleeQueueFull, &context)
        }
        lastReplyID += 1
        session.serve(Session.Call(kind: kind, caller: caller.stream, handle: call.keptHandle), as: lastReplyID)
        caller.waiting.set((session.stream, lastReplyID), for: key)
        let forwarded = OutgoingEnvelope(
            type: call.type, subject: call.subject, rsub: Bytes(decimal: lastReplyID), handle: handle, target: target,
            payload: call.payload, source: caller.source, sourceInfo: sourceInfo)
        send(forwarded, to: session, &context)
    }

    /// Only the session that was given a call can answer it.
    mutating func relay(_ response: Envelope, from callee: Session, _ context: inout Context) {
        let ends = response.isLast || options.has(.firstPartOnly)
        guard let id = response.subject.unsigned(), let call = ends ? callee.drop(id) : callee.serving[id],
            let caller = sockets.session(on: call.caller)
        else {
            guard response.isTracked, !options.has(.noTracker), let kind = CallKind(of: response.type) else { return }
            let code = Bytes(CallFailure.callerGone.codes(for: kind)[0])
            return send(
                OutgoingEnvelope(type: kind.tracker, subject: response.subject, rsub: code, handle: response.handle),
                to: callee, &context)
        }
        if ends { caller.waiting.remove(call.handle.key) }
        let part = OutgoingEnvelope(
            type: call.kind.response, rsub: response.rsub, handle: call.handle, payload: response.payload,
            isLast: response.isLast)
        send(part, to: caller, &context)
        if response.isLast, options.has(.endTwice) { send(part, to: caller, &context) }
    }

    /// The caller waits no longer, which frees its place in the callee's queue. The key is that of its handle.
    func forgetCall(_ key: Int, of caller: Session) {
        guard let (callee, id) = caller.waiting.remove(key) else { return }
        sockets.session(on: callee)?.drop(id)
    }

    /// The callee will answer none of its calls, or none of one kind.
    mutating func failCalls(of callee: Session, kind: CallKind?, _ context: inout Context) {
        for (id, call) in callee.serving.entries where call.kind == kind ?? call.kind {
            callee.drop(id)
            guard let caller = sockets.session(on: call.caller) else { continue }
            caller.waiting.remove(call.handle.key)
            send(CallFailure.calleeGone.response(to: call.kind, handle: call.handle), to: caller, &context)
        }
    }

    mutating func fail(_ call: Envelope, of caller: Session, _ failure: CallFailure, _ context: inout Context) {
        send(failure.response(to: CallKind(of: call.type) ?? .rpc, handle: call.handle), to: caller, &context)
    }

    /// The router's own last word on a call.
    mutating func end(
        _ call: Envelope, of caller: Session, code: Bytes = Bytes(), _ payload: Bytes, _ context: inout Context
    ) {
        let kind = CallKind(of: call.type) ?? .rpc
        send(
            OutgoingEnvelope(type: kind.response, rsub: code, handle: call.handle, payload: payload, isLast: true),
            to: caller,
            &context)
    }
}

extension CallFailure {
    fileprivate func response(to kind: CallKind, handle: Bytes) -> OutgoingEnvelope {
        OutgoingEnvelope(
            type: kind.response, rsub: Bytes(codes(for: kind)[0]), handle: handle, payload: Bytes(message), isLast: true
        )
    }
}
