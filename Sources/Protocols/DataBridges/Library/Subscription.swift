import SquallCore

/// A channel or an RPC server that the application has asked the router for. It outlives the session.
final class Subscription {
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
    fileprivate(set) var progress: Progress = .idle
    var wasOnline: Bool = false
    /// False once the application has asked to leave.
    var isWanted: Bool = true
    /// Whether a call made it, and not the application. Its failure is then that call's.
    fileprivate(set) var isImplicit: Bool = true
    /// The joins and leaves that it has been told of on this session.
    var changes: Membership?
    /// Kept only by a faulty library.
    var token: Bytes?
    /// Calls that wait for it to come online.
    var outbox: [(handle: Int, call: OutgoingEnvelope)] = []

    init(_ kind: Kind, name: Bytes, nameKind: NameKind, symbol: Symbol, handle: Int) {
        self.kind = kind
        self.name = name
        self.nameKind = nameKind
        self.symbol = symbol
        self.handle = handle
    }

    /// Messages still come while a leave is on its way.
    var isGranted: Bool { progress == .online || progress == .leaving }

    fileprivate var isAwaited: Bool { !isGranted && !isImplicit }
}

/// A library's subscriptions, by handle and by name. It counts those that the application is waiting for.
struct SubscriptionTable {
    private var byHandle: NumberMap<Subscription> = NumberMap()
    private var byName: NumberMap<Subscription> = NumberMap()
    private(set) var awaitedCount: Int = 0

    /// In the order of their handles.
    var all: [Subscription] { byHandle.entries.map(\.value) }

    subscript(handle text: Bytes) -> Subscription? { text.unsigned().flatMap { byHandle[$0] } }

    /// A name is held once as a channel, and once in each way as an RPC server.
    subscript(name: Bytes, as kind: Subscription.Kind) -> Subscription? { byName[Self.key(of: name, as: kind)] }

    /// Those that hold the name as a channel, or else as an RPC server.
    func holding(_ name: Bytes, asChannel isChannel: Bool) -> [Subscription] {
        (isChannel ? [.subscription] : [Subscription.Kind.link, .registration]).compactMap { self[name, as: $0] }
    }

    mutating func add(_ subscription: Subscription) {
        byHandle.set(subscription, for: subscription.handle)
        byName.set(subscription, for: Self.key(of: subscription.name, as: subscription.kind))
    }

    mutating func remove(_ subscription: Subscription) {
        if subscription.isAwaited { awaitedCount -= 1 }
        byHandle.remove(subscription.handle)
        byName.remove(Self.key(of: subscription.name, as: subscription.kind))
    }

    mutating func move(_ subscription: Subscription, to progress: Subscription.Progress) {
        recount(subscription) { subscription.progress = progress }
    }

    /// The application has asked for it itself.
    mutating func makeExplicit(_ subscription: Subscription) {
        recount(subscription) { subscription.isImplicit = false }
    }

    private mutating func recount(_ subscription: Subscription, after change: () -> Void) {
        if subscription.isAwaited { awaitedCount -= 1 }
        change()
        if subscription.isAwaited { awaitedCount += 1 }
    }

    private static func key(of name: Bytes, as kind: Subscription.Kind) -> Int {
        name.key &+ (kind.isChannel ? 0 : kind == .link ? 1 : 2)
    }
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
