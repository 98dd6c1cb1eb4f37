import SquallCodecs
import SquallCore
import SquallWeb

/// The channels and RPC servers that a library holds. It asks for them, again on each session, and gives them up.
struct Subscriptions {
    private let options: LibraryOptions
    /// In the order of their handles.
    private(set) var all: [Subscription] = []
    /// Those that it had when it last gave up.
    private var abandoned: [Subscription] = []

    init(_ options: LibraryOptions) { self.options = options }

    /// A name is held once as a channel, and once in each way as an RPC server.
    func index(of name: Symbol, as kind: Subscription.Kind) -> Int? {
        all.firstIndex { $0.symbol == name && ($0.kind == kind || $0.kind.isChannel && kind.isChannel) }
    }

    func index(ofHandle text: Bytes) -> Int? {
        guard let handle = text.unsigned() else { return nil }
        let index = all.partitionPoint { $0.handle >= handle }
        return index < all.count && all[index].handle == handle ? index : nil
    }

    // MARK: Asking

    mutating func hold(
        _ kind: Subscription.Kind, _ name: Bytes, _ connection: inout RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) throws(LibraryError) {
        let index = try add(kind, name, &connection, &context)
        all[index].isImplicit = false
        request(index, connection, &caller, &context)
        noteService(connection, &context)
    }

    /// Sends a call once its RPC server is online, and asks for that server if nobody has.
    mutating func route(
        _ call: Envelope, to server: Symbol, handle: Int, _ connection: inout RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) throws(LibraryError) {
        let link =
            if let known = index(of: server, as: .link) { known } else {
                try add(.link, call.target, &connection, &context)
            }
        guard all[link].progress != .online else { return caller.dispatch(call, handle: handle, connection, &context) }
        all[link].outbox.append((handle, call))
        request(link, connection, &caller, &context)
    }

    /// Returns the subscription, which may be one that was there: an RPC server, or a channel that is being left.
    private mutating func add(
        _ kind: Subscription.Kind, _ name: Bytes, _ connection: inout RouterConnection, _ context: inout Context
    ) throws(LibraryError) -> Int {
        let operation = kind.operations.request
        let nameKind = try kind.vet(name, forBackend: options.isBackend)
        guard connection.takesRequests else { throw .disconnected(in: operation) }
        let symbol = context.symbol(name)
        if let index = index(of: symbol, as: kind) {
            guard kind.isChannel, all[index].isWanted || all[index].kind != kind else {
                all[index].isWanted = true
                noteInterest(true, in: all[index], &context)
                return index
            }
            throw LibraryError(
                all[index].kind == .subscription ? .alreadySubscribed : .alreadyConnected, in: operation,
                "it is held already")
        }
        guard options.isBackend || !nameKind.needsToken || options.tokens != .none else {
            throw LibraryError(.noTokenFunction, in: .connect, "access_token is none, which allows only public names")
        }
        all.append(
            Subscription(
                kind: kind, name: name, nameKind: nameKind, symbol: symbol, handle: connection.makeHandle(&context),
                isImplicit: true))
        noteInterest(true, in: all[all.count - 1], &context)
        return all.count - 1
    }

    /// RPC servers go first, as in the libraries.
    mutating func replay(_ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context) {
        let wanted = all.filter { !$0.wasOnline || !options.has(.noReplay) }
        for subscription in wanted.filter({ !$0.kind.isChannel }) + wanted.filter(\.kind.isChannel) {
            if let index = index(of: subscription.symbol, as: subscription.kind) {
                request(index, connection, &caller, &context)
            }
        }
    }

    /// A failure may remove the subscription.
    private mutating func request(
        _ index: Int, _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        guard let session = connection.session, all[index].progress == .idle else { return }
        guard !options.isBackend, all[index].nameKind.needsToken else {
            return request(index, token: Bytes(), connection, &context)
        }
        all[index].progress = .authorizing
        guard options.tokens == .ask else {
            return authorize(index, with: options.tokens, connection, &caller, &context)
        }
        let action =
            switch all[index].kind {
            case .subscription:
                all[index].nameKind == .system ? "system_channel.subscribe" : "channel.subscribe"
            case .connection: "channel.connect"
            case .link, .registration: "rpc.connect"
            }
        context.emit(
            Event(
                LibraryEvent.tokenWanted.kind, all[index].symbol, context.symbol(session),
                context.symbol(text: action)))
    }

    /// The application's answer, which is too late if it was for another session.
    mutating func authorize(
        _ name: Bytes, session: Bytes?, with source: LibraryOptions.TokenSource, token: Bytes?,
        _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        guard session ?? connection.session == connection.session,
            let index = all.firstIndex(where: { $0.progress == .authorizing && $0.name == name })
        else { return }
        if let token {
            request(index, token: token, connection, &context)
        } else {
            authorize(index, with: source, connection, &caller, &context)
        }
    }

