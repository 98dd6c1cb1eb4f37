import SquallCore

/// Who may have which channel or RPC server.
extension Router {
    private struct Refusal: Error {
        let answer: Acknowledgement
        let reason: String

        init(_ answer: Acknowledgement, _ reason: String) { (self.answer, self.reason) = (answer, reason) }
    }

    /// The acknowledgement comes first: to a library, a handle means nothing until then.
    mutating func take(request: Envelope, from session: Session, _ context: inout Context) {
        do throws(Refusal) {
            guard let kind = NameKind(of: request.target) else { throw Refusal(.failed, NameKind.rule) }
            guard !request.handle.isEmpty else { throw Refusal(.failed, "a request needs a handle") }
            guard let wanted = Subscription.Kind(requestedBy: request.type) else {
                return try release(request, of: session, &context)
            }
            let token = try vet(request, toHold: wanted, of: kind, by: session, context)
            let (name, handle) = (request.target.compacted, request.handle.compacted)
            let isLate = wanted == .subscription && options.has(.lateAcknowledgement)
            if !isLate { answer(request, .success, to: session, &context) }
            switch wanted {
            case .subscription, .connection:
                let seat = ChannelMembers.MemberKey(
                    session, handle: handle, token: token, owedAnswer: isLate ? request.type : nil)
                add(
                    seat, to: name, of: kind, receives: wanted == .subscription || options.has(.deliverToSenders),
                    &context)
            case .registration: register(session, as: name, handle: handle)
            case .link: if let token { session.grants[name] = token.info }
            }
        } catch {
            answer(request, error.answer, error.reason, to: session, &context)
        }
    }

    mutating func answer(
        _ request: Envelope, _ answer: Acknowledgement, _ reason: String = "", to session: Session,
        _ context: inout Context
    ) {
        guard answer == .success || !options.has(.silentRefusal) else { return }
        let message = OutgoingEnvelope(
            type: request.type, subject: answer.rawValue, handle: request.handle, target: request.target,
            payload: Bytes(reason))
        send(message, to: session, &context)
    }

    /// A backend may do all, whatever its key's clients may.
    func rights(of session: Session) -> (mayPublish: Bool, mayCall: Bool) {
        session.pass.isBackend || options.has(.ignoreKeyRights)
            ? (true, true) : (durable[session.pass].mayPublish, durable[session.pass].mayCall)
    }

    /// Returns the token, where one is needed. On a public name the payload means nothing: Python sends text there.
    private func vet(
        _ request: Envelope, toHold wanted: Subscription.Kind, of kind: NameKind, by session: Session,
        _ context: borrowing Context
    )
        throws(Refusal) -> TrustToken?
    {
        guard kind != .wildcard || request.type == .serverSubscribe else {
            throw Refusal(.accessDenied, "sys:* is only for a backend to subscribe to")
        }
        guard !wanted.isChannel || rooms[request.target]?.seat(of: session) == nil else {
            throw Refusal(.failed, "the session has this channel already")
        }
        guard session.nameCount < options.nameLimit else {
            throw Refusal(.failed, "a session may hold \(options.nameLimit.of("name"))")
        }
        guard wanted != .registration || request.target != Self.ownServer else {
            throw Refusal(.accessDenied, "that server is the router's own")
        }
        guard wanted != .link || rights(of: session).mayCall else {
            throw Refusal(.accessDenied, "the key may not call RPC servers")
        }
        guard kind.needsToken, !session.pass.isBackend, !request.type.needsSecret else {
            guard wanted != .connection || rights(of: session).mayPublish else {
                throw Refusal(.accessDenied, "the key may not publish")
            }
            return nil
        }
        guard let token = TrustToken(request.payload, secret: durable[session.pass].secret, at: context.unixTime),
            token.admits(session.id, to: request.target)
        else {
            guard options.has(.acceptAnyToken) else {
                throw Refusal(.accessDenied, "the token is not a valid one for this session and name")
            }
            return TrustToken(session: session.id, name: request.target, mayPublish: true, info: Bytes())
        }
        guard wanted != .connection || token.mayPublish else {
            throw Refusal(.accessDenied, "the token does not let it publish")
        }
        return token
    }

    private mutating func release(_ request: Envelope, of session: Session, _ context: inout Context) throws(Refusal) {
        let isChannel = request.type != .unregister
        let held =
            isChannel
            ? rooms[request.target]?.seat(of: session)?.handle : pools[request.target]?.members[session.stream]?.handle
        guard held == request.handle else {
            throw Refusal(.failed, "the session does not hold that name by this handle")
        }
        answer(request, .success, to: session, &context)
        if !isChannel {
            session.servers[request.target] = nil
            unregister(session, from: request.target)
        } else if !options.has(.deliverAfterLeave) {
            session.channels[request.target] = nil
            remove(session, from: request.target, isAnnounced: true, &context)
        }
    }
}
