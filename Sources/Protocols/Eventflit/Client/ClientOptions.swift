import SquallCodecs
import SquallCore

/// A client's options. A class, so that a whole group shares one copy.
final class ClientOptions {
    enum AuthMethod: String, CaseIterable, SettingValue {
        case endpoint, inline, authorizer, none
        case requestBuilder = "request_builder"
    }

    private static let servers: Key<[NodeID]> = Key(
        "servers", .nodes(role: "server"),
        "The servers to dial; all by default. Clients spread over "
            + "them by index, and move to the next after a failed attempt")
    private static let backends: Key<[NodeID]?> = Key(
        "backends", .nodes(role: "backend"),
        "The backends to ask for signatures; all by default. Clients spread over them"
    ).only(asksBackend)
    private static let gateways: Key<[NodeID]?> = Gateway.option(
        "The push gateways; all by default. The client registers with the first")
    private static let host: Key<Bytes?> = Key(
        "host", .text, "The Host header; the server's address by default. It does not change which server is dialled")
    private static let cluster: Key<Bytes?> = Key(
        "cluster", .text, "Makes the Host header ws-CLUSTER.eventflit.com. It does not change which server is dialled"
    )
    .only(.without(host.field))
    private static let port: Key<Int?> = Key(
        "port", .count(atLeast: 1, atMost: 65_535), "The port to dial; 80 by default")
    private static let encrypted: Key<Bool> = Key(
        "encrypted", .flag, default: false, "Dial the secure port, which to a real server means TLS"
    ).only(Condition("without another port") { $0.settings[port].map { $0 == Endpoint.securePort } ?? true })
    private static let authMethod: Key<AuthMethod> = Key(
        "auth_method", default: .endpoint,
        "Where signatures come from. endpoint and request_builder behave "
            + "alike, since both take auth_endpoint, auth_headers and auth_params")
    private static let authPath: Key<Bytes?> = Key(
        "auth_endpoint", .path, "The auth endpoint's path; /DIALECT/auth by default"
    )
    .only(usesEndpoint)
    private static let authHeaders: Key<Texts?> = Key("auth_headers", .table, "Headers to add to auth requests")
        .only(asksBackend).checking { situation in
            (situation.settings[authHeaders]?.pairs ?? []).map(\.name).filter(framesRequest).map {
                "cannot set \($0.text), which frames the request; it is left out"
            }
        }
    private static let authParams: Key<Texts?> = Key("auth_params", .table, "Fields to add to auth requests")
        .only(asksBackend)
    private static let authTimeout: Key<Interval> = Key(
        "auth_timeout", .interval, default: .seconds(60), "How long the auth endpoint or the push gateway may take"
    ).only(asksBackend.or(.withStep("register")))
    private static let secret: Key<Bytes> = CommonOptions.secret.only(.with(authMethod, .inline))
    private static let userID: Key<Bytes?> = Key(
        "user_id", .text,
        "The user's id; the node's name by default. On presence channels, inline falls back on the socket's id"
    )
    .only(namesUser)
    private static let userInfo: Key<Bytes?> = Key("user_info", .content, "What other members learn of the user")
        .only(namesUser)
    private static let watchlist: Key<Texts?> = Key(
        "watchlist", .texts, "Users whose going online and offline the client is told of, once it has signed in"
    )
    .only(signsIn)
    static let activityTimeout: Key<Interval?> = Key(
        "activity_timeout", .interval, "Silence before a ping; the server's by default")
    static let pongTimeout: Key<Interval> = Key(
        "pong_timeout", .interval, default: .seconds(30), "Silence after a ping before the socket is given up")

    private static let attemptsMax: Key<Int?> = Key(
        "reconnect_attempts_max", .count(atLeast: 0), "The most retries since the last greeting; no limit by default"
    ).only(.with(CommonOptions.autoReconnect))
    private static let longestGap: Key<Interval> = Key(
        "max_reconnect_gap", .interval, default: .seconds(120),
        "The longest wait between attempts. Retries wait 0, 1, 4, 9, 16, ... seconds up to this, with no jitter"
    ).only(.with(CommonOptions.autoReconnect)).warning {
        guard $0.settings[longestGap] < Backoff.shortestBackOff else { return nil }
        return "does not hold after the close codes 4100 to 4199, which ask for a wait of \(Backoff.shortestBackOff)"
    }
    private static let parsesJSON: Key<Bool> = Key(
        "attempt_to_return_json_object", .flag, default: true,
        "Whether a callback event has the form json when its data is JSON")
    private static let logs: Key<Bool> = Key("debug_log", .flag, default: false, "Whether to emit debug_log events")

