import SquallCodecs
import SquallCore
import SquallWeb

/// Asking for channels and RPC servers, again on each session, and giving them up.
extension Library {
    /// A name is held once as a channel, and once in each way as an RPC server.
    func index(of name: Symbol, as kind: Subscription.Kind) -> Int? {
        subscriptions.firstIndex { $0.symbol == name && ($0.kind == kind || $0.kind.isChannel && kind.isChannel) }
    }

    func index(ofHandle text: Bytes) -> Int? {
        guard let handle = text.unsigned() else { return nil }
        let index = subscriptions.partitionPoint { $0.handle >= handle }
        return index < subscriptions.count && subscriptions[index].handle == handle ? index : nil
    }

    // MARK: Asking

    mutating func hold(_ kind: Subscription.Kind, _ name: Bytes, _ context: inout Context) throws(LibraryError) {
        let index = try add(kind, name, &context)
        subscriptions[index].isImplicit = false
        request(index, &context)
        noteService(&context)
    }

    /// Returns the subscription, which may be one that was there: an RPC server, or a channel that is being left.
    mutating func add(_ kind: Subscription.Kind, _ name: Bytes, _ context: inout Context) throws(LibraryError) -> Int {
        let (operation, nameKind) = (kind.operations.request, try vet(name, for: kind))
        guard takesRequests else { throw .disconnected(in: operation) }
        let symbol = context.symbol(name)
        if let index = index(of: symbol, as: kind) {
            guard kind.isChannel, subscriptions[index].isWanted || subscriptions[index].kind != kind else {
                subscriptions[index].isWanted = true
                noteInterest(true, in: subscriptions[index], &context)
                return index
            }
            throw LibraryError(
                subscriptions[index].kind == .subscription ? .alreadySubscribed : .alreadyConnected, in: operation,
                "it is held already")
        }
        guard options.isBackend || !nameKind.needsToken || options.tokens != .none else {
            throw LibraryError(.noTokenFunction, in: .connect, "access_token is none, which allows only public names")
        }
        subscriptions.append(
            Subscription(
                kind: kind, name: name, nameKind: nameKind, symbol: symbol, handle: makeHandle(&context),
                isImplicit: true))
        noteInterest(true, in: subscriptions[subscriptions.count - 1], &context)
        return subscriptions.count - 1
    }

    private func vet(_ name: Bytes, for kind: Subscription.Kind) throws(LibraryError) -> NameKind {
        let operation = kind.operations.request
        let code: LibraryError.Code =
            !kind.isChannel
            ? .invalidServerName
            : kind == .subscription && name.count > NameKind.lengthLimit ? .longChannelName : .invalidChannelName
        guard let nameKind = NameKind(of: name) else { throw LibraryError(code, in: operation, NameKind.rule) }
        guard nameKind != .wildcard || options.isBackend && kind.isChannel else {
            throw LibraryError(code, in: operation, "sys:* is only for a backend to subscribe to")
        }
        guard nameKind != .system || kind.isChannel || options.isBackend else {
            throw LibraryError(code, in: operation, "sys: servers are only for backends")
        }
        return nameKind
    }

    /// RPC servers go first, as in the libraries.
    mutating func replay(_ context: inout Context) {
        let wanted = subscriptions.filter { !$0.wasOnline || !options.has(.noReplay) }
        for subscription in wanted.filter({ !$0.kind.isChannel }) + wanted.filter(\.kind.isChannel) {
            if let index = index(of: subscription.symbol, as: subscription.kind) { request(index, &context) }
        }
    }

    /// A failure may remove the subscription.
    mutating func request(_ index: Int, _ context: inout Context) {
        guard let session, subscriptions[index].progress == .idle else { return }
        guard !options.isBackend, subscriptions[index].nameKind.needsToken else {
            return request(index, token: Bytes(), &context)
        }
        subscriptions[index].progress = .authorizing
        guard options.tokens == .ask else { return authorize(index, with: options.tokens, &context) }
        let action =
            switch subscriptions[index].kind {
            case .subscription:
                subscriptions[index].nameKind == .system ? "system_channel.subscribe" : "channel.subscribe"
            case .connection: "channel.connect"
            case .link, .registration: "rpc.connect"
            }
        context.emit(
            Event(
                LibraryEvent.tokenWanted.kind, subscriptions[index].symbol, context.symbol(session),
                context.symbol(text: action)))
    }

