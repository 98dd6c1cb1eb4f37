import SquallCodecs
import SquallCore
import SquallWeb

/// A class, so that the checker can pass it round.
final class ServerOptions: OptionGroup {
    enum Root: String, CaseIterable, SettingValue {
        case children, document
    }

    static let databases: Key<Named<Settings>?> = Key(
        "databases", .named(.record(Connector.fields)), "The databases that FullSync serves")
    static let groups: Key<Named<Texts>?> = Key("groups", .named(.texts), "Each group's users").only(
        Condition("with a database whose access is not open") {
            $0.settings[databases]?.entries.contains { $0.value[Connector.access] != .open } == true
        })

    let databases: [(name: Bytes, value: Settings)]
    /// By their names.
    let procedures: [Bytes: Procedure]
    let accessList: AccessList
    let sessionTimeout: Interval
    let root: Root
    let isTyped: Bool
    let errorStatus: Int
    let logLevel: LogLevel
    let emptyDatabase: Database
    let acceptQueue: Int?
    let maxConnections: Int
    let cors: CORSPolicy
    let defects: [ServerDefect]
    /// In the order of `databases`.
    private var accesses: OrderedTable<Bytes, Access> = OrderedTable()

    init(_ read: inout OptionReader) {
        databases = read(Self.databases)?.entries ?? []
        for (name, settings) in databases { accesses.set(settings[Connector.access], for: name) }
        let sequences: Named<Settings>? = read(
            "sequences", .named(.record(Procedure.fields)), "What can be called, as SEQUENCE or CONNECTOR.TRANSACTION"
        ) { key in
            key.checking { situation in
                (situation.settings[key]?.entries ?? []).filter { (try? Requestable(".\($0.name)")) == nil }.map {
                    "has '\($0.name.text)', which no client can call; name it SEQUENCE or CONNECTOR.TRANSACTION"
                }
            }
        }
        procedures = Dictionary((sequences?.entries ?? []).map { ($0.name, Procedure($0.name, $0.value)) }) {
            first, _ in first
        }
        accessList = AccessList(groups: read(Self.groups)?.entries ?? [])
        sessionTimeout = read(
            "session_timeout", .interval, default: .seconds(1800),
            "How long a session lasts without being used. A feed whose heartbeats arrive counts as use")
        root = read(
            "json_root", default: .children,
            "document wraps a JSON reply in a member of that name, as older projects do")
        isTyped = read(
            "typed_output", .flag, default: true,
            "Whether numbers, flags and lists keep their types on their way through XML")
        let throws500: Bool = read(
            "throw_http_500", .flag, default: false, "Whether an error document has the status 500 in place of 200")
        errorStatus = throws500 ? 500 : 200
        logLevel = read(
            "device_log_level", default: .info, "The lowest level of devices' log lines that the server records")
        emptyDatabase = Database(&read)
        acceptQueue = read(CommonOptions.acceptQueue)
        maxConnections = read(CommonOptions.maxConnections) ?? .max
        cors = CORSPolicy(&read, exposedHeaders: "ETag, Accept-Ranges, Content-Range, \(Session.proofHeader)")
        defects = ServerDefect.chosen(in: read.settings)
    }

    /// Nil for a database that it does not have.
    func number(ofDatabase name: Bytes) -> Int? { accesses.position(of: name) }

    func access(to name: Bytes) -> Access? { accesses[name] }
}