    private static let signsIn: Condition = .withStep("sign_in")
    private static let usesEndpoint: Condition = .with(authMethod, .endpoint, .requestBuilder)
    private static let asksBackend: Condition = usesEndpoint.or(
        Condition("to sign in with any method but inline") { signsIn.holds($0) && $0.settings[authMethod] != .inline })
    private static let namesUser: Condition = .with(authMethod, .endpoint, .requestBuilder, .inline).or(signsIn)

    static let fields: [Field] = [
        servers.field, backends.field, gateways.field, CommonOptions.key.field, host.field, cluster.field, port.field,
        encrypted.field, authMethod.field, authPath.field, authHeaders.field, authParams.field, authTimeout.field,
        secret.field, userID.field, userInfo.field, watchlist.field, CommonOptions.connectTimeout.field,
        activityTimeout.field, pongTimeout.field, CommonOptions.autoReconnect.field, attemptsMax.field,
        longestGap.field,
        parsesJSON.field, logs.field,
    ]

    /// For when neither the option nor the greeting gives one.
    static var fallbackActivityTimeout: Interval { .seconds(60) }

    let servers: [NodeID]
    let backends: [NodeID]
    let gateway: NodeID?
    let credentials: Credentials
    let host: Bytes?
    let port: UInt16
    /// The path and query that the socket asks for.
    let target: Bytes
    let authMethod: AuthMethod
    let authPath: Bytes?
    let authHeaders: [(name: Bytes, text: Bytes)]
    let authParams: [(name: Bytes, text: Bytes)]
    let authTimeout: Interval
    let userID: Bytes?
    let userInfo: Bytes?
    let watchlist: [Bytes]
    let connectTimeout: Interval
    let activityTimeout: Interval?
    let pongTimeout: Interval
    let backoff: Backoff
    let parsesJSON: Bool
    let logs: Bool
    let defects: [ClientDefect]

    init(_ settings: Settings) {
        servers = settings[Self.servers]
        backends = settings[Self.backends] ?? []
        gateway = settings[Self.gateways]?.first
        credentials = Credentials(settings)
        host = settings[Self.host] ?? settings[Self.cluster].map { "ws-\($0).eventflit.com" }
        port =
            settings[Self.port].map(UInt16.init) ?? (settings[Self.encrypted] ? Endpoint.securePort : Endpoint.webPort)
        target = "/app/\(credentials.escapedKey)?client=eventflit-websocket-swift&version=0.1.0&protocol=7"
        authMethod = settings[Self.authMethod]
        authPath = settings[Self.authPath]
        authHeaders = (settings[Self.authHeaders]?.pairs ?? []).filter { !Self.framesRequest($0.name) }
        authParams = settings[Self.authParams]?.pairs ?? []
        authTimeout = settings[Self.authTimeout]
        userID = settings[Self.userID]
        userInfo = settings[Self.userInfo]
        watchlist = settings[Self.watchlist]?.all ?? []
        connectTimeout = settings[CommonOptions.connectTimeout]
        activityTimeout = settings[Self.activityTimeout]
        pongTimeout = settings[Self.pongTimeout]
        backoff = Backoff(
            attemptsMax: settings[CommonOptions.autoReconnect] ? settings[Self.attemptsMax] : 0,
            longestGap: settings[Self.longestGap])
        parsesJSON = settings[Self.parsesJSON]
        logs = settings[Self.logs]
        defects = ClientDefect.chosen(in: settings)
    }

    /// As in any HTTP library, the headers that frame a request are not the application's to set.
    private static func framesRequest(_ header: Bytes) -> Bool {
        ["content-length", "transfer-encoding", "upgrade"].contains(header.text.lowercased())
    }
}
