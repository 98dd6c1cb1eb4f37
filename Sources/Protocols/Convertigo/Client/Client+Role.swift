import SquallCore

/// The SDK's methods, as a scenario calls them.
extension Client {
    enum Command {
        case call(Call)
        case log(LogLevel, Bytes)
        case cancelLive(Bytes)
        case listen(database: Bytes, id: Bytes, isOn: Bool)
        case getSettings
    }

    static let role: Role = Role(
        "client", "The SDK with its local databases, and the application above it", options: ClientOptions.fields,
        actions: actions, events: ClientEvent.all, defects: ClientDefect.descriptions + ReplicaDefect.descriptions
    ) { Client(ClientOptions($0)) }

    private static let level: Key<LogLevel> = Key(
        "level", .choice(LogLevel.ofLines.map(\.rawValue)), default: .info, "The line's level")
    private static let message: Key<Bytes> = Key("message", .text, "The line")
    private static let exception: Key<Bytes?> = Key(
        "exception", .text, "An exception's text, which follows on a line of its own")
    private static let database: Key<Bytes> = Key(
        "database", .text, default: "", "The database; default_database by default")
    private static let listener: Key<Bytes> = Key(
        "listener", .text, default: "", "A text that the resulting events carry")

    private static let actions: [Action<Command>] = [
        Action("call", "Call the server or a local database", arguments: Call.fields) {
            .call(Call($0))
        }.standing(StandingCall.standing).replicating(Call.replicatedDatabases),
        Action("log", "Log a line", arguments: [message.field, level.field, exception.field]) { arguments in
            .log(arguments[level], arguments[exception].map { "\(arguments[message])\n\($0)" } ?? arguments[message])
        },
        Action("cancel_live", "End a live request", arguments: [StandingCall.liveID.field]) {
            .cancelLive($0[StandingCall.liveID])
        },
        Action(
            "add_listener", "Emit a changes event for each batch of writes to a database",
            arguments: [database.field, listener.field],
            undo: "remove_listener", isStanding: true
        ) { .listen(database: $0[database], id: $0[listener], isOn: true) },
        Action(
            "remove_listener", "Remove a listener that add_listener added",
            arguments: [database.field, listener.field], undo: "add_listener"
        ) {
            .listen(database: $0[database], id: $0[listener], isOn: false)
        },
        Action("get_settings", "Reply with the SDK's settings") { _ in .getSettings },
    ]
}
