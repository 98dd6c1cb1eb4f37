import SquallCodecs
import SquallCore

/// A push offers the leaves of what has changed, and writes those that the server lacks.
///
/// Attachments go inline, since Convertigo's own server forbids the PUT of a document.
extension Replicator {
    /// A request grows past this only by its last document.
    private static var writeSize: ByteCount { .mebibytes(4) }

    static func request(for offer: [(id: Bytes, leaves: [Leaf])]) -> Bytes {
        JSON.object(offer.map { JSON.Member($0.id, $0.leaves.map(\.revision).json) }).encoded()
    }

    mutating func planPush(from database: Database) {
        let changes = database.documents(changedAfter: cursor.integer ?? 0).prefix(options.batchSize)
        isCaughtUp = changes.count < options.batchSize
        guard let last = changes.last else { return }
        schedule([.offer(changes.map { ($0.id, database.offered(of: $0.tree)) })], until: JSON(last.sequence))
        if refusal != nil { dropCheckpoint() }
    }

    mutating func planWrites(of offer: [(id: Bytes, leaves: [Leaf])], _ shortfalls: [MissingRevisions]) {
        let shortfalls = Dictionary(shortfalls.map { ($0.id, $0) }) { first, _ in first }
        var (requests, size) = ([[Bytes]](), Int.max)
        for (id, leaves) in offer {
            guard let shortfall = shortfalls[id] else { continue }
            let layout = Leaf.Layout(hasHistory: true, attachmentsSince: usesStubs ? shortfall.ancestors : [])
            for leaf in leaves where shortfall.missing.contains(leaf.revision) {
                if size >= Self.writeSize.bytes { (requests, size) = (requests + [[]], 0) }
                let document = leaf.encoded(as: id, layout)
                requests[requests.count - 1].append(document)
                size += document.count
                progress.total += 1
            }
        }
        purposes.insert(
            contentsOf: requests.reversed().map(RequestPurpose.write),
            at: options.defects.contains(.earlyCheckpoint) ? 0 : purposes.count)
    }

    mutating func take(results: Bytes, of count: Int) throws(CouchError) {
        guard let entries = try JSON(checking: results).elements else { throw .badRequest("it is no list") }
        let refused = entries.filter { $0["error"] != nil }
        progress.current += max(count - refused.count, 0)
        guard let first = refused.first else { return }
        let message: Bytes = "the server refused '\(first["id"]?.text ?? "")': \(first["reason"]?.text ?? "")"
        refusal = refusal ?? CallError(first["error"]?.text.text ?? "", message)
        dropCheckpoint()
    }

    private mutating func dropCheckpoint() { purposes.removeAll { if case .save = $0 { true } else { false } } }
}
