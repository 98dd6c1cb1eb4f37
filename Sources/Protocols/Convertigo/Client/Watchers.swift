import SquallCodecs
import SquallCore
import SquallWeb

/// The live requests and the change listeners.
struct Watchers {
    struct Live {
        let database: Bytes
        let verb: Requestable.Verb
        let call: Call
    }

    private var lives: OrderedTable<Bytes, Live> = OrderedTable()
    private var listeners: [(database: Bytes, id: Bytes)] = []

    mutating func set(live: Live, as id: Bytes) { lives.set(live, for: id) }

    mutating func cancel(live id: Bytes) { lives.remove(id) }

    func liveRequests(of database: Bytes) -> [Live] { lives.values.filter { $0.database == database } }

    mutating func set(listener id: Bytes, of database: Bytes, isOn: Bool) {
        listeners.removeAll { $0 == (database, id) }
        if isOn { listeners.append((database, id)) }
    }

    func tellListeners(
        of database: Bytes, about writes: [Database.Write], _ options: ClientOptions, _ context: inout Context
    ) {
        let ids = listeners.filter { $0.database == database }.map(\.id)
        guard !ids.isEmpty else { return }
        let isExternal = writes.contains { $0.origin == .replication }
        let source = isExternal ? try? options.url(of: database, context) : nil
        let changes = writes.map { write in
            JSON(members: [
                "id": .string(write.id), "revisionId": write.lineage.head.json,
                "isCurrentRevision": .bool(write.tree.leaves[0].revision == write.lineage.head),
                "isConflict": .bool(!write.tree.rivals(deleted: false).isEmpty), "sourceUrl": source.map(JSON.string),
            ])
        }
        let data = (["isExternal": .bool(isExternal), "changes": .array(changes)] as JSON).encoded()
        for id in ids {
            context.emit(Event(ClientEvent.changes.kind, context.symbol(database), context.symbol(id), data: data))
        }
    }
}

extension ClientOptions {
    fileprivate func url(of database: Bytes, _ context: borrowing Context) throws(CallError) -> Bytes {
        "\(try endpoint().isSecure ? "https" : "http")://\(context.host(of: try address()))\(try path(of: database))"
    }
}
