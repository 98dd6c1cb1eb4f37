import SquallCodecs
import SquallCore

/// A client's options. A class, so that a group's members share one until a setter is called.
final class ClientOptions {
    enum Transport: String, CaseIterable, SettingValue {
        case websocket, http
    }

    /// Each includes those before it.
    enum LogLevel: String, CaseIterable, SettingValue {
        case error, warn, info, debug, trace

        var verbosity: Int {
            switch self {
            case .error: 0
            case .warn: 1
            case .info: 2
            case .debug: 3
            case .trace: 4
            }
        }
    }

    static let servers: Key<WeightedNodes> = Key(
        "servers", .weightedNodes(role: "server"), "Whom to dial, each with an optional weight, as in \"50 hub.1\"")
    static let transport: Key<Transport> = Key("transport", default: .websocket, "What carries the frames")
    static let encryption: Key<Bool> = Key(
        "encryption", .flag, default: false, "Whether to dial the secure port, at the cost of TLS")
    static let headers: Key<Texts?> = Key(
        "http_headers", .table, "Headers for the handshake, or for every request of the HTTP transport")
    static let token: Key<Bytes> = Key(
        "entitlement_token", .text, default: "", "What the server judges the client's rights by"
    ).secret.only(Entitlement.someServerJudges)
    static let jwt: Key<Settings?> = Key(
        "jwt", .record(Permissions.fields + [lifetime.field, renews.field, CommonOptions.secret.field]),
        "In place of a token: has the application sign one with these permissions"
    ).only(Entitlement.someServerJudges)
    static let externalToken: Key<Bytes> = Key(
        "external_token", .text, default: "", "Where to be notified while offline"
    ).secret
    static let logLevel: Key<LogLevel> = Key("log_level", default: .error, "Which log events it gives")
    static let patience: Key<Int> = Key(
        "notify_after_failed_connection_attempts", .count(atLeast: 1), default: 1,
        "Failures in a row before SERVER_DOWN")
    static let publishTimeout: Key<Interval> = Key(
        "publish_timeout", .interval, default: .seconds(10),
        "How long a publish may go unanswered, through any failover")
    private static let lifetime: Key<Interval> = Key(
        "expires_in", .interval, default: .seconds(3600), "How long each token is good for")
    private static let renews: Key<Bool> = Key(
        "renew", .flag, default: true, "Whether it signs another for each attempt to connect, and on TOKEN_TO_EXPIRE")

    static let fields: [Field] =
        [
            servers.field, transport.field, encryption.field, headers.field, token.field.excluding([jwt.field]),
            jwt.field, externalToken.field, logLevel.field, patience.field,
        ]
        + ReconnectSchedule.fields + [CommonOptions.connectTimeout.field, publishTimeout.field]

    /// Those that the transports set themselves.
    private static let ownHeaders: [String] = [
        "host", "connection", "upgrade", "content-length", "content-type", "transfer-encoding", "sec-websocket-key",
        "sec-websocket-version",
    ]

    let servers: WeightedNodes
    let transport: Transport
    let isEncrypted: Bool
    let headers: HTTPHeaders
    let refusedHeaders: [Bytes]
    let token: Bytes
    let externalToken: Bytes
    let logLevel: LogLevel
    let patience: Int
    let schedule: ReconnectSchedule
    let connectTimeout: Interval
    let publishTimeout: Interval
    private let settings: Settings
    private let defects: [ClientDefect]

    init(_ settings: Settings) {
        self.settings = settings
        (servers, transport, isEncrypted) = (
            settings[Self.servers], settings[Self.transport], settings[Self.encryption]
        )
        let pairs = settings[Self.headers]?.pairs ?? []
        func isOwn(_ name: Bytes) -> Bool { Self.ownHeaders.contains(name.text.lowercased()) }
        headers = pairs.filter { !isOwn($0.name) }.reduce(into: HTTPHeaders()) { $0.add($1.name, $1.text) }
        refusedHeaders = pairs.map(\.name).filter(isOwn)
        (token, externalToken) = (settings[Self.token], settings[Self.externalToken])
        logLevel = settings[Self.logLevel]
        (patience, schedule) = (settings[Self.patience], ReconnectSchedule(settings))
        (connectTimeout, publishTimeout) = (settings[CommonOptions.connectTimeout], settings[Self.publishTimeout])
        defects = ClientDefect.chosen(in: settings)
    }

    /// Nil for a client that signs no tokens.
    static func tokenLifetime(in options: Settings) -> Interval? { options[jwt]?[lifetime] }

    var renewsToken: Bool { settings[Self.jwt]?[Self.renews] ?? false }

    func has(_ defect: ClientDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }

    /// The token, signed now if it is a JWT. `time` is since 1970.
    func token(at time: Interval) -> Bytes {
        guard let jwt = settings[Self.jwt] else { return token }
        let claims: JSON = ["permissions": Permissions.claim(jwt), "exp": JSON((time + jwt[Self.lifetime]).seconds)]
        return WebToken.make(claims, secret: jwt[CommonOptions.secret])
    }

    /// With what a setter was given.
    func changed(by changes: Settings) -> ClientOptions {
        var settings = settings
        if changes.values[Self.token.field.name] != nil { settings.values[Self.jwt.field.name] = nil }
        settings.values.merge(changes.values) { $1 }
        return ClientOptions(settings)
    }

    /// With this header in place of any of its name.
    func withHeader(_ name: Bytes, _ value: Bytes) -> ClientOptions {
        let others = (settings[Self.headers]?.pairs ?? []).filter {
            $0.name.text.lowercased() != name.text.lowercased()
        }
        return changed(
            by: Settings([Self.headers.field.name: .texts((others + [(name, value)]).flatMap { [$0.text, $1.text] })]))
    }
}
