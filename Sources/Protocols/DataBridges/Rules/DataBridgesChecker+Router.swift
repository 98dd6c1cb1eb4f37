import SquallCore
import SquallWeb

/// What a router says on a socket. It is held only to its own order of messages, so nothing can cross in flight.
extension DataBridgesChecker {
    mutating func routerSent(_ message: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        switch message.type {
        case .rpcResponse, .cfResponse:
            judge(response: message, socket, on: slot, &context)
        case .rpcCall, .cfCall:
            if message.type == .rpcCall { _ = isDeliverable(message, as: .server, socket, on: slot, &context) }
            if !socket.begin(SocketView.Handle(message.rsub, .reply)) { setAdrift(socket, on: slot) }
        case .publish:
            _ = isDeliverable(message, as: .channel, socket, on: slot, &context)
        case .joined, .left:
            if isDeliverable(message, as: .channel, socket, on: slot, &context) {
                judge(change: message, socket, on: slot, &context)
            }
        case .rpcQueue, .cfQueue:
            let server =
                message.type == .rpcQueue
                ? socket.grants[SocketView.Handle(message.handle, .server).key]?.name : Bytes()
            if let server { expectReport(about: server, "did not report a full queue", socket, on: slot, &context) }
        default:
            if message.type.isRequest { judge(acknowledgement: message, socket, on: slot, &context) }
        }
    }

    private mutating func judge(response: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        let handle = SocketView.Handle(response.handle, .call)
        let isOpen = socket.respond(to: handle, isLast: response.isLast)
        let hasEnded = !isOpen && socket.lastEnded == handle
        check(
            !hasEnded, .endsOnce, by: .server, "responded to the call \(response.handle) after its end", on: slot,
            &context)
        check(
            isOpen || hasEnded, .handle, by: .server,
            "responded to '\(response.handle.text.prefix(64))', which is no open call", on: slot, &context)
        if isOpen, response.isLast { socket.lastEnded = handle }
    }

    private func isDeliverable(
        _ message: Envelope, as use: SocketView.Handle.Use, _ socket: SocketView, on slot: Int,
        _ context: inout RuleContext
    ) -> Bool {
        let handle = SocketView.Handle(message.handle, use)
        let kind = socket.grants[handle.key]?.kind
        let broken: (rule: DataBridgesRule, circumstance: String)? =
            if kind == .subscription || kind == .registration {
                nil
            } else if kind == .connection {
                (.sendOnly, "to a member that only connected")
            } else if socket.requests(with: handle).contains(where: { !$0.type.isRelease }) {
                (.afterAcknowledgement, "ahead of its acknowledgement")
            } else if socket.released.contains(handle) {
                (.afterLeave, "after it acknowledged the leave")
            } else {
                (.handle, "with the handle '\(message.handle.text.prefix(64))', which is not held")
            }
        guard let (rule, circumstance) = broken else {
            context.exercise(DataBridgesRule.handle, by: socket.router)
            context.exercise(DataBridgesRule.afterAcknowledgement, by: socket.router)
            return true
        }
        tracker.recordViolation(
            .server, of: rule, "sent \(message.type.rawValue) for '\(message.target.text.prefix(64))' \(circumstance)",
            on: slot, &context)
        return false
    }

    private mutating func judge(
        acknowledgement: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext
    ) {
        let handle = SocketView.Handle(of: acknowledgement)
        let request = socket.answer(acknowledgement.type, with: handle)
        check(
            request != nil, .handle, by: .server, "answered a \(acknowledgement.type.rawValue) that was not asked for",
            on: slot, &context)
        guard let request else { return }
        tracker.recordReply(DataBridgesRule.answered, by: .server, subject: acknowledgement.handle, on: slot, &context)
        let (isGranted, router) = (acknowledgement.isSuccess, socket.router)
        if request.type.needsSecret, let pass = socket.pass, pass.isVerified {
            check(
                pass.isBackend || !isGranted, .secret, by: .server, "granted \(request.type.rawValue) to a client",
                on: slot, &context)
        }
        if NameKind(of: request.name)?.needsToken == true, let pass = socket.pass, pass.isVerified, !pass.isBackend,
            !request.type.isRelease
        {
            check(
                request.isAuthorized || !isGranted, .token, by: .server,
                "granted '\(request.name)' without a valid token", on: slot, &context)
        }
        guard isGranted else {
            return expectReport(about: request.name, "did not report a refusal", socket, on: slot, &context)
        }
        guard let kind = Subscription.Kind(requestedBy: request.type) else {
            guard let grant = socket.release(handle) else { return }
            context.exercise(DataBridgesRule.afterLeave, by: router)
            return unseat(grant, of: socket, on: slot, after: .zero, &context)
        }
        guard kind != .link else { return }
        if kind == .connection { context.exercise(DataBridgesRule.sendOnly, by: router) }
        socket.add(SocketView.Grant(kind, of: request.name), with: handle)
    }
}
