import SquallCodecs
import SquallCore
import SquallWeb

/// The channels and RPC servers that a library holds. It asks for them, again on each session, and gives them up.
struct Subscriptions {
    private let options: LibraryOptions
    private(set) var held: SubscriptionTable = SubscriptionTable()
    /// Those that it had when it last gave up.
    private var abandoned: [Subscription] = []

    init(_ options: LibraryOptions) { self.options = options }

    // MARK: Asking

    mutating func hold(
        _ kind: Subscription.Kind, _ name: Bytes, _ connection: inout RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) throws(LibraryError) {
        let subscription = try add(kind, name, &connection, &context)
        held.makeExplicit(subscription)
        request(subscription, connection, &caller, &context)
        noteService(connection, &context)
    }

    /// Sends a call once its RPC server is online, and asks for that server if nobody has.
    mutating func route(
        _ call: OutgoingEnvelope, handle: Int, _ connection: inout RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) throws(LibraryError) {
        let link =
            if let known = held[call.target, as: .link] { known } else {
                try add(.link, call.target, &connection, &context)
            }
        guard link.progress != .online else { return caller.dispatch(call, handle: handle, connection, &context) }
        link.outbox.append((handle, call))
        request(link, connection, &caller, &context)
    }

    /// Returns the subscription, which may be one that was there: an RPC server, or a channel that is being left.
    private mutating func add(
        _ kind: Subscription.Kind, _ name: Bytes, _ connection: inout RouterConnection, _ context: inout Context
    ) throws(LibraryError) -> Subscription {
        let operation = kind.operations.request
        let nameKind = try kind.vet(name, forBackend: options.isBackend)
        guard connection.takesRequests else { throw .disconnected(in: operation) }
        if let subscription = held[name, as: kind] {
            guard kind.isChannel, subscription.isWanted || subscription.kind != kind else {
                subscription.isWanted = true
                noteInterest(true, in: subscription, &context)
                return subscription
            }
            throw LibraryError(
                subscription.kind == .subscription ? .alreadySubscribed : .alreadyConnected, in: operation,
                "it is held already")
        }
        guard options.isBackend || !nameKind.needsToken || options.tokens != .none else {
            throw LibraryError(.noTokenFunction, in: .connect, "access_token is none, which allows only public names")
        }
        let subscription = Subscription(
            kind, name: name, nameKind: nameKind, symbol: context.symbol(name), handle: connection.makeHandle(&context))
        held.add(subscription)
        noteInterest(true, in: subscription, &context)
        return subscription
    }

    /// RPC servers go first, as in the libraries.
    mutating func replay(_ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context) {
        let wanted = held.all.filter { !$0.wasOnline || !options.has(.noReplay) }
        for subscription in wanted where !subscription.kind.isChannel {
            request(subscription, connection, &caller, &context)
        }
        for subscription in wanted where subscription.kind.isChannel {
            request(subscription, connection, &caller, &context)
        }
    }

    /// A failure may remove the subscription.
    private mutating func request(
        _ subscription: Subscription, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) {
        guard let session = connection.session, subscription.progress == .idle else { return }
        guard !options.isBackend, subscription.nameKind.needsToken else {
            return request(subscription, token: Bytes(), connection, &context)
        }
        held.move(subscription, to: .authorizing)
        guard options.tokens == .ask else {
            return authorize(subscription, with: options.tokens, connection, &caller, &context)
        }
        let action =
            switch subscription.kind {
            case .subscription:
                subscription.nameKind == .system ? "system_channel.subscribe" : "channel.subscribe"
            case .connection: "channel.connect"
            case .link, .registration: "rpc.connect"
            }
        context.emit(
            Event(
                LibraryEvent.tokenWanted.kind, subscription.symbol, context.symbol(session),
                context.symbol(text: action)))
    }

    /// The application's answer, which is too late if it was for another session.
    mutating func authorize(
        _ name: Bytes, session: Bytes?, with source: LibraryOptions.TokenSource, token: Bytes?,
        _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        let named = held.holding(name, asChannel: true) + held.holding(name, asChannel: false)
        guard session ?? connection.session == connection.session,
            let subscription = named.filter({ $0.progress == .authorizing }).min(by: { $0.handle < $1.handle })
        else { return }
        if let token {
            request(subscription, token: token, connection, &context)
        } else {
            authorize(subscription, with: source, connection, &caller, &context)
        }
    }