    private mutating func authorize(
        _ index: Int, with source: LibraryOptions.TokenSource, _ connection: borrowing RouterConnection,
        _ caller: inout Caller, _ context: inout Context
    ) {
        let kind = all[index].kind
        guard source == .valid || source == .forged else {
            let code: LibraryError.Code =
                kind.isChannel ? .channelTokenRefused : source == .empty ? .serverTokenEmpty : .serverTokenRefused
            return fail(
                index, LibraryError(code, in: kind.operations.request, "the application gave no token"), connection,
                &caller, &context)
        }
        let claims = TrustToken(
            session: connection.session ?? Bytes(), name: all[index].name, mayPublish: options.mayPublish,
            info: TrustToken.info(sysid: connection.sysid(context)))
        let token = all[index].token ?? claims.signed(with: options.secret, isForged: source == .forged)
        if options.has(.staleToken) { all[index].token = token }
        request(index, token: token, connection, &context)
    }

    private mutating func request(
        _ index: Int, token: Bytes, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        all[index].progress = .requested
        send(all[index].kind.request(byBackend: options.isBackend), about: index, payload: token, connection, &context)
    }

    private func send(
        _ type: MessageType, about index: Int, payload: Bytes = Bytes(), _ connection: borrowing RouterConnection,
        _ context: inout Context
    ) {
        connection.send(
            Envelope(
                type: type, handle: Bytes(decimal: all[index].handle), target: all[index].name,
                payload: payload), &context)
    }

    // MARK: The router's answers

    mutating func take(
        acknowledgement: Envelope, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) {
        guard let index = index(ofHandle: acknowledgement.handle) else { return }
        let kind = all[index].kind
        switch (all[index].progress, acknowledgement.type.isRelease, acknowledgement.isSuccess) {
        case (.requested, false, true):
            comeOnline(index, connection, &caller, &context)
        case (.requested, false, false):
            fail(
                index,
                LibraryError(reason: acknowledgement.subject, in: kind.operations.request, acknowledgement.payload),
                connection, &caller, &context)
        case (.leaving, true, true):
            released(index, connection, &caller, &context)
        case (.leaving, true, false):
            all[index].progress = .online
            all[index].isWanted = true
            noteInterest(true, in: all[index], &context)
            // The guide has the library, and not the network, object to a disconnect.
            let error = LibraryError(
                reason: acknowledgement.subject, in: kind.operations.release,
                by: kind == .connection ? .library : .network, acknowledgement.payload)
            connection.bindings.raise(kind.releaseOutcomes.failure, about: all[index].symbol, error: error, &context)
            context.emit(error.event(about: all[index].symbol, &context))
        default:
            break
        }
    }

    private mutating func comeOnline(
        _ index: Int, _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        let subscription = all[index]
        all[index].progress = .online
        all[index].wasOnline = true
        all[index].outbox = []
        connection.bindings.raise(
            subscription.kind.outcomes(isReplay: subscription.wasOnline).success, about: subscription.symbol, &context)
        connection.bindings.raise(subscription.kind.online, about: subscription.symbol, &context)
        if subscription.kind == .subscription,
            subscription.nameKind == .presence || subscription.nameKind == .system && options.isBackend
        {
            setChanges(Membership(), of: index, connection, &context)
        }
        for (handle, call) in subscription.outbox { caller.dispatch(call, handle: handle, connection, &context) }
        if !subscription.isWanted { startLeaving(index, connection, &context) }
        noteService(hasProgressed: true, connection, &context)
    }

    /// One that has been online stays, to be asked for on the next session.
    private mutating func fail(
        _ index: Int, _ error: LibraryError, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) {
        let subscription = all[index]
        all[index].progress = .idle
        all[index].outbox = []
        if subscription.kind != .subscription || !options.has(.hideRefusals) {
            connection.bindings.raise(
                subscription.kind.outcomes(isReplay: subscription.wasOnline).failure, about: subscription.symbol,
                error: error,
                &context)
            if !subscription.isImplicit || subscription.outbox.isEmpty {
                context.emit(error.event(about: subscription.symbol, &context))
            }
        }
        let operation: LibraryError.Operation = error.objector == .network ? .rpcCall : error.operation
        for (handle, _) in subscription.outbox {
            caller.end(
                handle,
                with: LibraryError(
                    objector: error.objector, operation: operation, code: error.code, message: error.message), &context)
        }
        if !subscription.wasOnline || !subscription.isWanted { remove(index, connection, &context) }
    }

    // MARK: Giving up

