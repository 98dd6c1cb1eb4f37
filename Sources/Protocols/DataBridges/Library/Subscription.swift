import SquallCore

/// A channel or an RPC server that the application has asked the router for. It outlives the session.
struct Subscription {
    enum Kind: CaseIterable {
        case subscription
        /// To a channel, for sending only.
        case connection
        /// To an RPC server, for calling it.
        case link
        case registration

        var isChannel: Bool { self == .subscription || self == .connection }
    }

    enum Progress {
        case idle, authorizing, requested, online, leaving
    }

    let kind: Kind
    let name: Bytes
    let nameKind: NameKind
    let symbol: Symbol
    let handle: Int
    var progress: Progress = .idle
    var wasOnline: Bool = false
    /// False once the application has asked to leave.
    var isWanted: Bool = true
    /// Whether a call made it, and not the application. Its failure is then that call's.
    var isImplicit: Bool = false
    /// The joins and leaves that it has been told of on this session.
    var changes: Membership?
    /// Kept only by a faulty library.
    var token: Bytes?
    /// Calls that wait for it to come online.
    var outbox: [(handle: Int, call: Envelope)] = []
}

/// What differs among the kinds of subscription.
extension Subscription.Kind {
    init?(requestedBy type: MessageType) {
        switch type {
        case .subscribe, .serverSubscribe: self = .subscription
        case .connect: self = .connection
        case .rpcConnect: self = .link
        case .register: self = .registration
        default: return nil
        }
    }

    /// Refuses a name that cannot be held in this way.
    func vet(_ name: Bytes, forBackend isBackend: Bool) throws(LibraryError) -> NameKind {
        let operation = operations.request
        let code: LibraryError.Code =
            !isChannel
            ? .invalidServerName
            : self == .subscription && name.count > NameKind.lengthLimit ? .longChannelName : .invalidChannelName
        guard let nameKind = NameKind(of: name) else { throw LibraryError(code, in: operation, NameKind.rule) }
        guard nameKind != .wildcard || isBackend && isChannel else {
            throw LibraryError(code, in: operation, "sys:* is only for a backend to subscribe to")
        }
        guard nameKind != .system || isChannel || isBackend else {
            throw LibraryError(code, in: operation, "sys: servers are only for backends")
        }
        return nameKind
    }

    func request(byBackend isBackend: Bool) -> MessageType {
        switch self {
        case .subscription: isBackend ? .serverSubscribe : .subscribe
        case .connection: .connect
        case .link: .rpcConnect
        case .registration: .register
        }
    }

    /// Nothing releases a link.
    func release(byBackend isBackend: Bool) -> MessageType {
        !isChannel ? .unregister : isBackend ? .serverLeave : .leave
    }

    var operations: (request: LibraryError.Operation, release: LibraryError.Operation) {
        switch self {
        case .subscription: (.subscribe, .unsubscribe)
        case .connection: (.channelConnect, .channelDisconnect)
        case .link: (.rpcConnect, .rpcConnect)
        case .registration: (.register, .register)
        }
    }

    func outcomes(isReplay: Bool) -> (success: SystemEvent, failure: SystemEvent) {
        switch self {
        case .subscription: isReplay ? (.resubscribed, .resubscribeFailed) : (.subscribed, .subscribeFailed)
        case .connection: isReplay ? (.reconnected, .reconnectFailed) : (.connected, .connectFailed)
        case .link: (.linked, .linkFailed)
        case .registration: (.registered, .registerFailed)
        }
    }

    var releaseOutcomes: (success: SystemEvent, failure: SystemEvent) {
        switch self {
        case .subscription: (.unsubscribed, .unsubscribeFailed)
        case .connection: (.disconnected, .disconnectFailed)
        case .link, .registration: (.unregistered, .unregisterFailed)
        }
    }

    var online: SystemEvent { isChannel ? .channelOnline : .serverOnline }
    var offline: SystemEvent { isChannel ? .channelOffline : .serverOffline }
}