    private mutating func authorize(
        _ subscription: Subscription, with source: LibraryOptions.TokenSource, _ connection: borrowing RouterConnection,
        _ caller: inout Caller, _ context: inout Context
    ) {
        let kind = subscription.kind
        guard source == .valid || source == .forged else {
            let code: LibraryError.Code =
                kind.isChannel ? .channelTokenRefused : source == .empty ? .serverTokenEmpty : .serverTokenRefused
            return fail(
                subscription, LibraryError(code, in: kind.operations.request, "the application gave no token"),
                connection,
                &caller, &context)
        }
        let claims = TrustToken(
            session: connection.session ?? Bytes(), name: subscription.name, mayPublish: options.mayPublish,
            info: TrustToken.info(sysid: connection.sysid(context)))
        let token = subscription.token ?? claims.signed(with: options.secret, isForged: source == .forged)
        if options.has(.staleToken) { subscription.token = token }
        request(subscription, token: token, connection, &context)
    }

    private mutating func request(
        _ subscription: Subscription, token: Bytes, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        held.move(subscription, to: .requested)
        send(
            subscription.kind.request(byBackend: options.isBackend), about: subscription, payload: token, connection,
            &context)
    }

    private func send(
        _ type: MessageType, about subscription: Subscription, payload: Bytes = Bytes(),
        _ connection: borrowing RouterConnection,
        _ context: inout Context
    ) {
        connection.send(
            OutgoingEnvelope(type: type, target: subscription.name, payload: payload),
            handle: .number(subscription.handle), &context)
    }

    // MARK: The router's answers

    mutating func take(
        acknowledgement: Envelope, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) {
        guard let subscription = held[handle: acknowledgement.handle] else { return }
        let kind = subscription.kind
        switch (subscription.progress, acknowledgement.type.isRelease, acknowledgement.isSuccess) {
        case (.requested, false, true):
            comeOnline(subscription, connection, &caller, &context)
        case (.requested, false, false):
            fail(
                subscription,
                LibraryError(reason: acknowledgement.subject, in: kind.operations.request, acknowledgement.payload),
                connection, &caller, &context)
        case (.leaving, true, true):
            released(subscription, connection, &caller, &context)
        case (.leaving, true, false):
            held.move(subscription, to: .online)
            subscription.isWanted = true
            noteInterest(true, in: subscription, &context)
            // The guide has the library, and not the network, object to a disconnect.
            let error = LibraryError(
                reason: acknowledgement.subject, in: kind.operations.release,
                by: kind == .connection ? .library : .network, acknowledgement.payload)
            connection.bindings.raise(kind.releaseOutcomes.failure, about: subscription.symbol, error: error, &context)
            context.emit(error.event(about: subscription.symbol, &context))
        default:
            break
        }
    }

    private mutating func comeOnline(
        _ subscription: Subscription, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) {
        let (isReplay, outbox) = (subscription.wasOnline, exchange(&subscription.outbox, with: []))
        held.move(subscription, to: .online)
        subscription.wasOnline = true
        connection.bindings.raise(
            subscription.kind.outcomes(isReplay: isReplay).success, about: subscription.symbol, &context)
        connection.bindings.raise(subscription.kind.online, about: subscription.symbol, &context)
        if subscription.kind == .subscription,
            subscription.nameKind == .presence || subscription.nameKind == .system && options.isBackend
        {
            setChanges(Membership(), of: subscription, connection, &context)
        }
        for (handle, call) in outbox { caller.dispatch(call, handle: handle, connection, &context) }
        if !subscription.isWanted { startLeaving(subscription, connection, &context) }
        noteService(hasProgressed: true, connection, &context)
    }

    /// One that has been online stays, to be asked for on the next session.
    private mutating func fail(
        _ subscription: Subscription, _ error: LibraryError, _ connection: borrowing RouterConnection,
        _ caller: inout Caller,
        _ context: inout Context
    ) {
        let outbox = exchange(&subscription.outbox, with: [])
        held.move(subscription, to: .idle)
        if subscription.kind != .subscription || !options.has(.hideRefusals) {
            connection.bindings.raise(
                subscription.kind.outcomes(isReplay: subscription.wasOnline).failure, about: subscription.symbol,
                error: error,
                &context)
            if !subscription.isImplicit || outbox.isEmpty {
                context.emit(error.event(about: subscription.symbol, &context))
            }
        }
        let operation: LibraryError.Operation = error.objector == .network ? .rpcCall : error.operation
        for (handle, _) in outbox {
            caller.end(
                handle,
                with: LibraryError(
                    objector: error.objector, operation: operation, code: error.code, message: error.message), &context)
        }
        if !subscription.wasOnline || !subscription.isWanted { remove(subscription, connection, &context) }
    }

    // MARK: Giving up

