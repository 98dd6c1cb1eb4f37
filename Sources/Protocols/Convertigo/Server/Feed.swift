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

    func isSatisfied(by rows: Bytes) -> Bool { kind == .normal || limit == 0 || kind == .longpoll && !rows.isEmpty }

    /// Passes over changes that are known to have nothing for it.
    mutating func skip(through sequence: Int) { since = max(since, sequence) }

    /// Those that it has not had yet: a line for each in a continuous feed, and otherwise with commas between them.
    mutating func rows(from connector: inout Connector) throws(CouchError) -> Bytes {
        let changes = candidates(in: connector).after(since)
        var rows = Bytes(capacity: 96 * min(changes.count, limit, 1024))
        for step in 0..<changes.count {
            guard limit > 0 else { break }
            let change = changes[isDescending ? changes.endIndex - 1 - step : changes.startIndex + step]
            since = change.sequence
            guard let row = try row(at: change.position, in: &connector) else { continue }
            if kind != .continuous, !rows.isEmpty { rows.append(UInt8(ascii: ",")) }
            rows.append(row)
            if kind == .continuous { rows.append(UInt8(ascii: "\n")) }
            limit -= 1
        }
        // It has also passed the changes that it may not list.
        if limit > 0, let end = isDescending ? connector.database.changes.first : connector.database.changes.last {
            since = isDescending ? end.sequence : max(since, end.sequence)
        }
        return rows
    }

    func text(of rows: Bytes, isLast: Bool, in connector: Connector) -> Bytes {
        guard isLast else { return kind == .continuous ? rows : Bytes() }
        let changes = connector.database.changes
        let pending =
            isDescending
            ? changes.count - changes.after(since == 0 ? .max : since - 1).count : changes.after(since).count
        let end: Bytes = "\"last_seq\":\(since),\"pending\":\(pending)}\n"
        return kind == .continuous ? "\(rows){\(end)" : "{\"results\":[\(rows)],\(end)"
    }

    /// The last changes of the documents that it may list, oldest first.
    private func candidates(in connector: Connector) -> MergedList<Change> {
        let readable = connector.index.changes(for: user)
        guard case .ids(let ids)? = filter, ids.count < readable.after(since).count else { return readable }
        let named = ids.compactMap(connector.database.document).filter { connector.index.shows($0.position, to: user) }
        return MergedList(SortedList(named.map(\.entry.change).sorted()))
    }

    /// Nil if the filter lets none of its leaves pass.
    private func row(at position: Int, in connector: inout Connector) throws(CouchError) -> Bytes? {
        let isUsual = listsAllLeaves && filter == nil && format == nil
        if isUsual, let row = connector.texts.rows[position] { return row }
        let document = connector.database.documents[position]
        let revisions = try revisions(of: document, in: connector.database)
        guard !revisions.isEmpty else { return nil }
        var row = Bytes(capacity: 64 + document.id.count + 64 * revisions.count)
        row.append(#"{"seq":"#)
        row.append(decimal: document.sequence)
        row.append(#","id":"#)
        row.append(jsonString: document.id.span)
        for (index, revision) in revisions.enumerated() {
            row.append(index == 0 ? #","changes":[{"rev":"# : #"},{"rev":"#)
            revision.write(quotedTo: &row)
        }
        row.append(document.tree.isLive ? "}]" : #"}],"deleted":true"#)
        if let format { row.append(",\"doc\":\(format.winner(of: document))" as Bytes) }
        row.append(UInt8(ascii: "}"))
        if isUsual { connector.texts.rows.set(row, for: position) }
        return row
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
