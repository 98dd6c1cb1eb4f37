import SquallCodecs
import SquallCore
import SquallWeb

struct ServerOptions {
    enum Root: String, CaseIterable, SettingValue {
        case children, document
    }

    static let databases: Key<Named<Settings>?> = Key(
        "databases", .named(.record(Connector.fields)), "The databases that FullSync serves")
    static let sequences: Key<Named<Settings>?> = Key(
        "sequences", .named(.record(Procedure.fields)), "What can be called, as SEQUENCE or CONNECTOR.TRANSACTION"
    ).checking { situation in
        (situation.settings[sequences]?.entries ?? []).filter { (try? Requestable(".\($0.name)")) == nil }.map {
            "has '\($0.name.text)', which no client can call; name it SEQUENCE or CONNECTOR.TRANSACTION"
        }
    }
    static let groups: Key<Named<Texts>?> = Key("groups", .named(.texts), "Each group's users").only(
        Condition("with a database whose access is not open") {
            $0.settings[databases]?.entries.contains { $0.value[Connector.access] != .open } == true
        })
    private static let sessionTimeout: Key<Interval> = Key(
        "session_timeout", .interval, default: .seconds(1800),
        "How long a session lasts without being used. A feed whose heartbeats arrive counts as use")
    private static let root: Key<Root> = Key(
        "json_root", default: .children, "document wraps a JSON reply in a member of that name, as older projects do")
    private static let isTyped: Key<Bool> = Key(
        "typed_output", .flag, default: true,
        "Whether numbers, flags and lists keep their types on their way through XML")
    private static let throws500: Key<Bool> = Key(
        "throw_http_500", .flag, default: false, "Whether an error document has the status 500 in place of 200")
    private static let logLevel: Key<LogLevel> = Key(
        "device_log_level", default: .info, "The lowest level of devices' log lines that the server records")

    static let fields: [Field] = [
        databases.field, sequences.field, groups.field, sessionTimeout.field, root.field, isTyped.field,
        throws500.field, logLevel.field, Database.revisionLimit.field, CommonOptions.acceptQueue.field,
        CommonOptions.maxConnections.field, CORSPolicy.option.field,
    ]

    let settings: Settings
    let databases: [(name: Bytes, value: Settings)]
    let procedures: [Procedure]
    let accessList: AccessList
    let sessionTimeout: Interval
    let root: Root
    let isTyped: Bool
    let errorStatus: Int
    let logLevel: LogLevel
    let acceptQueue: Int?
    let maxConnections: Int
    let defects: [ServerDefect]

    init(_ settings: Settings) {
        self.settings = settings
        databases = settings[Self.databases]?.entries ?? []
        procedures = settings[Self.sequences]?.entries.map { Procedure($0.name, $0.value) } ?? []
        accessList = AccessList(groups: settings[Self.groups]?.entries ?? [])
        (sessionTimeout, root, isTyped) = (settings[Self.sessionTimeout], settings[Self.root], settings[Self.isTyped])
        (errorStatus, logLevel) = (settings[Self.throws500] ? 500 : 200, settings[Self.logLevel])
        acceptQueue = settings[CommonOptions.acceptQueue]
        maxConnections = settings[CommonOptions.maxConnections] ?? .max
        defects = ServerDefect.chosen(in: settings)
    }

    /// Nil for a database that it does not have.
    func access(to name: Bytes) -> Access? { databases.first { $0.name == name }?.value[Connector.access] }
}
