import SquallCore
import SquallWeb

/// What a router says on a socket. It is held only to its own order of messages, so nothing can cross in flight.
extension DataBridgesChecker {
    /// Handles whose release is remembered.
    private static var releaseLimit: Int { 64 }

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
                message.type == .rpcQueue ? socket.grants[SocketView.Handle(message.handle, .server)]?.name : Bytes()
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
        let kind = socket.grants[handle]?.kind
        let broken: (rule: DataBridgesRule, circumstance: String)? =
            if kind == .subscription || kind == .registration {
                nil
            } else if kind == .connection {
                (.sendOnly, "to a member that only connected")
            } else if socket.requests.contains(where: { $0.handle == handle && !$0.type.isRelease }) {
                (.afterAcknowledgement, "ahead of its acknowledgement")
            } else if socket.released.contains(handle) {
                (.afterLeave, "after it acknowledged the leave")
            } else {
                (.handle, "with the handle '\(message.handle.text.prefix(64))', which is not held")
            }
        guard let (rule, circumstance) = broken else {
            let router = tracker.party(.server, on: slot)
            context.exercise(DataBridgesRule.handle, by: router)
            context.exercise(DataBridgesRule.afterAcknowledgement, by: router)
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
        let index = socket.requests.firstIndex { $0.handle == handle && $0.type == acknowledgement.type }
        check(
            index != nil, .handle, by: .server, "answered a \(acknowledgement.type.rawValue) that was not asked for",
            on: slot, &context)
        guard let request = index.map({ socket.requests.remove(at: $0) }) else { return }
        tracker.recordReply(DataBridgesRule.answered, by: .server, subject: acknowledgement.handle, on: slot, &context)
        let (isGranted, router) = (acknowledgement.isSuccess, tracker.party(.server, on: slot))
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
            guard let grant = socket.grants.removeValue(forKey: handle) else { return }
            socket.released = socket.released.suffix(Self.releaseLimit - 1) + [handle]
            context.exercise(DataBridgesRule.afterLeave, by: router)
            return unseat(grant, of: socket, on: slot, after: .zero, &context)
        }
        guard kind != .link else { return }
        if kind == .connection { context.exercise(DataBridgesRule.sendOnly, by: router) }
        socket.grants[handle] = SocketView.Grant(kind: kind, name: request.name)
        if kind == .subscription { addWatcher(of: request.name, handle, on: slot, context) }
    }
}