    mutating func release(
        _ kind: Subscription.Kind, _ name: Bytes, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) throws(LibraryError) {
        let operation = kind.operations.release
        let isConnection = kind == .connection
        guard connection.takesRequests else { throw .disconnected(in: operation) }
        guard let subscription = held[name, as: kind] else {
            throw LibraryError(
                !kind.isChannel ? .invalidServerName : isConnection ? .notConnected : .notSubscribed, in: operation,
                "it is not held")
        }
        guard subscription.kind == kind else {
            throw LibraryError(
                .wrongChannelType, in: operation, isConnection ? "it is subscribed to" : "it is only connected to")
        }
        guard subscription.isWanted else {
            throw LibraryError(
                isConnection ? .alreadyDisconnecting : .alreadyUnsubscribing, in: operation, "it is being left already")
        }
        subscription.isWanted = false
        noteInterest(false, in: subscription, &context)
        switch subscription.progress {
        case .idle, .authorizing: released(subscription, connection, &caller, &context)
        case .online: startLeaving(subscription, connection, &context)
        case .requested, .leaving: break
        }
    }

    private mutating func startLeaving(
        _ subscription: Subscription, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        held.move(subscription, to: .leaving)
        send(subscription.kind.release(byBackend: options.isBackend), about: subscription, connection, &context)
    }

    private mutating func released(
        _ subscription: Subscription, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) {
        connection.bindings.raise(subscription.kind.releaseOutcomes.success, about: subscription.symbol, &context)
        // It may have been asked for again before the router let go of it.
        guard !subscription.isWanted else {
            held.move(subscription, to: .idle)
            subscription.wasOnline = false
            setChanges(nil, of: subscription, connection, &context)
            return request(subscription, connection, &caller, &context)
        }
        remove(subscription, connection, &context)
    }

    /// What was being left is gone with the session.
    mutating func takeOffline(
        _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        let all = held.all
        for subscription in all {
            if subscription.isGranted {
                connection.bindings.raise(subscription.kind.offline, about: subscription.symbol, &context)
            }
            held.move(subscription, to: .idle)
            subscription.outbox = []
            setChanges(nil, of: subscription, connection, &context)
        }
        for subscription in all.reversed() where !subscription.isWanted {
            released(subscription, connection, &caller, &context)
        }
    }

    /// The application still wants the messages of a library that has given up, so those go on being owed to it.
    mutating func abandon(_ connection: borrowing RouterConnection, _ context: inout Context) {
        let all = held.all
        abandoned += all
        for subscription in all where subscription.kind.isChannel {
            connection.bindings.raise(.channelRemoved, about: subscription.symbol, &context)
        }
        held = SubscriptionTable()
    }

    /// The application has disconnected, or starts afresh.
    mutating func forgetAbandoned(_ context: inout Context) {
        for subscription in abandoned { noteInterest(false, in: subscription, &context) }
        abandoned = []
    }

    private mutating func remove(
        _ subscription: Subscription, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        if subscription.isWanted { noteInterest(false, in: subscription, &context) }
        setChanges(nil, of: subscription, connection, &context)
        held.remove(subscription)
        if subscription.kind.isChannel {
            connection.bindings.raise(.channelRemoved, about: subscription.symbol, &context)
        }
        noteService(connection, &context)
    }

    // MARK: What the analysis is told

    func noteMember(
        _ member: Bytes, hasJoined: Bool, of subscription: Subscription, _ connection: borrowing RouterConnection,
        _ context: inout Context
    ) {
        guard var changes = subscription.changes else { return }
        if hasJoined { changes.add(member) } else { changes.remove(member) }
        setChanges(changes, of: subscription, connection, &context)
    }

    private func setChanges(
        _ changes: Membership?, of subscription: Subscription, _ connection: borrowing RouterConnection,
        _ context: inout Context
    ) {
        guard changes != nil || subscription.changes != nil else { return }
        subscription.changes = changes
        context.note(.roster(channel: subscription.symbol, server: connection.router(context).node, changes))
    }

    /// One that it has had is missed until it is back. A new one is waited for until the router has answered.
    func noteService(hasProgressed: Bool = false, _ connection: borrowing RouterConnection, _ context: inout Context) {
        guard connection.session != nil, !options.isBackend else { return }
        context.note(held.awaitedCount == 0 ? .inService : .awaitingSubscription(hasProgressed: hasProgressed))
    }

    private func noteInterest(_ isInterested: Bool, in subscription: Subscription, _ context: inout Context) {
        guard subscription.kind == .subscription else { return }
        for name in Envelope.ledgerNames(of: subscription.name, forBackend: options.isBackend) {
            context.note(
                isInterested ? .subscribed(channel: context.symbol(name)) : .unsubscribed(channel: context.symbol(name))
            )
        }
    }
}
