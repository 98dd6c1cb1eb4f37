import SquallCore
import SquallWire

/// A client's options. A class, so that a whole group shares one copy.
final class ClientOptions {
    private static let servers: Key<[NodeID]> = Key(
        "servers", .nodes(role: "server"), "Clients spread over these, and move on after a failed attempt")
    private static let backends: Key<[NodeID]?> = Key(
        "backends", .nodes(role: "backend"), "Whose auth endpoint signs private and presence subscriptions")
    private static let userID: Key<String?> = Key(
        "user_id", .text, "The user on presence channels; the node's name by default")
    private static let userInfo: Key<String?> = Key("user_info", .content, "What other members learn of the user")
    private static let activityTimeout: Key<Interval?> = Key(
        "activity_timeout", .interval, "Silence before a ping; the server's by default")
    private static let pongTimeout: Key<Interval> = Key(
        "pong_timeout", .interval, default: .seconds(30), "Silence after a ping before the socket is given up")
    private static let authTimeout: Key<Interval> = Key(
        "auth_timeout", .interval, default: .seconds(60), "How long the auth endpoint may take")
    private static let autoReconnect: Key<Bool> = Key(
        "auto_reconnect", .flag, default: true, "Whether to reconnect after losing the connection")
    private static let attemptsMax: Key<Int?> = Key(
        "reconnect_attempts_max", .count(atLeast: 0), "Attempts in a row before giving up; no limit by default")
    private static let longestGap: Key<Interval> = Key(
        "max_reconnect_gap", .interval, default: .seconds(120), "The longest wait between attempts")

    static let fields: [Field] = [
        servers.field, backends.field, Credentials.key.field, userID.field, userInfo.field,
        CommonOptions.connectTimeout.field, activityTimeout.field, pongTimeout.field, authTimeout.field,
        autoReconnect.field, attemptsMax.field, longestGap.field,
    ]

    let servers: [NodeID]
    let backends: [NodeID]
    /// The path and query that the socket asks for.
    let target: Bytes
    let userID: String?
    let userInfo: String?
    let connectTimeout: Interval
    let activityTimeout: Interval?
    let pongTimeout: Interval
    let authTimeout: Interval
    let backoff: Backoff

    init(_ settings: Settings) {
        servers = settings[Self.servers]
        backends = settings[Self.backends] ?? []
        let key = Bytes(settings[Credentials.key]).percentEncoded
        target = "/app/\(key)?client=eventflit-websocket-swift&version=0.1.0&protocol=7"
        userID = settings[Self.userID]
        userInfo = settings[Self.userInfo]
        connectTimeout = settings[CommonOptions.connectTimeout]
        activityTimeout = settings[Self.activityTimeout]
        pongTimeout = settings[Self.pongTimeout]
        authTimeout = settings[Self.authTimeout]
        backoff = Backoff(
            attemptsMax: settings[Self.autoReconnect] ? settings[Self.attemptsMax] : 0,
            longestGap: settings[Self.longestGap])
    }
}