    /// The application's answer, which is too late if it was for another session.
    mutating func authorize(
        _ name: Bytes, session: Bytes?, with source: LibraryOptions.TokenSource, token: Bytes?, _ context: inout Context
    ) {
        guard session ?? self.session == self.session,
            let index = subscriptions.firstIndex(where: { $0.progress == .authorizing && $0.name == name })
        else { return }
        if let token { request(index, token: token, &context) } else { authorize(index, with: source, &context) }
    }

    private mutating func authorize(_ index: Int, with source: LibraryOptions.TokenSource, _ context: inout Context) {
        let kind = subscriptions[index].kind
        guard source == .valid || source == .forged else {
            let code: LibraryError.Code =
                kind.isChannel ? .channelTokenRefused : source == .empty ? .serverTokenEmpty : .serverTokenRefused
            return fail(
                index, LibraryError(code, in: kind.operations.request, "the application gave no token"), &context)
        }
        let claims = TrustToken(
            session: session ?? Bytes(), name: subscriptions[index].name, mayPublish: options.mayPublish,
            info: TrustToken.info(sysid: sysid(context)))
        let token = subscriptions[index].token ?? claims.signed(with: options.secret, isForged: source == .forged)
        if options.has(.staleToken) { subscriptions[index].token = token }
        request(index, token: token, &context)
    }

    private mutating func request(_ index: Int, token: Bytes, _ context: inout Context) {
        subscriptions[index].progress = .requested
        send(subscriptions[index].kind.request(byBackend: options.isBackend), about: index, payload: token, &context)
    }

    private func send(_ type: MessageType, about index: Int, payload: Bytes = Bytes(), _ context: inout Context) {
        send(
            Envelope(
                type: type, handle: Bytes(decimal: subscriptions[index].handle), target: subscriptions[index].name,
                payload: payload), &context)
    }

    // MARK: The router's answers

    mutating func take(acknowledgement: Envelope, _ context: inout Context) {
        guard let index = index(ofHandle: acknowledgement.handle) else { return }
        let kind = subscriptions[index].kind
        switch (subscriptions[index].progress, acknowledgement.type.isRelease, acknowledgement.isSuccess) {
        case (.requested, false, true):
            comeOnline(index, &context)
        case (.requested, false, false):
            fail(
                index,
                LibraryError(reason: acknowledgement.subject, in: kind.operations.request, acknowledgement.payload),
                &context)
        case (.leaving, true, true):
            released(index, &context)
        case (.leaving, true, false):
            (subscriptions[index].progress, subscriptions[index].isWanted) = (.online, true)
            noteInterest(true, in: subscriptions[index], &context)
            // The guide has the library, and not the network, object to a disconnect.
            let error = LibraryError(
                reason: acknowledgement.subject, in: kind.operations.release,
                by: kind == .connection ? .library : .network, acknowledgement.payload)
            raise(kind.releaseOutcomes.failure, about: subscriptions[index].symbol, error: error, &context)
            context.emit(error.event(about: subscriptions[index].symbol, &context))
        default:
            break
        }
    }

    private mutating func comeOnline(_ index: Int, _ context: inout Context) {
        let subscription = subscriptions[index]
        (subscriptions[index].progress, subscriptions[index].wasOnline, subscriptions[index].outbox) = (
            .online, true, []
        )
        raise(
            subscription.kind.outcomes(isReplay: subscription.wasOnline).success, about: subscription.symbol, &context)
        raise(subscription.kind.online, about: subscription.symbol, &context)
        if subscription.kind == .subscription,
            subscription.nameKind == .presence || subscription.nameKind == .system && options.isBackend
        {
            setChanges(Membership(), of: index, &context)
        }
        for (handle, call) in subscription.outbox { dispatch(call, handle: handle, &context) }
        if !subscription.isWanted { startLeaving(index, &context) }
        noteService(hasProgressed: true, &context)
    }

