import SquallCore
import SquallWeb

struct BackendOptions {
    private static let servers: Key<[NodeID]> = Key(
        "servers", .nodes(role: "server"),
        "The servers to call; all by default. Each request goes "
            + "to all of them, and a publish succeeds if any accepts it")
    private static let gateways: Key<[NodeID]?> = Gateway.option(
        "The push gateways; all by default. Notifications go to the first")
    private static let requestTimeout: Key<Interval> = Key(
        "request_timeout", .interval, default: .seconds(30), "How long a server may take to answer")
    private static let authPath: Key<Bytes?> = Key(
        "auth_endpoint", .path,
        "A path for channel signatures besides /DIALECT/auth. Sign-ins are at /DIALECT/user-auth")
    private static let authorization: Key<Bytes?> = Key(
        "authorization", .text, "The Authorization header without which auth requests get 403"
    ).secret
    private static let denied: Key<Texts?> = Key("deny", .texts, "Channels and users whose auth requests get 403")

    static let fields: [Field] =
        Credentials.fields + [
            servers.field, gateways.field, requestTimeout.field, authPath.field, authorization.field, denied.field,
            CommonOptions.acceptQueue.field, CORSPolicy.option.field,
        ]

    let credentials: Credentials
    let servers: [NodeID]
    let gateway: NodeID?
    let requestTimeout: Interval
    let authPaths: [Bytes]
    let authorization: Bytes?
    let denied: [Bytes]
    let acceptQueue: Int?

    init(_ settings: Settings) {
        credentials = Credentials(settings)
        servers = settings[Self.servers]
        gateway = settings[Self.gateways]?.first
        requestTimeout = settings[Self.requestTimeout]
        authPaths = Dialect.allCases.map(\.authPath) + (settings[Self.authPath].map { [$0] } ?? [])
        authorization = settings[Self.authorization]
        denied = settings[Self.denied]?.all ?? []
        acceptQueue = settings[CommonOptions.acceptQueue]
    }
}
