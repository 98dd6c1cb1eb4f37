import SquallCore

struct ServerOptions {
    /// What becomes of a subscriber whose send buffer is full.
    enum Overflow: String, CaseIterable, SettingValue {
        case disconnect, drop
    }

    private static let dialect: Key<Dialect> = Key(
        "dialect", default: .eventflit, "The prefix of the protocol's events")
    private static let activityTimeout: Key<Interval> = Key(
        "activity_timeout", .interval, default: .seconds(120), "A client's silence before it is pinged")
    private static let pongTimeout: Key<Interval> = Key(
        "pong_timeout", .interval, default: .seconds(30), "Silence after a ping before the client is closed with 4201")
    private static let sendBuffer: Key<ByteCount> = Key(
        "send_buffer", .size(), default: .mebibytes(1), "What is held for one client once TCP's buffer is full")
    private static let overflow: Key<Overflow> = Key(
        "on_overflow", default: .disconnect, "Close a client whose buffer is full with 4100, or drop the message")
    private static let presenceLimit: Key<Int> = Key(
        "max_presence_members", .count(atLeast: 1), default: 100, "Users in one presence channel")
    private static let eventLimit: Key<ByteCount> = Key(
        "max_event_size", .size(limit: .mebibytes(64)), default: .kibibytes(10), "The largest data of one event")
    private static let clientEvents: Key<Bool> = Key(
        "client_events", .flag, default: true, "Whether clients may publish")

    static let fields: [Field] =
        Credentials.fields + [
            dialect.field, activityTimeout.field, pongTimeout.field, sendBuffer.field, overflow.field,
            presenceLimit.field, eventLimit.field, clientEvents.field, CommonOptions.acceptQueue.field,
            CommonOptions.maxConnections.field,
        ]

    let credentials: Credentials
    let dialect: Dialect
    let activityTimeout: Interval
    let pongTimeout: Interval
    let sendBuffer: ByteCount
    let overflow: Overflow
    let presenceLimit: Int
    let eventLimit: ByteCount
    let allowsClientEvents: Bool
    let acceptQueue: Int?
    let maxConnections: Int?

    init(_ settings: Settings) {
        credentials = Credentials(settings)
        dialect = settings[Self.dialect]
        activityTimeout = settings[Self.activityTimeout]
        pongTimeout = settings[Self.pongTimeout]
        sendBuffer = settings[Self.sendBuffer]
        overflow = settings[Self.overflow]
        presenceLimit = settings[Self.presenceLimit]
        eventLimit = settings[Self.eventLimit]
        allowsClientEvents = settings[Self.clientEvents]
        acceptQueue = settings[CommonOptions.acceptQueue]
        maxConnections = settings[CommonOptions.maxConnections]
    }

    /// Room for the largest event with every byte escaped, and for what goes round it.
    var messageLimit: ByteCount { ByteCount(6 * eventLimit.bytes + 65_536) }
}
