import SquallCodecs
import SquallCore

/// A client's settings. A class, so that a group's members share one.
final class ClientOptions {
    static let server: Key<NodeID?> = Key(
        "server", .node(usually: "server"), "The server to dial; the first by default")
    private static let endpoint: Key<Bytes> = Key(
        "endpoint", .text, default: "http://server/convertigo/projects/app",
        "Gives the base path and the project. The client dials server whatever the host, and a port "
            + "gets a warning. With https it dials the secure port. An invalid endpoint fails every call"
    ).warning {
        guard let url = try? EndpointURL($0.settings[endpoint]) else {
            return "is not http[s]://HOST[:PORT][/PATH]/projects/PROJECT, so every call will fail"
        }
        guard url.hasOtherPort else { return nil }
        return "has a port, which is not used: the client dials its 'server', and --target gives a real one's address"
    }
    private static let timeout: Key<Interval> = Key(
        "timeout", .interval, default: .seconds(60),
        "How long a call or a batch of logs may take, including its wait for a connection")
    private static let defaultDatabase: Key<Bytes?> = Key(
        "default_database", .text, "The database that fs://.VERB means")
    private static let suffix: Key<Bytes> = Key(
        "local_suffix", .text, default: "_device",
        "What the device adds to a database's name. It shows in "
            + "content_url and in the ids of checkpoints, but not in events")
    private static let logsRemotely: Key<Bool> = Key(
        "log_remote", .flag, default: true, "Whether log lines go to the server")
    private static let logsItself: Key<Bool> = Key(
        "log_c8o", .flag, default: true, "Whether the SDK logs each call, at the level debug")
    private static let localLevel: Key<LogLevel> = Key(
        "log_level_local", default: .none, "The lowest level that gives a log event")
    private static let failsOnErrors: Key<Bool> = Key(
        "fail_on_error_document", .flag, default: false,
        "Whether an error document fails its call. The real SDK takes it for a reply")
    private static let syncPath: Key<Bytes?> = Key(
        "fullsync_path", .path,
        "Where the databases are, in place of the base path and /fullsync. Use / for a plain CouchDB")
    private static let username: Key<Bytes?> = Key(
        "username", .text, "The user for Basic authentication of replications, as with a plain CouchDB")
    private static let password: Key<Bytes> = Key(
        "password", .text, default: "", "The password for Basic authentication"
    ).secret
    private static let batchSize: Key<Int> = Key(
        "batch_size", .count(atLeast: 1, atMost: 10_000), default: 100, "Documents from one checkpoint to the next")
    private static let heartbeat: Key<Interval> = Key(
        "heartbeat", .interval, default: .seconds(10), "How often a continuous pull asks the server to send a heartbeat"
    ).sent(in: .milliseconds(1)).warning {
        $0.settings[heartbeat] > Feed.longestPeriod ? "is cut to \(Feed.longestPeriod) by Squall's server" : nil
    }
    private static let silence: Key<Interval> = Key(
        "replication_timeout", .interval, default: .seconds(30),
        "How long a replication waits for a silent server, beyond a heartbeat")
    private static let retries: Key<Int> = Key(
        "retries", .count(atLeast: 0), default: 5, "How often in a row a one-shot replication tries again")

    static let fields: [Field] = [
        server.field, endpoint.field, timeout.field, CommonOptions.connectTimeout.field, defaultDatabase.field,
        suffix.field, logsRemotely.field, logsItself.field, localLevel.field, failsOnErrors.field, syncPath.field,
        username.field, password.field.needing(username.field), batchSize.field, heartbeat.field, silence.field,
        retries.field, Database.revisionLimit.field,
    ]

    static let version: Bytes = "2.4.0"

    let settings: Settings
    let defects: [ClientDefect]
    private let url: Result<EndpointURL, CallError>

    init(_ settings: Settings) {
        (self.settings, defects) = (settings, ClientDefect.chosen(in: settings))
        url = Result { () throws(CallError) in try EndpointURL(settings[Self.endpoint]) }
    }

    var timeout: Interval { settings[Self.timeout] }
    var defaultDatabase: Bytes? { settings[Self.defaultDatabase] }
    var suffix: Bytes { settings[Self.suffix] }
    var logsRemotely: Bool { settings[Self.logsRemotely] }
    var logsItself: Bool { settings[Self.logsItself] }
    var localLevel: LogLevel { settings[Self.localLevel] }
    var failsOnErrors: Bool { settings[Self.failsOnErrors] }
    var batchSize: Int { settings[Self.batchSize] }
    var heartbeat: Interval { settings[Self.heartbeat] }
    var silence: Interval { settings[Self.silence] }
    var retries: Int { settings[Self.retries] }
    var connectTimeout: Interval { settings[CommonOptions.connectTimeout] }

    /// As the SDK's getters give them.
    var json: JSON {
        JSON(members: [
            "endpoint": .string(settings[Self.endpoint]), "timeout": JSON(timeout.wholeMilliseconds),
            "defaultDatabaseName": defaultDatabase.map(JSON.string), "fullSyncLocalSuffix": .string(suffix),
            "logRemote": .bool(logsRemotely), "logC8o": .bool(logsItself), "logLevelLocal": JSON(localLevel.rawValue),
        ])
    }

    var authorization: Bytes? {
        settings[Self.username].map { "Basic \(Crypto.base64("\($0):\(settings[Self.password])"))" }
    }

    func endpoint() throws(CallError) -> EndpointURL { try url.get() }

    func address() throws(CallError) -> Endpoint {
        guard let node = settings[Self.server] else {
            throw CallError("no_server", "the scenario has no server to dial")
        }
        return Endpoint(node, port: try endpoint().isSecure ? Endpoint.securePort : Endpoint.webPort)
    }

    /// Ends with a slash.
    func path(of database: Bytes) throws(CallError) -> Bytes {
        let base = try endpoint().base
        let root: Bytes = settings[Self.syncPath]?.escapedAsTarget ?? "\(base)/fullsync"
        return "\(root)\(root.ends(with: "/") ? "" : "/")\(database.percentEncoded)/"
    }

    /// An empty name means the default one.
    var serverNode: NodeID? { settings[Self.server] }

    func database(_ name: Bytes) throws(CallError) -> Bytes {
        guard let name = name.isEmpty ? defaultDatabase : name else {
            throw CallError("no_database", "no database is named, and there is no default_database")
        }
        return name
    }
}
