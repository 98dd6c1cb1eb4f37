import SquallCore
import SquallWire

/// One request for a database's changes, and how far it has got.
struct Feed {
    static var longestPeriod: Interval { .seconds(86_400) }

    private enum Kind: String {
        case normal, longpoll, continuous
    }

    let connector: Int
    let user: Bytes?
    let hasHeartbeat: Bool
    /// The time between heartbeats, or else after which it ends.
    let period: Interval
    private let kind: Kind
    private let listsAllLeaves: Bool
    private let includesDocuments: Bool
    private let ids: Set<Bytes>?
    private var since: Int
    private var limit: Int

    init(_ request: HTTPRequest, of index: Int, for user: Bytes?, in connector: Connector) throws(CouchError) {
        let query = request.query
        func number(_ name: StaticString) throws(CouchError) -> Int? {
            guard let text = query[name] else { return nil }
            guard let number = text.unsigned() else {
                throw .badRequest("Invalid \(name.description) value: \(text.quoted)")
            }
            return number
        }
        guard let kind = Kind(rawValue: query["feed"]?.text ?? "normal") else {
            throw .badRequest("Supported `feed` types: normal, continuous, longpoll")
        }
        guard let since = query["since"] == "now" ? connector.database.sequence : (query["since"] ?? "0").unsigned()
        else {
            throw .badRequest("Malformed sequence supplied in 'since' parameter.")
        }
        guard query["descending"] != "true" else { throw .badRequest("`descending` is not supported") }
        (self.connector, self.user, self.kind) = (index, user, kind)
        // A sequence from the future is from an earlier life of the database.
        self.since = since > connector.database.sequence || connector.defects.contains(.ignoreSince) ? 0 : since
        let heartbeat = query["heartbeat"] == "true" ? 60_000 : try number("heartbeat")
        hasHeartbeat = heartbeat != nil
        let timeout = try number("timeout")
        period = .milliseconds(min(max(heartbeat ?? timeout ?? 60_000, 1), Self.longestPeriod.wholeMilliseconds))
        limit = try number("limit") ?? .max
        (listsAllLeaves, includesDocuments) = (query["style"] == "all_docs", query["include_docs"] == "true")
        ids = try query["filter"].map { filter throws(CouchError) in
            guard filter == "_doc_ids" else { throw .missing }
            let list =
                request.body.isEmpty
                ? try JSON(checking: query["doc_ids"] ?? "null") : try request.jsonObject()["doc_ids"]
            guard let ids = list?.elements else {
                throw .badRequest("`doc_ids` filter parameter is not a list of doc ids.")
            }
            return Set(ids.compactMap(\.string))
        }
    }

    func isSatisfied(by rows: [Bytes]) -> Bool { kind == .normal || limit == 0 || kind == .longpoll && !rows.isEmpty }

    /// Those that it has not had yet.
    mutating func rows(from connector: Connector) -> [Bytes] {
        var rows: [Bytes] = []
        for document in connector.database.changes(after: since) {
            guard limit > 0 else { break }
            since = document.sequence
            guard ids?.contains(document.id) != false, connector.shows(document.tree, to: user) else { continue }
            let leaves = connector.database.offered(of: document.tree).prefix(listsAllLeaves ? .max : 1)
            let changes = leaves.map { "{\"rev\":\($0.revision.text.quoted)}" as Bytes }.jsonArray
            let deletion: Bytes = leaves[0].isDeleted ? #","deleted":true"# : ""
            let body: Bytes = includesDocuments ? ",\"doc\":\(leaves[0].encoded(as: document.id))" : ""
            rows.append("{\"seq\":\(since),\"id\":\(document.id.quoted),\"changes\":\(changes)\(deletion)\(body)}")
            limit -= 1
        }
        return rows
    }

    func text(of rows: [Bytes], isLast: Bool, in connector: Connector) -> Bytes {
        let end: Bytes =
            isLast ? "\"last_seq\":\(since),\"pending\":\(connector.database.changes(after: since).count)}\n" : ""
        guard kind == .continuous else { return isLast ? "{\"results\":\(rows.jsonArray),\(end)" : "" }
        return "\(Bytes(rows.flatMap { $0 + [0x0a] }))\(isLast ? "{" : "")\(end)"
    }
}
