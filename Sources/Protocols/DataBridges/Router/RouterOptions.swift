import SquallCore
import SquallWeb

/// A router's options. A class, so that reading one copies nothing.
final class RouterOptions: OptionGroup {
    /// The keys as they are before any edit.
    let keyring: Keyring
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
    let cors: CORSPolicy
    let buffers: SendBuffers
    private let defects: [RouterDefect]

    init(_ read: inout OptionReader) {
        keyring = Keyring(&read)
        calleeQueue =
            read(
                "callee_queue", .count(atLeast: 0), "The most open RPC calls to one backend; no limit by default")
            ?? .max
        functionQueue =
            read(
                "cf_queue", .count(atLeast: 0), "The most open calls to one client's functions; no limit by default")
            ?? .max
        callerQueue = read("caller_queue", .count(atLeast: 0), default: 100_000, "The most open calls of one caller")
        socketRate =
            read(
                "socket_rate_limit", .count(atLeast: 1),
                "The most publishes and calls of one socket in each whole second. "
                    + "There is no limit by default, and the hosted service allows 10") ?? .max
        rate =
            read(
                "rate_limit", .count(atLeast: 1),
                "The most publishes and calls of all sockets in each whole second; no limit by default") ?? .max
        let pingInterval: Interval = read(
            "ping_interval", .interval, default: .seconds(25), "The time between Engine.IO's pings"
        ) { $0.sent(in: .milliseconds(1)) }
        let pingTimeout: Interval = read(
            "ping_timeout", .interval, default: .seconds(20), "How long a pong may take"
        ) { $0.sent(in: .milliseconds(1)) }
        heartbeatTimers = HeartbeatTimers(interval: pingInterval, timeout: pingTimeout)
        nameLimit = read(
            "max_channels", .count(atLeast: 1), default: 10_000,
            "The most channels, and private or registered RPC servers, of one socket")
        messageLimit = read(
            "max_message_size", .size(limit: .mebibytes(128)), default: .mebibytes(1),
            "The largest WebSocket message. A larger one closes the socket "
                + "with 1009. Revision 4 of Engine.IO announces this as maxPayload")
        extraPort = read(CommonOptions.extraPort) {
            $0.idle(
                "libraries and scripts dial only 80 and the secure port; for real ones, --listen gives the port")
        }
        acceptQueue = read(CommonOptions.acceptQueue)
        maxConnections = read(CommonOptions.maxConnections) ?? .max
        cors = CORSPolicy(&read)
        buffers = SendBuffers(&read)
        defects = RouterDefect.chosen(in: read.settings)
    }

    func has(_ defect: RouterDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}
