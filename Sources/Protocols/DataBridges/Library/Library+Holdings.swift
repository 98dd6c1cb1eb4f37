import SquallCore
import SquallParts
import SquallWire

/// Asking for channels and RPC servers, again on each session, and giving them up.
extension Library {
    /// A name is held once as a channel, and once in each way as an RPC server.
    func index(of name: Symbol, as kind: Holding.Kind) -> Int? {
        holdings.firstIndex { $0.symbol == name && ($0.kind == kind || $0.kind.isChannel && kind.isChannel) }
    }

    func index(ofHandle text: Bytes) -> Int? {
        guard let handle = text.unsigned() else { return nil }
        let index = holdings.partitionPoint { $0.handle >= handle }
        return index < holdings.count && holdings[index].handle == handle ? index : nil
    }

    // MARK: Asking

    mutating func hold(_ kind: Holding.Kind, _ name: Bytes, _ context: inout Context) throws(LibraryError) {
        let index = try add(kind, name, &context)
        holdings[index].isImplicit = false
        request(index, &context)
        noteService(&context)
    }

    /// Returns the holding, which may be one that was there: an RPC server, or a channel that is being left.
    mutating func add(_ kind: Holding.Kind, _ name: Bytes, _ context: inout Context) throws(LibraryError) -> Int {
        let (operation, nameKind) = (kind.operations.request, try vet(name, for: kind))
        guard takesRequests else { throw .disconnected(in: operation) }
        let symbol = context.symbol(name)
        if let index = index(of: symbol, as: kind) {
            guard kind.isChannel, holdings[index].isWanted || holdings[index].kind != kind else {
                holdings[index].isWanted = true
                noteInterest(true, in: holdings[index], &context)
                return index
            }
            throw LibraryError(
                holdings[index].kind == .subscription ? .alreadySubscribed : .alreadyConnected, in: operation,
                "it is held already")
        }
        guard options.isBackend || !nameKind.needsToken || options.tokens != .none else {
            throw LibraryError(.noTokenFunction, in: .connect, "access_token is none, which allows only public names")
        }
        holdings.append(
            Holding(
                kind: kind, name: name, nameKind: nameKind, symbol: symbol, handle: makeHandle(&context),
                isImplicit: true))
        noteInterest(true, in: holdings[holdings.count - 1], &context)
        return holdings.count - 1
    }

    private func vet(_ name: Bytes, for kind: Holding.Kind) throws(LibraryError) -> NameKind {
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
        let wanted = holdings.filter { !$0.wasOnline || !options.has(.noReplay) }
        for holding in wanted.filter({ !$0.kind.isChannel }) + wanted.filter(\.kind.isChannel) {
            if let index = index(of: holding.symbol, as: holding.kind) { request(index, &context) }
        }
    }

    /// A failure may remove the holding.
    mutating func request(_ index: Int, _ context: inout Context) {
        guard let session, holdings[index].progress == .idle else { return }
        guard !options.isBackend, holdings[index].nameKind.needsToken else {
            return request(index, token: Bytes(), &context)
        }
        holdings[index].progress = .authorizing
        guard options.tokens == .ask else { return authorize(index, with: options.tokens, &context) }
        let action =
            switch holdings[index].kind {
            case .subscription: holdings[index].nameKind == .system ? "system_channel.subscribe" : "channel.subscribe"
            case .connection: "channel.connect"
            case .link, .registration: "rpc.connect"
            }
        context.emit(
            Event(
                LibraryEvent.tokenWanted.kind, holdings[index].symbol, context.symbol(session),
                context.symbol(text: action)))
    }

    /// The application's answer, which is too late if it was for another session.
    mutating func authorize(
        _ name: Bytes, session: Bytes?, with source: LibraryOptions.TokenSource, token: Bytes?, _ context: inout Context
    ) {
        guard session ?? self.session == self.session,
            let index = holdings.firstIndex(where: { $0.progress == .authorizing && $0.name == name })
        else { return }
        if let token { request(index, token: token, &context) } else { authorize(index, with: source, &context) }
    }

    private mutating func authorize(_ index: Int, with source: LibraryOptions.TokenSource, _ context: inout Context) {
        let kind = holdings[index].kind
        guard source == .valid || source == .forged else {
            let code: LibraryError.Code =
                kind.isChannel ? .channelTokenRefused : source == .empty ? .serverTokenEmpty : .serverTokenRefused
            return fail(
                index, LibraryError(code, in: kind.operations.request, "the application gave no token"), &context)
        }
        let claims = TrustToken(
            session: session ?? Bytes(), name: holdings[index].name, mayPublish: options.mayPublish,
            info: TrustToken.info(sysid: sysid(context)))
        let token = holdings[index].token ?? claims.signed(with: options.secret, isForged: source == .forged)
        if options.has(.staleToken) { holdings[index].token = token }
        request(index, token: token, &context)
    }

    private mutating func request(_ index: Int, token: Bytes, _ context: inout Context) {
        holdings[index].progress = .requested
        send(holdings[index].kind.request(byBackend: options.isBackend), about: index, payload: token, &context)
    }

    private func send(_ type: MessageType, about index: Int, payload: Bytes = Bytes(), _ context: inout Context) {
        send(
            Envelope(
                type: type, handle: Bytes(decimal: holdings[index].handle), target: holdings[index].name,
                payload: payload), &context)
    }

    // MARK: The router's answers

