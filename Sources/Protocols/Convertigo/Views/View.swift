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
    private var index: ViewIndex = ViewIndex()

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
        let ranges = query.ranges(in: index.rows, sortKey: Collation.sortKey)
        guard let reduce else {
            return query.places(in: ranges).map { place in
                let row = index.rows[place]
                // A value with an `_id` links to that document.
                let id = row.value["_id"]?.string ?? row.id
                return row.json(document: query.includesDocuments ? database[id].current?.json(as: id) ?? .null : nil)
            }
        }
        let groups = query.page(of: index.groups(in: ranges, level: query.groupLevel, until: query.isFilled))
        do {
            let values = try index.values(of: groups.map(\.range), by: Reducer(reduce))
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
        if map != source { (source, sequence, index) = (map, 0, ViewIndex()) }
        let changed = database.documents(changedAfter: sequence).filter { !$0.id.isDesignID }
        guard !changed.isEmpty || sequence == 0 else { return }
        let sandbox = try Sandbox(compiling: map)
        var skipped: [Bytes] = []
        for document in changed {
            var added: [Row] = []
            defer { index.replaceRows(of: document.id, with: added) }
            guard let leaf = document.tree.current else { continue }
            let layout = Leaf.Layout(further: document.tree.rivals(deleted: false).member(named: "_conflicts"))
            do {
                added = try sandbox.map(leaf.encoded(as: document.id, layout)).map {
                    Row(sortKey: Collation.sortKey(of: $0.key), id: document.id, key: $0.key, value: $0.value)
                }
            } catch {
                guard case .threw(let reason) = error else { throw error }
                skipped.append("'\(document.id)': \(reason)")
            }
        }
        sequence = database.sequence
        context.emit(Event(Self.indexed.kind, context.symbol(name), data: Bytes(decimal: changed.count)))
        if let first = skipped.first {
            context.emitError(
                code: "map_error", "the view '\(name)' threw on \(skipped.count.of("document")), first on \(first)")
        }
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
