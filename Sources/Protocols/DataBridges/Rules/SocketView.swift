import SquallCodecs
import SquallCore
import SquallWeb

/// What the wire has shown of one socket. Each side's part follows that side's own order of messages.
final class SocketView {
    /// A handle, told apart from the same digits in another use.
    struct Handle: Hashable, QuickHashable {
        enum Use: Int {
            case channel, server, call, reply
        }

        let key: Int

        init(_ text: Bytes, _ use: Use) { key = text.key &+ use.rawValue }

        /// Of a request or its acknowledgement.
        init(of message: Envelope) {
            let isServer = message.type == .register || message.type == .unregister || message.type == .rpcConnect
            self.init(message.handle, isServer ? .server : .channel)
        }
    }

    struct Request {
        let type: MessageType
        let handle: Handle
        let name: Bytes
        /// Whether it needs no token, or had a valid one.
        let isAuthorized: Bool
    }

    /// What the router has acknowledged.
    final class Grant {
        let kind: Subscription.Kind
        let name: Bytes
        /// Those whose last news was a join (true) or a leave (false).
        var members: [MemberKey: Bool] = [:]

        init(_ kind: Subscription.Kind, of name: Bytes) { (self.kind, self.name) = (kind, name) }
    }

    /// A session in a channel.
    struct MemberKey: Hashable {
        private let value: Fingerprint

        init(_ session: Bytes, in channel: Bytes) {
            var value = Fingerprint(session.span)
            value.add(channel.span)
            self.value = value
        }
    }

    /// Entries of any one list, beyond which the socket's state is no longer followed.
    static var limit: Int { 1 << 17 }

    /// Handles whose release is remembered.
    private static var releaseLimit: Int { 64 }

    let library: Party
    let router: Party
    /// Nil if its session key came from no login.
    let pass: Keyring.Pass?
    var fromLibrary: SocketIO.Decoder
    var fromRouter: SocketIO.Decoder
    var heartbeatTimers: HeartbeatTimers?
    var session: Bytes = Bytes()
    /// Whether the router has asked it to reconnect.
    var isDismissed: Bool = false
    /// True once what the two sides hold is unknown: a message could not be read, or a handle has two meanings.
    var isAdrift: Bool = false

    /// Those that have no answer yet, by their handles and then in order.
    private var requests: NumberMap<[Request]> = NumberMap()
    private(set) var requestCount: Int = 0
    /// By their handles.
    private(set) var grants: NumberMap<Grant> = NumberMap()
    /// How many requests, and grants of a channel, have each name.
    private var mentions: NumberMap<Int> = NumberMap()
    /// The handles lately given up, which only tells one complaint from another.
    private(set) var released: [Handle] = []
    /// The calls that it has made, and those that it has been given.
    var open: NumberMap<Void> = NumberMap()
    var lastEnded: Handle?
    /// Whether it has ever subscribed to `sys:*`, and to a system channel.
    private var hasHadWildcard: Bool = false
    private var hasHadSystemChannel: Bool = false

    init(_ revision: SocketIO.Revision, from library: Party, to router: Party, pass: Keyring.Pass?) {
        (self.library, self.router) = (library, router)
        (fromLibrary, fromRouter, self.pass) = (SocketIO.Decoder(revision), SocketIO.Decoder(revision), pass)
    }

    func party(_ side: Conversation.Side) -> Party { if case .client = side { library } else { router } }

    func read(_ data: Bytes, isText: Bool, from side: Conversation.Side) throws(SocketIO.Failure) -> SocketIO.Packet? {
        switch side {
        case .client: try isText ? fromLibrary.read(text: data) : fromLibrary.read(binary: data)
        case .server: try isText ? fromRouter.read(text: data) : fromRouter.read(binary: data)
        }
    }

    /// It may then be told of one member now under one handle, and now under the other.
    var hasHadWildcardAndChannel: Bool { hasHadWildcard && hasHadSystemChannel }

    /// Returns false if the call cannot be followed: one with its handle is open already, or too many are.
    func begin(_ call: Handle) -> Bool {
        guard open[call.key] == nil, open.count < Self.limit else { return false }
        open.set((), for: call.key)
        return true
    }

    /// Whether the call is open, which after its last response it is no longer.
    func respond(to call: Handle, isLast: Bool) -> Bool { (isLast ? open.remove(call.key) : open[call.key]) != nil }

    /// Whether the router may count it among the channel's members.
    func mayBe(in channel: Bytes) -> Bool { isAdrift || mentions[channel.key] != nil }

    // MARK: Requests and grants

    func requests(with handle: Handle) -> [Request] { requests[handle.key] ?? [] }

    func add(_ request: Request) {
        requests.update(request.handle.key, default: []) { $0.append(request) }
        requestCount += 1
        mention(request.name, by: 1)
    }

    /// Removes the earliest such request.
    func answer(_ type: MessageType, with handle: Handle) -> Request? {
        guard let index = requests(with: handle).firstIndex(where: { $0.type == type }),
            let (request, wasLast) = requests.update(handle.key, { ($0.remove(at: index), $0.isEmpty) })
        else { return nil }
        if wasLast { requests.remove(handle.key) }
        requestCount -= 1
        mention(request.name, by: -1)
        return request
    }

    func add(_ grant: Grant, with handle: Handle) {
        _ = removeGrant(with: handle)
        grants.set(grant, for: handle.key)
        if grant.kind.isChannel { mention(grant.name, by: 1) }
        guard grant.kind == .subscription, let kind = NameKind(of: grant.name) else { return }
        if kind == .wildcard { hasHadWildcard = true }
        if kind == .system { hasHadSystemChannel = true }
    }

    /// The router has acknowledged a leave.
    func release(_ handle: Handle) -> Grant? {
        guard let grant = removeGrant(with: handle) else { return nil }
        if released.count == Self.releaseLimit { released.removeFirst() }
        released.append(handle)
        return grant
    }

    func setAdrift() {
        isAdrift = true
        requests = NumberMap()
        requestCount = 0
        open = NumberMap()
    }

    /// The session is ending. Returns all that it held, in the order of the names.
    func end() -> [Grant] {
        isAdrift = true
        isDismissed = false
        return exchange(&grants, with: NumberMap()).entries.map(\.value).sorted { $0.name < $1.name }
    }

    private func removeGrant(with handle: Handle) -> Grant? {
        guard let grant = grants.remove(handle.key) else { return nil }
        if grant.kind.isChannel { mention(grant.name, by: -1) }
        return grant
    }

    private func mention(_ name: Bytes, by change: Int) {
        let key = name.key
        let count = (mentions[key] ?? 0) + change
        if count == 0 { mentions.remove(key) } else { mentions.set(count, for: key) }
    }
}

/// What the wire has shown of one router.
final class RouterView {
    let keyring: Keyring
    /// By the fingerprint of the session key, until that is used.
    var passes: NumberMap<Keyring.Pass> = NumberMap()
    /// The slots of its open sessions.
    var sessions: NameMap<Int> = NameMap()
    /// The slots of those who have been told of a channel's members, each with its handle.
    var watchers: [Bytes: [Int: SocketView.Handle]] = [:]

    init(_ keyring: Keyring) { self.keyring = keyring }
}
