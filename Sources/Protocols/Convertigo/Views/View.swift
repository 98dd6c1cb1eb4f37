import SquallCodecs
import SquallCore

/// The index of one view, which each query brings up to date.
struct View {
    static let indexed: EventType = EventType(
        "indexed", "A query brought a view up to date, by mapping this many documents",
        fields: [EventField("view", .first), EventField("documents", .data, .number)])

    /// As in `app/by_name`.
    private let name: Bytes
    private var source: Bytes = Bytes()
    private var sequence: Int = 0
    private var rows: [Row] = []

    init(name: Bytes) { self.name = name }

    /// `definition` has the view's `map` and `reduce`, and `library` the modules that the first may require.
    mutating func rows(
        for query: Query, definition: JSON, library: JSON, in database: Database, _ context: inout Context
    )
        throws(CouchError) -> [JSON]
    {
        // The run is about to end, and each further view could hang in turn.
        guard context.hang == nil else { throw failure("hung", "it did not return") }
        guard let map = definition["map"]?.string else { throw failure("compilation_error", "it has no map function") }
        let reduce = query.reduces == false ? nil : definition["reduce"]?.string
        try check(query, reduces: reduce != nil)
        do throws(Sandbox.Failure) {
            try update(JSON.array([.string(map), ["views": ["lib": library]]]).encoded(), from: database, &context)
        } catch {
            throw failure(error, as: "compilation_error", &context)
        }
        let ranges = query.ranges(in: rows, sortKey: Collation.sortKey)
        guard let reduce else {
            return query.page(of: ranges.joined()).map { row in
                // A value with an `_id` links to that document.
                let id = row.value["_id"]?.string ?? row.id
                return row.json(document: query.includesDocuments ? database[id].current?.json(as: id) ?? .null : nil)
            }
        }
        let groups = query.page(of: ranges.flatMap { Self.groups(of: $0, level: query.groupLevel) })
        do {
            let values = try Reducer.values(of: groups.map(\.rows), by: reduce)
            return zip(groups, values).map { ["key": $0.key, "value": $1] }
        } catch {
            throw failure(error, as: "reduce_error", &context)
        }
    }

    private func check(_ query: Query, reduces: Bool) throws(CouchError) {
        guard reduces || query.reduces != true else { throw .badQuery("Reduce is invalid for map-only views.") }
        guard reduces || query.groupLevel == 0 else { throw .badQuery("Invalid use of grouping on a map view.") }
        guard !reduces || !query.includesDocuments else { throw .badQuery("`include_docs` is invalid for reduce") }
        guard !reduces || query.keys == nil || query.groupLevel == .max else {
            throw .badQuery("Multi-key fetchs for reduce views must use `group=true`")
        }
        guard !query.isInverted(sortKey: Collation.sortKey) else {
            throw .badQuery("No rows can match your key range, reverse your start_key and end_key or change descending")
        }
    }

    /// Maps only the documents that have changed. One that the function throws on has no rows, as in CouchDB.
    private mutating func update(_ map: Bytes, from database: Database, _ context: inout Context) throws(Sandbox
        .Failure)
    {
        if map != source { (source, sequence, rows) = (map, 0, []) }
        let changed = database.changes(after: sequence).filter { !$0.id.isDesignID }
        guard !changed.isEmpty || sequence == 0 else { return }
        let sandbox = try Sandbox(compiling: map)
        var added: [Row] = []
        var skipped: [Bytes] = []
        for document in changed {
            guard let leaf = document.tree.current else { continue }
            let layout = Leaf.Layout(further: document.tree.rivals(deleted: false).member(named: "_conflicts"))
            do {
                added += try sandbox.map(leaf.encoded(as: document.id, layout)).map {
                    Row(sortKey: Collation.sortKey(of: $0.key), id: document.id, key: $0.key, value: $0.value)
                }
            } catch {
                guard case .threw(let reason) = error else { throw error }
                skipped.append("'\(document.id)': \(reason)")
            }
        }
        let stale = Set(changed.map(\.id))
        // The sort finds the rows that stay already in order.
        rows = (rows.filter { !stale.contains($0.id) } + added).sorted { $0.precedes($1) }
        sequence = database.sequence
        context.emit(Event(Self.indexed.kind, context.symbol(name), data: Bytes(decimal: changed.count)))
        if let first = skipped.first {
            context.emitError(
                code: "map_error", "the view '\(name)' threw on \(skipped.count.of("document")), first on \(first)")
        }
    }

    private static func groups(of rows: ArraySlice<Row>, level: Int) -> [(key: JSON, rows: ArraySlice<Row>)] {
        func key(of row: Row) -> JSON {
            level == 0 ? .null : row.key.elements.map { .array(Array($0.prefix(level))) } ?? row.key
        }
        var (groups, rest) = ([(key: JSON, rows: ArraySlice<Row>)](), rows)
        while let first = rest.first.map(key) {
            let sortKey = Collation.sortKey(of: first)
            let end = rest.partitionPoint { Collation.sortKey(of: key(of: $0)) != sortKey }
            groups.append((first, rest[..<end]))
            rest = rest[end...]
        }
        return groups
    }

    private func failure(_ code: String, _ reason: Bytes) -> CouchError {
        CouchError(400, code, "the view '\(name)': \(reason)")
    }

    private func failure(_ error: Sandbox.Failure, as code: String, _ context: inout Context) -> CouchError {
        if case .threw(let reason) = error { return failure(code, reason) }
        context.reportHang(of: "the view '\(name)'")
        return failure("hung", "it did not return")
    }
}
