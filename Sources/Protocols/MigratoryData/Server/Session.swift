import SquallCodecs
import SquallCore
import SquallWeb

/// One client's connection, and all that the server holds for it. A class, since audiences point at it.
final class Session {
    enum Stage {
        case awaitingHello
        /// Its hello waits for the member to come into service.
        case lobby
        case admitted
        case over
    }

    /// The HTTP transport's way down.
    final class Poll {
        /// The request that is waiting for frames.
        var request: HTTPRequest?
        var outbox: Bytes = Bytes()
        /// What the client's other connection names the session by.
        var id: Int = 0
    }

    struct Subscription {
        let subject: Bytes
        /// The number of the latest request for it.
        let request: Int
        /// Counts the member's subscribes. What still waits on behalf of an earlier one is void.
        let serial: Int
    }

    /// A subscription that is sent its subject's cache as fast as the client reads, and joins the audience after that.
    final class Replay {
        let subject: Bytes
        let serial: Int
        var position: Position
        /// What is published later than this is sent as an update.
        let head: Position
        let kind: Delivery.Kind

        init(after answer: Subscribed, serial: Int) {
            subject = answer.subject
            self.serial = serial
            position = answer.position
            head = answer.head
            kind = answer.outcome == .sync ? .recovered : .historical
        }
    }

    /// The replays that wait for room, and what tells that their caches still hold all that they need.
    final class Backlog {
        var replays: Fifo<Replay> = Fifo()
        /// The cluster's count when each was last looked at.
        let cacheLosses: Int
        /// Until then, none of the messages that they are to send next is too old.
        var expiry: Instant = .never

        init(cacheLosses: Int) { self.cacheLosses = cacheLosses }
    }

    let stream: StreamID
    var lastSent: Instant
    var stage: Stage = .awaitingHello
    /// Whether a frame that it may not miss did not fit its buffer. It is closed at the end of the turn.
    var isClogged: Bool = false
    /// It has one or the other.
    let poll: Poll?
    var socket: WebSocket?

    var lastHeard: Instant
    var grant: Entitlement.Grant = Entitlement.Grant(permissions: .readOnly)
    var externalToken: Bytes = Bytes()
    /// By the keys of their subjects.
    var subscriptions: SubjectMap<Subscription> = SubjectMap()
    var backlog: Backlog?

    init(on stream: StreamID, socket: WebSocket?, at now: Instant) {
        (self.stream, self.socket, lastSent, lastHeard) = (stream, socket, now, now)
        poll = socket == nil ? Poll() : nil
    }

    var subjects: [Bytes] { subscriptions.map(\.value.subject) }

    /// Whether that subscribe is still the latest word on its subject.
    func wants(_ subject: Bytes, serial: Int) -> Bool { stage != .over && subscriptions[subject.key]?.serial == serial }

    /// Whether more can be sent without queueing beyond TCP's buffer.
    func hasRoom(_ context: borrowing Context) -> Bool {
        !isClogged && context.freeSpace(on: stream).bytes > poll?.outbox.count ?? 0
    }
}

/// Frames that are encoded once, however many sessions are sent them.
struct EncodedFrames {
    let frames: Bytes
    private var framed: Bytes = Bytes()

    init(_ frames: Bytes) { self.frames = frames }

    /// As one WebSocket message.
    mutating func message() -> Bytes {
        if framed.isEmpty { framed = WebSocketFrame.encode(.binary, frames) }
        return framed
    }
}

/// The sessions that are sent a subject's messages as they come.
final class Subscribers {
    let subject: Bytes
    /// How far all of them have been sent it.
    var position: Position
    var sessions: OrderedTable<Int, Session> = OrderedTable()

    init(of subject: Bytes, at position: Position) { (self.subject, self.position) = (subject, position) }
}
