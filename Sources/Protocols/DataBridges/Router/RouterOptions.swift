import SquallCore
import SquallWeb

/// A router's options. A class, so that reading one copies nothing.
final class RouterOptions {
    private static let calleeQueue: Key<Int?> = Key(
        "callee_queue", .count(atLeast: 0), "The most open RPC calls to one backend; no limit by default")
    private static let functionQueue: Key<Int?> = Key(
        "cf_queue", .count(atLeast: 0), "The most open calls to one client's functions; no limit by default")
    private static let callerQueue: Key<Int> = Key(
        "caller_queue", .count(atLeast: 0), default: 100_000, "The most open calls of one caller")
    private static let socketRate: Key<Int?> = Key(
        "socket_rate_limit", .count(atLeast: 1),
        "The most publishes and calls of one socket in each whole second. "
            + "There is no limit by default, and the hosted service allows 10")
    private static let rate: Key<Int?> = Key(
        "rate_limit", .count(atLeast: 1),
        "The most publishes and calls of all sockets in each whole second; no limit by default")
    private static let pingInterval: Key<Interval> = Key(
        "ping_interval", .interval, default: .seconds(25), "The time between Engine.IO's pings"
    ).sent(in: .milliseconds(1))
    private static let pingTimeout: Key<Interval> = Key(
        "ping_timeout", .interval, default: .seconds(20), "How long a pong may take"
    ).sent(in: .milliseconds(1))
    private static let nameLimit: Key<Int> = Key(
        "max_channels", .count(atLeast: 1), default: 10_000,
        "The most channels, and private or registered RPC servers, of one socket")
    private static let messageLimit: Key<ByteCount> = Key(
        "max_message_size", .size(limit: .mebibytes(128)), default: .mebibytes(1),
        "The largest WebSocket message. A larger one closes the socket "
            + "with 1009. Revision 4 of Engine.IO announces this as maxPayload")
    private static let extraPort: Key<Int?> = CommonOptions.extraPort.idle(
        "libraries and scripts dial only 80 and the secure port; for real ones, --listen gives the port")

    static let fields: [Field] =
        Keyring.fields + [
            calleeQueue.field, functionQueue.field, callerQueue.field, socketRate.field, rate.field, pingInterval.field,
            pingTimeout.field,
            nameLimit.field, messageLimit.field, extraPort.field, CommonOptions.acceptQueue.field,
            CommonOptions.maxConnections.field, CORSPolicy.option.field,
        ] + SendBuffers.fields

    let calleeQueue: Int
    let functionQueue: Int
    let callerQueue: Int
    let socketRate: Int
    let rate: Int
    let heartbeatTimers: HeartbeatTimers
    let nameLimit: Int
    let messageLimit: ByteCount
    let extraPort: Int?
    let acceptQueue: Int?
    let maxConnections: Int
    private let defects: [RouterDefect]

    init(_ settings: Settings) {
        calleeQueue = settings[Self.calleeQueue] ?? .max
        functionQueue = settings[Self.functionQueue] ?? .max
        callerQueue = settings[Self.callerQueue]
        (socketRate, rate) = (settings[Self.socketRate] ?? .max, settings[Self.rate] ?? .max)
        heartbeatTimers = HeartbeatTimers(interval: settings[Self.pingInterval], timeout: settings[Self.pingTimeout])
        (nameLimit, messageLimit) = (settings[Self.nameLimit], settings[Self.messageLimit])
        (extraPort, acceptQueue) = (settings[CommonOptions.extraPort], settings[CommonOptions.acceptQueue])
        maxConnections = settings[CommonOptions.maxConnections] ?? .max
        defects = RouterDefect.chosen(in: settings)
    }

    func has(_ defect: RouterDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}
