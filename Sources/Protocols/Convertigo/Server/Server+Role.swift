import SquallCodecs
import SquallCore

/// What the server's own application can do to its databases.
extension Server {
    struct Command {
        enum Edit {
            case post(JSON)
            case delete(Bytes)
        }

        let database: Bytes
        let edit: Edit
    }

    static let role: Role = Role(
        "server", "Sequences, the log service and FullSync on one port", stance: .listens,
        options: ServerOptions.fields, actions: actions,
        events: [called, logged, SessionTable.event, Stored.event, Stored.opened] + EventType.messages(Route.Kind.self),
        defects: ServerDefect.descriptions + ReplicaDefect.descriptions
    ) { Server(ServerOptions($0)) }

    private static let database: Key<Bytes> = Key("database", .text, "One of the server's databases").warning {
        situation in
        let name = situation.settings[database]
        let isKnown = situation.options[ServerOptions.databases]?.entries.contains { $0.name == name } == true
        return isKnown ? nil : "is not among the server's 'databases', so this step only gives an error"
    }
    private static let parameters: Key<Bytes> = Key("params", .object, "As for a client's fs://DATABASE.post")
        .checking { Requestable.Verb.post.objections(to: JSON(object: $0.settings[parameters])) }
    private static let id: Key<Bytes> = Key("docid", .text, "The document's id")

    private static let actions: [Action<Command>] = [
        Action("post", "Write a document", arguments: [database.field, parameters.field]) {
            Command(database: $0[database], edit: .post(JSON(object: $0[parameters])))
        },
        Action("delete", "Delete a document's winning revision", arguments: [database.field, id.field]) {
            Command(database: $0[database], edit: .delete($0[id]))
        },
    ]

    mutating func perform(_ command: Command, _ context: inout Context) {
        takeTurn(&context) { server, context in
            do throws(CouchError) {
                guard let index = server.options.number(ofDatabase: command.database) else {
                    throw .notFound("'\(command.database)' is not among the option databases")
                }
                switch command.edit {
                case .post(let parameters): _ = try server.connectors[index].database.post(parameters, &context.random)
                case .delete(let id): _ = try server.connectors[index].database.delete(id, revision: nil)
                }
                server.reportWrites(of: index, &context)
            } catch {
                context.emitError(code: error.name, channel: command.database, error.reason.text)
            }
        }
    }
}
