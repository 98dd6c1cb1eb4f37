import SquallCodecs
import SquallCore

/// A client's settings. A class, so that a group's members share one.
final class ClientOptions: OptionGroup {
    static let server: Key<NodeID?> = Key(
        "server", .node(usually: "server"), "The server to dial; the first by default")
    static let defaultName: Key<Bytes?> = Key("default_database", .text, "The database that fs://.VERB means")
    private static let username: Key<Bytes?> = Key(
        "username", .text, "The user for Basic authentication of replications, as with a plain CouchDB")

    static let version: Bytes = "2.4.0"

    let serverNode: NodeID?
    let timeout: Interval
    let connectTimeout: Interval
    let defaultDatabase: Bytes?
    let suffix: Bytes
    let logsRemotely: Bool
    let logsItself: Bool
    let localLevel: LogLevel
    let failsOnErrors: Bool
    let authorization: Bytes?
    let batchSize: Int
    let heartbeat: Interval
    let silence: Interval
    let retries: Int
    let connectionLimit: Int?
    let emptyDatabase: Database
    let defects: [ClientDefect]
    private let endpointText: Bytes
    private let url: Result<EndpointURL, CallError>
    private let syncPath: Bytes?

    init(_ read: inout OptionReader) {
        serverNode = read(Self.server)
        let endpoint: Bytes = read(
            "endpoint", .text, default: "http://server/convertigo/projects/app",
            "Gives the base path and the project. The client dials server whatever the host, and a port "
                + "gets a warning. With https it dials the secure port. An invalid endpoint fails every call"
        ) { key in
            key.warning {
                guard let url = try? EndpointURL($0.settings[key]) else {
                    return "is not http[s]://HOST[:PORT][/PATH]/projects/PROJECT, so every call will fail"
                }
                guard url.hasOtherPort else { return nil }
                return
                    "has a port, which is not used: the client dials its 'server', and --target gives a real one's address"
            }
        }
        endpointText = endpoint
        url = Result { () throws(CallError) in try EndpointURL(endpoint) }
        timeout = read(
            "timeout", .interval, default: .seconds(60),
            "How long a call or a batch of logs may take, including its wait for a connection")
        connectTimeout = read(CommonOptions.connectTimeout)
        connectionLimit = read(
            "connections_per_host", .count(atLeast: 1),
            "The most requests under way at once, as in a browser: calls, logs, and each replication's, whose live "
                + "feed holds one for good. Without it, calls and logs share six, and replications have no limit")
        defaultDatabase = read(Self.defaultName)
        suffix = read(
            "local_suffix", .text, default: "_device",
            "What the device adds to a database's name. It shows in "
                + "content_url and in the ids of checkpoints, but not in events")
        logsRemotely = read("log_remote", .flag, default: true, "Whether log lines go to the server")
        logsItself = read("log_c8o", .flag, default: true, "Whether the SDK logs each call, at the level debug")
        localLevel = read("log_level_local", default: LogLevel.none, "The lowest level that gives a log event")
        failsOnErrors = read(
            "fail_on_error_document", .flag, default: false,
            "Whether an error document fails its call. The real SDK takes it for a reply")

        syncPath = read(
            "fullsync_path", .path,
            "Where the databases are, in place of the base path and /fullsync. Use / for a plain CouchDB")
        let username = read(Self.username)
        let password: Bytes = read(
            "password", .text, default: "", "The password for Basic authentication"
        ) { $0.secret.needing(Self.username.field) }
        authorization = username.map { "Basic \(Crypto.base64("\($0):\(password)"))" }
        batchSize = read(
            "batch_size", .count(atLeast: 1, atMost: 10_000), default: 100, "Documents from one checkpoint to the next")
        heartbeat = read(
            "heartbeat", .interval, default: .seconds(10),
            "How often a continuous pull asks the server to send a heartbeat"
        ) { key in
            key.sent(in: .milliseconds(1)).warning {
                $0.settings[key] > Feed.longestPeriod ? "is cut to \(Feed.longestPeriod) by Squall's server" : nil
            }
        }
        silence = read(
            "replication_timeout", .interval, default: .seconds(30),
            "How long a replication waits for a silent server, beyond a heartbeat")
        retries = read(
            "retries", .count(atLeast: 0), default: 5, "How often in a row a one-shot replication tries again")
        emptyDatabase = Database(&read)
        defects = ClientDefect.chosen(in: read.settings)
    }

    /// As the SDK's getters give them.
    var json: JSON {
        JSON(members: [
            "endpoint": .string(endpointText), "timeout": JSON(timeout.wholeMilliseconds),
            "defaultDatabaseName": defaultDatabase.map(JSON.string), "fullSyncLocalSuffix": .string(suffix),
            "logRemote": .bool(logsRemotely), "logC8o": .bool(logsItself), "logLevelLocal": JSON(localLevel.rawValue),
        ])
    }

    func endpoint() throws(CallError) -> EndpointURL { try url.get() }

    func address() throws(CallError) -> Endpoint {
        guard let node = serverNode else {
            throw CallError("no_server", "the scenario has no server to dial")
        }
        return Endpoint(node, port: try endpoint().isSecure ? Endpoint.securePort : Endpoint.webPort)
    }

    /// Ends with a slash.
    func path(of database: Bytes) throws(CallError) -> Bytes {
        let base = try endpoint().base
        let root: Bytes = syncPath?.escapedAsTarget ?? "\(base)/fullsync"
        return "\(root)\(root.ends(with: "/") ? "" : "/")\(database.percentEncoded)/"
    }

    /// An empty name means the default one.
    func database(_ name: Bytes) throws(CallError) -> Bytes {
        guard let name = name.isEmpty ? defaultDatabase : name else {
            throw CallError("no_database", "no database is named, and there is no default_database")
        }
        return name
    }
}
