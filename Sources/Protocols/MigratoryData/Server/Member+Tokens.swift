import SquallCore

/// Entitlement tokens and their expiry, and external tokens.
extension Member {
    /// It lapses if the session has another token by then.
    struct TokenAlarm {
        let stream: StreamID
        let expiry: Interval
        let status: TokenStatus
    }

    func grant(for token: Bytes, at time: Interval) throws(TokenStatus) -> Entitlement.Grant {
        try options.has(.allowAll)
            ? Entitlement.Grant(permissions: .full) : options.entitlement.grant(for: token, at: time)
    }

    func present(_ token: Bytes, for session: Session, _ context: inout Context) throws(TokenStatus) {
        let earlier = session.grant.expiry
        session.grant = try grant(for: token, at: context.unixTime)
        guard let expiry = session.grant.expiry, expiry != earlier, !options.has(.ignoreExpiry) else { return }
        let life = expiry - context.unixTime
        // Notice at once of a short-lived token would have its client renew without pause.
        let notice = max(life - options.tokenNotice, life / 2)
        for (status, delay) in [(TokenStatus.toExpire, notice), (.expired, life)] {
            tokenAlarms.add(TokenAlarm(stream: session.stream, expiry: expiry, status: status), at: context.now + delay)
        }
        context.setTimer(Server.Timer.token, at: tokenAlarms.nextDue)
    }

    /// A token that is refused leaves the old one in force.
    func replaceToken(of session: Session, with token: Bytes, _ context: inout Context) {
        do {
            try present(token, for: session, &context)
        } catch {
            return send(.tokenStatus(error), to: session, &context)
        }
        send(.tokenStatus(.updated), to: session, &context)
        for (_, subscription) in session.subscriptions
        where !session.grant.permissions.allowsSubscribing(to: subscription.subject) {
            deny(subscription.subject, request: subscription.request, to: session, &context)
        }
    }

    func checkTokens(_ context: inout Context) {
        while tokenAlarms.nextDue <= context.now {
            let alarm = tokenAlarms.removeFirst().task
            guard let session = sockets.session(on: alarm.stream), session.grant.expiry == alarm.expiry else {
                continue
            }
            send(.tokenStatus(alarm.status), to: session, &context)
            if alarm.status == .expired { close(session, code: 1008, &context) }
        }
        context.setTimer(Server.Timer.token, at: tokenAlarms.nextDue)
    }

    // MARK: External tokens

    func setExternalToken(of session: Session, to token: Bytes, _ context: inout Context) {
        guard token != session.externalToken, token.count <= Bytes.nameLimit else { return }
        for change in [Contact.Change.clear, .offline] { announce(change, for: session, &context) }
        session.externalToken = token.compacted
        for change in [Contact.Change.online, .clear] { announce(change, for: session, &context) }
        for subject in session.subjects { announce(.add, of: subject, for: session, &context) }
    }

    func announce(_ change: Contact.Change, of subject: Bytes = Bytes(), for session: Session, _ context: inout Context)
    {
        guard !session.externalToken.isEmpty else { return }
        cluster.announce(Contact(change: change, token: session.externalToken, subject: subject), &context)
    }
}