    /// One that has been online stays, to be asked for on the next session.
    private mutating func fail(_ index: Int, _ error: LibraryError, _ context: inout Context) {
        let subscription = subscriptions[index]
        (subscriptions[index].progress, subscriptions[index].outbox) = (.idle, [])
        if subscription.kind != .subscription || !options.has(.hideRefusals) {
            raise(
                subscription.kind.outcomes(isReplay: subscription.wasOnline).failure, about: subscription.symbol,
                error: error,
                &context)
            if !subscription.isImplicit || subscription.outbox.isEmpty {
                context.emit(error.event(about: subscription.symbol, &context))
            }
        }
        let operation: LibraryError.Operation = error.objector == .network ? .rpcCall : error.operation
        for (handle, _) in subscription.outbox {
            end(
                handle,
                with: LibraryError(
                    objector: error.objector, operation: operation, code: error.code, message: error.message), &context)
        }
        if !subscription.wasOnline || !subscription.isWanted { remove(index, &context) }
    }

    // MARK: Giving up

    mutating func release(_ kind: Subscription.Kind, _ name: Bytes, _ context: inout Context) throws(LibraryError) {
        let (operation, isConnection) = (kind.operations.release, kind == .connection)
        guard takesRequests else { throw .disconnected(in: operation) }
        guard let index = index(of: context.symbol(name), as: kind) else {
            throw LibraryError(
                !kind.isChannel ? .invalidServerName : isConnection ? .notConnected : .notSubscribed, in: operation,
                "it is not held")
        }
        guard subscriptions[index].kind == kind else {
            throw LibraryError(
                .wrongChannelType, in: operation, isConnection ? "it is subscribed to" : "it is only connected to")
        }
        guard subscriptions[index].isWanted else {
            throw LibraryError(
                isConnection ? .alreadyDisconnecting : .alreadyUnsubscribing, in: operation, "it is being left already")
        }
        subscriptions[index].isWanted = false
        noteInterest(false, in: subscriptions[index], &context)
        switch subscriptions[index].progress {
        case .idle, .authorizing: released(index, &context)
        case .online: startLeaving(index, &context)
        case .requested, .leaving: break
        }
    }

    private mutating func startLeaving(_ index: Int, _ context: inout Context) {
        subscriptions[index].progress = .leaving
        send(subscriptions[index].kind.release(byBackend: options.isBackend), about: index, &context)
    }

    private mutating func released(_ index: Int, _ context: inout Context) {
        raise(subscriptions[index].kind.releaseOutcomes.success, about: subscriptions[index].symbol, &context)
        // It may have been asked for again before the router let go of it.
        guard !subscriptions[index].isWanted else {
            (subscriptions[index].progress, subscriptions[index].wasOnline) = (.idle, false)
            setChanges(nil, of: index, &context)
            return request(index, &context)
        }
        remove(index, &context)
    }

    /// What was being left is gone with the session.
    mutating func takeSubscriptionsOffline(_ context: inout Context) {
        for index in subscriptions.indices {
            if [.online, .leaving].contains(subscriptions[index].progress) {
                raise(subscriptions[index].kind.offline, about: subscriptions[index].symbol, &context)
            }
            (subscriptions[index].progress, subscriptions[index].outbox) = (.idle, [])
            setChanges(nil, of: index, &context)
        }
        for index in subscriptions.indices.reversed() where !subscriptions[index].isWanted { released(index, &context) }
    }

    /// The application still wants the messages of a library that has given up, so those go on being owed to it.
    mutating func removeSubscriptions(_ context: inout Context) {
        abandoned += subscriptions
        for subscription in subscriptions where subscription.kind.isChannel {
            raise(.channelRemoved, about: subscription.symbol, &context)
        }
        subscriptions = []
    }

    /// The application has disconnected, or starts afresh.
    mutating func forgetAbandoned(_ context: inout Context) {
        for subscription in abandoned { noteInterest(false, in: subscription, &context) }
        abandoned = []
    }

    private mutating func remove(_ index: Int, _ context: inout Context) {
        if subscriptions[index].isWanted { noteInterest(false, in: subscriptions[index], &context) }
        setChanges(nil, of: index, &context)
        let subscription = subscriptions.remove(at: index)
        if subscription.kind.isChannel { raise(.channelRemoved, about: subscription.symbol, &context) }
        noteService(&context)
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
