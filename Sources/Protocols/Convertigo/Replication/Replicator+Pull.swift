import SquallCodecs
import SquallCore

/// Revisions of one document that the device lacks.
struct WantedRevisions {
    let id: Bytes
    let revisions: [Revision]

    static func request(for all: [WantedRevisions]) -> Bytes {
        var (body, isFirst) = (Bytes(capacity: 96 * all.count), true)
        body.append(#"{"docs":["#)
        for wanted in all {
            let id = wanted.id.escapedForJSON ?? wanted.id
            for revision in wanted.revisions {
                let hash = revision.hash.escapedForJSON ?? revision.hash
                body.append(atMost: id.count + hash.count + 40) {
                    if !isFirst { $0.write(",") }
                    $0.write(#"{"id":""#)
                    $0.write(id.span)
                    $0.write(#"","rev":""#)
                    $0.write(decimal: revision.generation)
                    $0.write("-")
                    $0.write(hash.span)
                    $0.write(#""}"#)
                }
                isFirst = false
            }
        }
        body.append("]}")
        return body
    }

    /// The attachments of the `known` leaves need not come again.
    func target(known: [Leaf]) -> Bytes {
        var query = Form(["revs": "true", "latest": "true", "open_revs": revisions.json.encoded()])
        if !known.isEmpty { query.fields.append(("atts_since", known.prefix(50).map(\.revision).json.encoded())) }
        return "\(Route.path(of: id))?\(query.encoded())"
    }

    /// Nil once the database has them all.
    func rest(after database: Database) -> WantedRevisions? {
        let tree = database[id]
        let rest = tree.leaves.isEmpty ? revisions : revisions.filter { !tree.contains($0) }
        return rest.isEmpty ? nil : WantedRevisions(id: id, revisions: rest)
    }
}

/// A pull lists changes, fetches their revisions in one request, and then those with new attachments one by one.
extension Replicator {
    func listTarget(waits: Bool) -> Bytes {
        let feed: Bytes = waits ? "longpoll" : "normal"
        let target: Bytes =
            "_changes?feed=\(feed)&style=all_docs&since=\(cursor.text.percentEncoded)&limit=\(options.batchSize)"
        return waits ? "\(target)&heartbeat=\(max(options.heartbeat.wholeMilliseconds, 1))" : target
    }

    mutating func take(_ listing: ChangesReply, _ database: Database) throws(CouchError) {
        isCaughtUp = listing.rows.count < options.batchSize && listing.pending == 0
        guard listing.lastSequence != cursor || isCaughtUp else {
            throw .badRequest("it has more, but does not move on")
        }
        guard !listing.rows.isEmpty else {
            cursor = listing.lastSequence
            return
        }
        let wanted = listing.rows.compactMap { WantedRevisions(id: $0.id, revisions: $0.leaves).rest(after: database) }
        progress.total += wanted.reduce(0) { $0 + $1.revisions.count }
        schedule(wanted.isEmpty ? [] : [.fetch(wanted)], until: listing.lastSequence)
    }

    mutating func take(batch: Bytes, of wanted: [WantedRevisions], _ database: inout Database) throws(CouchError) {
        guard let results = try JSONView(checking: batch)["results"]?.elements else {
            throw .badRequest("it has no `results`")
        }
        var drafts: [Draft] = []
        drafts.reserveCapacity(wanted.count)
        for case let outcomes? in results.lazy.map({ $0["docs"]?.elements }) {
            for outcome in outcomes { if let document = outcome["ok"] { drafts.append(try Draft(document)) } }
        }
        _ = try store(drafts, in: &database)
        let rest = wanted.compactMap { $0.rest(after: database) }
        progress.current += wanted.reduce(0) { $0 + $1.revisions.count } - rest.reduce(0) { $0 + $1.revisions.count }
        fetchOneByOne(rest)
    }

    mutating func fetchOneByOne(_ wanted: [WantedRevisions]) {
        // The revisions stand in the URL, whose length is bounded.
        let pieces = wanted.flatMap { whole in
            stride(from: 0, to: whole.revisions.count, by: 50).map {
                WantedRevisions(id: whole.id, revisions: Array(whole.revisions.dropFirst($0).prefix(50)))
            }
        }
        purposes += pieces.reversed().map { .fetchWhole($0, usesStubs: true) }
    }

    /// A revision that the server no longer has was replaced, and its successor comes with a later change.
    mutating func take(
        whole response: HTTPResponse, of wanted: WantedRevisions, _ usesStubs: Bool, _ database: inout Database
    )
        throws(CouchError)
    {
        let parts = try Multipart.Part(response).parts().filter {
            $0.headers.parameter("error", of: "content-type") == nil
        }
        guard try store(parts.map { part throws(CouchError) in try Draft(part) }, in: &database) else {
            guard usesStubs else { throw .badRequest("it leaves out an attachment of '\(wanted.id)'") }
            return purposes.append(.fetchWhole(wanted, usesStubs: false))
        }
        progress.current += wanted.revisions.count
    }

    /// Stores nothing if any is malformed. Returns false if some have stubs that the database cannot fill.
    private func store(_ drafts: [Draft], in database: inout Database) throws(CouchError) -> Bool {
        var (ids, leaves) = ([Bytes](), [Leaf]())
        ids.reserveCapacity(drafts.count)
        leaves.reserveCapacity(drafts.count)
        for number in drafts.indices {
            guard let id = drafts[number].id else { throw .badRequest("a document has no `_id`") }
            // Without a `revpos`, an ancestor's attachment of the same name may have other bytes.
            let isVague = drafts[number].enclosures.contains {
                if case .stub(_, let revpos) = $0 { revpos ?? 0 < 1 } else { false }
            }
            guard !isVague else { continue }
            do throws(CouchError) {
                leaves.append(try drafts[number].leaf(in: database[id], of: id))
                ids.append(id)
            } catch {
                guard error.status == 412 else { throw error }
            }
        }
        for (number, id) in ids.enumerated() {
            if options.defects.contains(.loseRevpos) {
                let generation = leaves[number].lineage.generation
                for index in leaves[number].attachments.indices {
                    leaves[number].attachments[index].revpos = generation
                }
            }
            database.add(leaves[number], to: id, from: .replication)
        }
        return leaves.count == drafts.count
    }
}
