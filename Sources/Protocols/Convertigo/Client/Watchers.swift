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
    /// By database, the ids of its live requests.
    private var liveIDs: [Bytes: Set<Bytes>] = [:]
    /// By database, each listener's id and how many had been added before it.
    private var listeners: [Bytes: [Bytes: Int]] = [:]
    private var listenersAdded: Int = 0

    mutating func set(live: Live, as id: Bytes) {
        if let old = lives[id] { liveIDs[old.database]?.remove(id) }
        lives.set(live, for: id)
        liveIDs[live.database, default: []].insert(id)
    }

    mutating func cancel(live id: Bytes) {
        guard let old = lives.remove(id) else { return }
        liveIDs[old.database]?.remove(id)
        if liveIDs[old.database]?.isEmpty == true { liveIDs[old.database] = nil }
    }

    func liveRequests(of database: Bytes) -> [Live] {
        (liveIDs[database] ?? []).compactMap(lives.position).sorted().map { lives.values[$0] }
    }

    mutating func set(listener id: Bytes, of database: Bytes, isOn: Bool) {
        listeners[database, default: [:]][id] = isOn ? listenersAdded : nil
        listenersAdded += 1
        if listeners[database]?.isEmpty == true { listeners[database] = nil }
    }

    func tellListeners(
        of database: Bytes, about writes: [Database.Write], _ options: ClientOptions, _ context: inout Context
    ) {
        guard let ids = listeners[database]?.sorted(by: { $0.value < $1.value }).map(\.key) else { return }
        let isExternal = writes.contains { $0.origin == .replication }
        let source = isExternal ? try? options.url(of: database, context) : nil
        let changes = writes.map { write in
            JSON(members: [
                "id": .string(write.document.id), "revisionId": write.revision.json,
                "isCurrentRevision": .bool(write.document.tree.leaves[0].revision == write.revision),
                "isConflict": .bool(!write.document.tree.rivals(deleted: false).isEmpty),
                "sourceUrl": source.map(JSON.string),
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