    mutating func release(
        _ kind: Subscription.Kind, _ name: Bytes, _ connection: borrowing RouterConnection, _ caller: inout Caller,
        _ context: inout Context
    ) throws(LibraryError) {
        let operation = kind.operations.release
        let isConnection = kind == .connection
        guard connection.takesRequests else { throw .disconnected(in: operation) }
        guard let index = index(of: context.symbol(name), as: kind) else {
            throw LibraryError(
                !kind.isChannel ? .invalidServerName : isConnection ? .notConnected : .notSubscribed, in: operation,
                "it is not held")
        }
        guard all[index].kind == kind else {
            throw LibraryError(
                .wrongChannelType, in: operation, isConnection ? "it is subscribed to" : "it is only connected to")
        }
        guard all[index].isWanted else {
            throw LibraryError(
                isConnection ? .alreadyDisconnecting : .alreadyUnsubscribing, in: operation, "it is being left already")
        }
        all[index].isWanted = false
        noteInterest(false, in: all[index], &context)
        switch all[index].progress {
        case .idle, .authorizing: released(index, connection, &caller, &context)
        case .online: startLeaving(index, connection, &context)
        case .requested, .leaving: break
        }
    }

    private mutating func startLeaving(_ index: Int, _ connection: borrowing RouterConnection, _ context: inout Context)
    {
        all[index].progress = .leaving
        send(all[index].kind.release(byBackend: options.isBackend), about: index, connection, &context)
    }

    private mutating func released(
        _ index: Int, _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        connection.bindings.raise(all[index].kind.releaseOutcomes.success, about: all[index].symbol, &context)
        // It may have been asked for again before the router let go of it.
        guard !all[index].isWanted else {
            all[index].progress = .idle
            all[index].wasOnline = false
            setChanges(nil, of: index, connection, &context)
            return request(index, connection, &caller, &context)
        }
        remove(index, connection, &context)
    }

    /// What was being left is gone with the session.
    mutating func takeOffline(
        _ connection: borrowing RouterConnection, _ caller: inout Caller, _ context: inout Context
    ) {
        for index in all.indices {
            if [.online, .leaving].contains(all[index].progress) {
                connection.bindings.raise(all[index].kind.offline, about: all[index].symbol, &context)
            }
            all[index].progress = .idle
            all[index].outbox = []
            setChanges(nil, of: index, connection, &context)
        }
        for index in all.indices.reversed() where !all[index].isWanted {
            released(index, connection, &caller, &context)
        }
    }

    /// The application still wants the messages of a library that has given up, so those go on being owed to it.
    mutating func abandon(_ connection: borrowing RouterConnection, _ context: inout Context) {
        abandoned += all
        for subscription in all where subscription.kind.isChannel {
            connection.bindings.raise(.channelRemoved, about: subscription.symbol, &context)
        }
        all = []
    }

    /// The application has disconnected, or starts afresh.
    mutating func forgetAbandoned(_ context: inout Context) {
        for subscription in abandoned { noteInterest(false, in: subscription, &context) }
        abandoned = []
    }

    private mutating func remove(_ index: Int, _ connection: borrowing RouterConnection, _ context: inout Context) {
        if all[index].isWanted { noteInterest(false, in: all[index], &context) }
        setChanges(nil, of: index, connection, &context)
        let subscription = all.remove(at: index)
        if subscription.kind.isChannel {
            connection.bindings.raise(.channelRemoved, about: subscription.symbol, &context)
        }
        noteService(connection, &context)
    }

    // MARK: What the analysis is told

    mutating func noteMember(
        _ member: Bytes, hasJoined: Bool, of index: Int, _ connection: borrowing RouterConnection,
        _ context: inout Context
    ) {
        guard var changes = all[index].changes else { return }
        if hasJoined { changes.add(member) } else { changes.remove(member) }
        setChanges(changes, of: index, connection, &context)
    }

    private mutating func setChanges(
        _ changes: Membership?, of index: Int, _ connection: borrowing RouterConnection, _ context: inout Context
    ) {
        guard changes != nil || all[index].changes != nil else { return }
        all[index].changes = changes
        context.note(.roster(channel: all[index].symbol, server: connection.router(context).node, changes))
    }

    /// One that it has had is missed until it is back. A new one is waited for until the router has answered.
    func noteService(hasProgressed: Bool = false, _ connection: borrowing RouterConnection, _ context: inout Context) {
        guard connection.session != nil, !options.isBackend else { return }
        let isReady = all.reversed().allSatisfy {
            $0.progress == .online || $0.progress == .leaving || $0.isImplicit
        }
        context.note(isReady ? .inService : .awaitingSubscription(hasProgressed: hasProgressed))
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
