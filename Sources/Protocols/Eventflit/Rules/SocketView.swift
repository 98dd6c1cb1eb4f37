import SquallCore

/// What the wire has shown of one WebSocket.
struct SocketView {
    /// What it has shown of one channel. Each side's part follows that side's own order of messages, which is the
    /// only order that both are sure to agree on.
    struct ChannelView: ChannelEntry {
        let name: Bytes
        /// Requests that no acknowledgement has answered.
        var requests: Int32 = 0
        /// When the client last asked to leave, or never if it has asked to join since.
        var left: Instant = .never
        var presence: Presence?
        /// Those of the requests that the server may grant.
        var grants: Int32 = 0
        var isAcknowledged: Bool = false

        /// Whether the server may count the socket among the subscribers.
        var mayHaveJoined: Bool { isAcknowledged || grants > 0 }
    }

    final class Presence {
        /// Whom the requests were for. Nil if that is unknown, or if they differ.
        var user: Bytes?
        /// The user that the socket surely holds present.
        var present: Bytes?
        /// The numbers of the users that the server has told the client of.
        var roster: SparseSet = SparseSet()
        /// The data of the last acknowledgement, and how many users that listed.
        var listing: (content: Fingerprint, users: Int)?
    }

    /// Channels that are followed on one socket. Beyond them, its channels are not judged.
    static var interestLimit: Int { 1000 }

    /// The longest channel name that any known server allows.
    static var nameLimit: Int { 200 }

    var interests: ChannelList<ChannelView> = ChannelList()
    /// False while the slot holds no WebSocket.
    var isOpen: Bool = false
    var isTooBusy: Bool = false
    /// Whether the server has sent any text, and any error.
    var hasSpoken: Bool = false
    var hasErred: Bool = false
    /// Whether the client has pinged, and has had no answer.
    var awaitsPong: Bool = false
    /// The rule that a greeting would break.
    var refusal: EventflitRule?
    var revision: ProtocolRevision = .current
    /// Whether it has shown a signature under a key whose secret is not known, which is taken on trust.
    var usesOtherKey: Bool = false
    /// The fingerprint of its key, if that is of an application whose secret is not known. It is then taken on trust.
    var stranger: UInt32?
    /// Nil until the greeting.
    var dialect: Dialect?
    /// The code of a fatal error that the server sent, and of its close frame.
    var fatalCode: UInt16?
    var closeCode: UInt16?
    var socketID: SocketID = SocketID()
    /// How many of the client's sign-ins with a valid signature are unanswered, and the user of the first.
    var signIns: Int32 = 0
    var user: Boxed<Bytes> = Boxed()
    var activityTimeout: Interval = .zero
    /// When the server last probed the client, and when the client first spoke after that.
    var probed: Instant = .never
    var answered: Instant = .never
    var closed: Instant = .never
    /// When the check for a client that never pings is due, which tells its reminder from stale ones.
    var idleCheck: Instant = .never

    /// False for one of the protocol's own messages in another dialect than the greeting's.
    func speaks(_ message: Envelope) -> Bool { dialect == nil || message.dialect == nil || dialect == message.dialect }

    mutating func probe(at time: Instant) { (probed, answered) = (time, .never) }
}
