import SquallCodecs
import SquallCore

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
    /// Nil unless rows have their documents.
    private let format: DocumentFormat?
    private let filter: ChangesFilter?
    private let isDescending: Bool
    /// The sequence of the last change that it has passed.
    private var since: Int
    private var limit: Int

    init(_ request: DatabaseRequest, of index: Int, in connector: Connector) throws(CouchError) {
        let parameters = request.parameters
        let sequence = connector.database.sequence
        guard
            let kind = parameters["feed"] == "live" ? .continuous : Kind(rawValue: parameters["feed"]?.text ?? "normal")
        else { throw .badRequest("This `feed` is not served; those that are: normal, continuous, live, longpoll") }
        guard let since = parameters["since"] == "now" ? sequence : (parameters["since"] ?? "0").unsigned() else {
            throw .badRequest("Malformed sequence supplied in 'since' parameter.")
        }
        isDescending = try parameters.isSet("descending")
        guard !isDescending || kind == .normal && since == 0 else {
            throw .badRequest("`descending` is not served with `since`, or for a feed that waits")
        }
        self.connector = index
        self.kind = kind
        user = request.user
        // A sequence from the future is from an earlier life of the database.
        self.since = since > sequence || connector.defects.contains(.ignoreSince) ? 0 : since
        let heartbeat = parameters["heartbeat"] == "true" ? 60_000 : try parameters.number("heartbeat")
        hasHeartbeat = heartbeat != nil
        let timeout = try parameters.number("timeout")
        period = .milliseconds(min(max(heartbeat ?? timeout ?? 60_000, 1), Self.longestPeriod.wholeMilliseconds))
        limit = try parameters.number("limit") ?? .max
        listsAllLeaves = parameters["style"] == "all_docs"
        guard listsAllLeaves || parameters["style"] ?? "main_only" == "main_only" else {
            throw .badRequest("This `style` is not served; those that are: main_only, all_docs")
        }
        format = try parameters.isSet("include_docs") ? DocumentFormat(parameters, defects: connector.defects) : nil
        filter = try ChangesFilter(request.http, parameters, in: connector)
    }

    func isSatisfied(by rows: [Bytes]) -> Bool { kind == .normal || limit == 0 || kind == .longpoll && !rows.isEmpty }

    /// Those that it has not had yet.
    mutating func rows(from connector: Connector) throws(CouchError) -> [Bytes] {
        let changes = connector.database.changes(after: since)
        return try isDescending ? rows(for: changes.reversed(), in: connector) : rows(for: changes, in: connector)
    }

    func text(of rows: [Bytes], isLast: Bool, in connector: Connector) -> Bytes {
        let database = connector.database
        let pending =
            isDescending
            ? database.documents.count - database.changes(after: since == 0 ? .max : since - 1).count
            : database.changes(after: since).count
        let end: Bytes = isLast ? "\"last_seq\":\(since),\"pending\":\(pending)}\n" : ""
        guard kind == .continuous else { return isLast ? "{\"results\":\(rows.jsonArray),\(end)" : "" }
        return "\(Bytes(rows.flatMap { $0 + [0x0a] }))\(isLast ? "{" : "")\(end)"
    }

    private mutating func rows(for changes: some Sequence<Database.Document>, in connector: Connector)
        throws(CouchError) -> [Bytes]
    {
        var rows: [Bytes] = []
        for document in changes {
            guard limit > 0 else { break }
            since = document.sequence
            guard connector.shows(document.tree, to: user) else { continue }
            let revisions = try revisions(of: document, in: connector.database)
            guard !revisions.isEmpty else { continue }
            let changes = revisions.map { "{\"rev\":\($0.text.quoted)}" as Bytes }.jsonArray
            let deletion: Bytes = document.tree.current == nil ? #","deleted":true"# : ""
            let body: Bytes = format.map { ",\"doc\":\($0.winner(of: document))" } ?? ""
            rows.append("{\"seq\":\(since),\"id\":\(document.id.quoted),\"changes\":\(changes)\(deletion)\(body)}")
            limit -= 1
        }
        return rows
    }

    /// A filter judges each leaf by itself.
    private func revisions(of document: Database.Document, in database: Database) throws(CouchError) -> [Revision] {
        let leaves = database.offered(of: document.tree).prefix(listsAllLeaves ? .max : 1)
        guard let filter else { return leaves.map(\.revision) }
        let conflicts = listsAllLeaves ? [] : document.tree.rivals(deleted: false)
        var passed: [Revision] = []
        for leaf in leaves where try filter.passes(leaf, of: document.id, conflicts: conflicts) {
            passed.append(leaf.revision)
        }
        return passed
    }
}
