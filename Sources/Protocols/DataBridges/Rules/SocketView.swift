import SquallCodecs
import SquallCore

/// What the wire has shown of one socket. Each side's part follows that side's own order of messages.
final class SocketView {
    /// A handle, told apart from the same digits in another use.
    struct Handle: Hashable, QuickHashable {
        enum Use: Int {
            case channel, server, call, reply
        }

        let key: Int

        init(_ text: Bytes, _ use: Use) { key = Fingerprint(text.span).key &+ use.rawValue }

        /// Of a request or its acknowledgement.
        init(of message: Envelope) {
            self.init(
                message.handle, [.register, .unregister, .rpcConnect].contains(message.type) ? .server : .channel)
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
    struct Grant {
        let kind: Subscription.Kind
        let name: Bytes
        /// Those whose last news was a join (true) or a leave (false).
        var members: [MemberKey: Bool] = [:]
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

    var requests: [Request] = []
    var grants: [Handle: Grant] = [:]
    /// The handles lately given up, which only tells one complaint from another.
    var released: [Handle] = []
    /// The calls that it has made, and those that it has been given.
    var open: NumberMap<Void> = NumberMap()
    var lastEnded: Handle?
    /// The kinds of channel whose members it has asked to hear of.
    var watched: Set<NameKind> = []

    init(_ revision: SocketIO.Revision, pass: Keyring.Pass?) {
        (fromLibrary, fromRouter, self.pass) = (SocketIO.Decoder(revision), SocketIO.Decoder(revision), pass)
    }

    /// It may then be told of one member now under one handle, and now under the other.
    var hasHadWildcardAndChannel: Bool { watched.contains(.wildcard) && watched.contains(.system) }

    /// Returns false if the call cannot be followed: one with its handle is open already, or too many are.
    func begin(_ call: Handle) -> Bool {
        guard open[call.key] == nil, open.count < Self.limit else { return false }
        open.set((), for: call.key)
        return true
    }

    /// Whether the call is open, which after its last response it is no longer.
    func respond(to call: Handle, isLast: Bool) -> Bool { (isLast ? open.remove(call.key) : open[call.key]) != nil }

    /// Whether the router may count it among the channel's members.
    func mayBe(in channel: Bytes) -> Bool {
        isAdrift || requests.contains { $0.name == channel }
            || grants.values.contains { $0.kind.isChannel && $0.name == channel }
    }
}

/// What the wire has shown of one router.
final class RouterView {
    let keyring: Keyring
    /// By the fingerprint of the session key, until that is used.
    var passes: NumberMap<Keyring.Pass> = NumberMap()
    /// The slots of its open sessions.
    var sessions: [Bytes: Int] = [:]
    /// The slots of those who are told of a channel's members, each with its handle.
    var watchers: [Bytes: [Int: SocketView.Handle]] = [:]

    init(_ keyring: Keyring) { self.keyring = keyring }
}