    mutating func take(acknowledgement: Envelope, _ context: inout Context) {
        guard let index = index(ofHandle: acknowledgement.handle) else { return }
        let kind = holdings[index].kind
        switch (holdings[index].progress, acknowledgement.type.isRelease, acknowledgement.isSuccess) {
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
            (holdings[index].progress, holdings[index].isWanted) = (.online, true)
            noteInterest(true, in: holdings[index], &context)
            // The guide has the library, and not the network, object to a disconnect.
            let error = LibraryError(
                reason: acknowledgement.subject, in: kind.operations.release,
                by: kind == .connection ? .library : .network, acknowledgement.payload)
            raise(kind.releaseOutcomes.failure, about: holdings[index].symbol, error: error, &context)
            context.emit(error.event(about: holdings[index].symbol, &context))
        default:
            break
        }
    }

    private mutating func comeOnline(_ index: Int, _ context: inout Context) {
        let holding = holdings[index]
        (holdings[index].progress, holdings[index].wasOnline, holdings[index].outbox) = (.online, true, [])
        raise(holding.kind.outcomes(isReplay: holding.wasOnline).success, about: holding.symbol, &context)
        raise(holding.kind.online, about: holding.symbol, &context)
        if holding.kind == .subscription,
            holding.nameKind == .presence || holding.nameKind == .system && options.isBackend
        {
            setChanges(Membership(), of: index, &context)
        }
        for (handle, call) in holding.outbox { dispatch(call, handle: handle, &context) }
        if !holding.isWanted { startLeaving(index, &context) }
        noteService(hasProgressed: true, &context)
    }

    /// One that has been online stays, to be asked for on the next session.
    private mutating func fail(_ index: Int, _ error: LibraryError, _ context: inout Context) {
        let holding = holdings[index]
        (holdings[index].progress, holdings[index].outbox) = (.idle, [])
        if holding.kind != .subscription || !options.has(.hideRefusals) {
            raise(
                holding.kind.outcomes(isReplay: holding.wasOnline).failure, about: holding.symbol, error: error,
                &context)
            if !holding.isImplicit || holding.outbox.isEmpty {
                context.emit(error.event(about: holding.symbol, &context))
            }
        }
        let operation: LibraryError.Operation = error.objector == .network ? .rpcCall : error.operation
        for (handle, _) in holding.outbox {
            end(
                handle,
                with: LibraryError(
                    objector: error.objector, operation: operation, code: error.code, message: error.message), &context)
        }
        if !holding.wasOnline || !holding.isWanted { remove(index, &context) }
    }

    // MARK: Giving up

    mutating func release(_ kind: Holding.Kind, _ name: Bytes, _ context: inout Context) throws(LibraryError) {
        let (operation, isConnection) = (kind.operations.release, kind == .connection)
        guard takesRequests else { throw .disconnected(in: operation) }
        guard let index = index(of: context.symbol(name), as: kind) else {
            throw LibraryError(
                !kind.isChannel ? .invalidServerName : isConnection ? .notConnected : .notSubscribed, in: operation,
                "it is not held")
        }
        guard holdings[index].kind == kind else {
            throw LibraryError(
                .wrongChannelType, in: operation, isConnection ? "it is subscribed to" : "it is only connected to")
        }
        guard holdings[index].isWanted else {
            throw LibraryError(
                isConnection ? .alreadyDisconnecting : .alreadyUnsubscribing, in: operation, "it is being left already")
        }
        holdings[index].isWanted = false
        noteInterest(false, in: holdings[index], &context)
        switch holdings[index].progress {
        case .idle, .authorizing: released(index, &context)
        case .online: startLeaving(index, &context)
        case .requested, .leaving: break
        }
    }

    private mutating func startLeaving(_ index: Int, _ context: inout Context) {
        holdings[index].progress = .leaving
        send(holdings[index].kind.release(byBackend: options.isBackend), about: index, &context)
    }

    private mutating func released(_ index: Int, _ context: inout Context) {
        raise(holdings[index].kind.releaseOutcomes.success, about: holdings[index].symbol, &context)
        // It may have been asked for again before the router let go of it.
        guard !holdings[index].isWanted else {
            (holdings[index].progress, holdings[index].wasOnline) = (.idle, false)
            setChanges(nil, of: index, &context)
            return request(index, &context)
        }
        remove(index, &context)
    }

    /// What was being left is gone with the session.
    mutating func takeHoldingsOffline(_ context: inout Context) {
        for index in holdings.indices {
            if [.online, .leaving].contains(holdings[index].progress) {
                raise(holdings[index].kind.offline, about: holdings[index].symbol, &context)
            }
            (holdings[index].progress, holdings[index].outbox) = (.idle, [])
            setChanges(nil, of: index, &context)
        }
        for index in holdings.indices.reversed() where !holdings[index].isWanted { released(index, &context) }
    }

    /// The application still wants the messages of a library that has given up, so those go on being owed to it.
    mutating func removeHoldings(_ context: inout Context) {
        abandoned += holdings
        for holding in holdings where holding.kind.isChannel { raise(.channelRemoved, about: holding.symbol, &context) }
        holdings = []
    }

    /// The application has disconnected, or starts afresh.
    mutating func forgetAbandoned(_ context: inout Context) {
        for holding in abandoned { noteInterest(false, in: holding, &context) }
        abandoned = []
    }

    private mutating func remove(_ index: Int, _ context: inout Context) {
        if holdings[index].isWanted { noteInterest(false, in: holdings[index], &context) }
        setChanges(nil, of: index, &context)
        let holding = holdings.remove(at: index)
        if holding.kind.isChannel { raise(.channelRemoved, about: holding.symbol, &context) }
        noteService(&context)
    }

    private func noteInterest(_ isInterested: Bool, in holding: Holding, _ context: inout Context) {
        guard holding.kind == .subscription else { return }
        for name in Envelope.ledgerNames(of: holding.name, forBackend: options.isBackend) {
            context.note(
                isInterested ? .subscribed(channel: context.symbol(name)) : .unsubscribed(channel: context.symbol(name))
            )
        }
    }
}
