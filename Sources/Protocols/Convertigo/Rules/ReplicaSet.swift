import SquallCore
import SquallWeb

/// One database of a server and its clients' copies: how far they differ, and whether each keeps what it was given.
final class ReplicaSet {
    static let diverged: Gauge = Gauge("diverged")

    let name: Bytes
    let source: Replica
    private(set) var copies: OrderedTable<NodeID, Replica> = OrderedTable()
    private(set) var ancestry: Ancestry = Ancestry()
    private var documents: Numbering = Numbering()
    /// Who may read each, by the server's word.
    private var readers: [Readers] = []
    private var publicDocuments: NumberMap<Void> = NumberMap()
    /// By user, the other documents that they may read.
    private var ownDocuments: [Bytes: NumberMap<Void>] = [:]
    /// By user, the clients that are logged in as them.
    private var clients: [Bytes: Set<NodeID>] = [:]
    /// By document, the clients that may differ by it without being its readers: those that had it when the server did
    /// not, and those whose write to it was refused.
    private var involved: NumberMap<Set<NodeID>> = NumberMap()

    /// By document, the last revision that a real server said it took.
    var acknowledged: NumberMap<Revision> = NumberMap()

    init(_ name: Bytes, at server: NodeID) { (self.name, source) = (name, Replica(server)) }

    func number(of id: Bytes) -> Int {
        let number = documents[id] ?? documents.number(id.compacted)
        if number == readers.count {
            readers.append(.everyone)
            publicDocuments.set((), for: number)
        }
        return number
    }

    var hasDocuments: Bool { documents.count > 0 }

    var hasOwnedDocuments: Bool { publicDocuments.count < documents.count }
    var hasUnlistedWrites: Bool { acknowledged.entries.contains { !ancestry.finds($0.value, in: source[$0.key]) } }

    func may(_ user: Bytes?, read document: Int) -> Bool {
        readers[document] == .everyone || user.flatMap { ownDocuments[$0]?[document] } != nil
    }

    // MARK: Members

    /// A client is to have this database, and has none of it yet.
    @discardableResult func enrol(_ node: NodeID, user: Bytes?, _ context: inout RuleContext) -> Replica {
        if let copy = copies[node] { return copy }
        let copy = Replica(node)
        copies.set(copy, for: node)
        for document in publicDocuments.keys.sorted() { compare(document, in: copy, &context) }
        set(user: user, of: copy, &context)
        return copy
    }

    func dismiss(_ node: NodeID, _ context: inout RuleContext) {
        guard let copy = copies.remove(node) else { return }
        if let user = copy.user { clients[user]?.remove(node) }
        guard !copy.differing.isEmpty else { return }
        context.shifts.append(RuleContext.Shift(Self.diverged, by: -copy.differing.count, on: node))
    }

    func set(user: Bytes?, of copy: Replica, _ context: inout RuleContext) {
        let former = copy.user
        copy.user = user
        if let former { clients[former]?.remove(copy.node) }
        if let user { clients[user, default: []].insert(copy.node) }
        for case let user? in [former, user] {
            for document in ownDocuments[user]?.keys.sorted() ?? [] { compare(document, in: copy, &context) }
        }
    }

    // MARK: Writes

    /// `text` is that of a `stored` event.
    func store(_ text: Bytes, as id: Bytes, readers: Bytes, in replica: Replica, _ context: inout RuleContext) {
        let document = number(of: id)
        let version = source[document].flatMap { $0.text == text ? $0 : nil } ?? read(text)
        if version.leaves.count > 1, let best = version.leaves.max() {
            context.check(
                best == version.leaves[0], .winner, by: context.party(replica.node),
                "took \(version.leaves[0].revision.text) for the winner of \(describe(document)), and not \(best.revision.text)"
            )
        }
        if replica[document] != nil {
            let lost = ancestry.leaf(of: replica[document], lackedBy: version)
            context.check(
                lost == nil, .writeKept, by: context.party(replica.node),
                "lost \(lost?.text ?? "") of \(describe(document))")
        }
        let isNew = source[document] == nil
        let former = replica === source ? set(Readers(readers), of: document) : nil
        set(version, of: document, in: replica, &context)
        // A new document counted as public, but only the clients involved could differ by it.
        if let former, !isNew { compare(document, forAll: former, &context) }
        guard replica.untold > 0 else { return }
        replica.untold -= 1
        if replica.untold == 0 { checkInventory(of: replica, &context) }
    }

    /// A write that the server will not take differs from the server's, even if its user may not read that.
    func refuse(_ id: Bytes, of copy: Replica, _ context: inout RuleContext) {
        let document = number(of: id)
        copy.refused.set((), for: document)
        involved.update(document, default: []) { $0.insert(copy.node) }
        compare(document, in: copy, &context)
    }

    /// All that is known of a real server's documents.
    func take(_ listing: ChangesReply, _ context: inout RuleContext) {
        for row in listing.rows {
            let leaves = row.leaves.map { Leaf.Standing(revision: $0.compacted, isDeleted: false) }
            set(Version(leaves), of: number(of: row.id), in: source, &context)
        }
    }

    /// The replica has said all that it found on disk.
    func checkInventory(of replica: Replica, _ context: inout RuleContext) {
        for (document, entry) in replica.entries.entries where entry.life < replica.life {
            context.check(false, .writeKept, by: context.party(replica.node), "lost \(describe(document)) in a crash")
            set(nil, of: document, in: replica, &context)
        }
    }

    /// The client says that its replication has caught up with all that was there before `time`.
    func checkAgreement(of copy: Replica, after direction: Direction, asOf time: Instant, _ context: inout RuleContext)
    {
        // A proxy is the source only where it leads to several servers, each with databases of its own.
        let server = context.party(source.node)
        guard direction == .pull || !server.isReal, !server.isScripted, !server.isProxy else { return }
        let (from, to) = direction == .pull ? (source, copy) : (copy, source)
        var outstanding = NumberMap<Void>()
        for document in ((direction == .pull ? copy.unpulled : copy.unpushed) ?? copy.differing).keys.sorted()
        where copy.differing[document] != nil && !ancestry.proves(to[document], holds: from[document]) {
            outstanding.set((), for: document)
        }
        if direction == .pull { copy.unpulled = outstanding } else { copy.unpushed = outstanding }
        let left = outstanding.keys.filter { document in
            (direction == .pull ? may(copy.reader, read: document) : copy.refused[document] == nil)
                && from.entries[document]?.since ?? .never < time
                && ancestry.leaf(of: from[document], lackedBy: to[document]) != nil
        }
        context.check(
            left.isEmpty, .agree, by: context.party(copy.node),
            "was through with its \(direction.rawValue), which left out \(left.count.of("document")), "
                + "such as \(describe(left.min() ?? 0))")
    }

    func describe(_ document: Int) -> String { "'\(documents.names[document])' in '\(name)'" }

    private func read(_ text: Bytes) -> Version {
        let stored = Stored(text)
        if let (child, parent) = stored.edit { ancestry.add(child, of: parent) }
        return Version(stored.leaves, text: text.split(at: ";")?.before ?? text)
    }

    private func set(_ version: Version?, of document: Int, in replica: Replica, _ context: inout RuleContext) {
        if let version {
            let unchanged = replica.entries[document].flatMap {
                $0.version.revisions == version.revisions ? $0.since : nil
            }
            replica.entries.set(
                Replica.Entry(version: version, since: unchanged ?? context.now, life: replica.life), for: document)
        } else {
            replica.entries.remove(document)
        }
        if source[document] == nil {
            involved.update(document, default: []) { $0.formUnion(replica === source ? copies.keys : [replica.node]) }
        }
        guard replica === source else { return compare(document, in: replica, &context) }
        compare(document, forAll: readers[document], &context)
    }

    /// Returns the former readers, if they were others.
    private func set(_ new: Readers, of document: Int) -> Readers? {
        let old = readers[document]
        guard new != old else { return nil }
        readers[document] = new
        switch old {
        case .everyone: publicDocuments.remove(document)
        case .only(let users): for user in users { ownDocuments[user]?.remove(document) }
        }
        switch new {
        case .everyone: publicDocuments.set((), for: document)
        case .only(let users): for user in users { ownDocuments[user, default: NumberMap()].set((), for: document) }
        }
        return old
    }

    /// Compares the copies of these readers, and of the other clients involved.
    private func compare(_ document: Int, forAll readers: Readers, _ context: inout RuleContext) {
        guard case .only(let users) = readers else {
            for copy in copies.values { compare(document, in: copy, &context) }
            return
        }
        let nodes = users.flatMap { clients[$0] ?? [] } + (involved[document] ?? [])
        for position in nodes.compactMap(copies.position).sorted() {
            compare(document, in: copies.values[position], &context)
        }
    }

    private func compare(_ document: Int, in copy: Replica, _ context: inout RuleContext) {
        let counts = may(copy.user, read: document) || copy.refused[document] != nil
        let (own, original) = (copy[document], source[document])
        let differs = counts && own !== original && own?.revisions != original?.revisions
        if differs {
            copy.unpulled?.set((), for: document)
            copy.unpushed?.set((), for: document)
        }
        guard differs != (copy.differing[document] != nil) else { return }
        if differs {
            copy.differing.set((), for: document)
        } else {
            copy.differing.remove(document)
            copy.refused.remove(document)
        }
        context.shifts.append(RuleContext.Shift(Self.diverged, by: differs ? 1 : -1, on: copy.node))
    }
}

extension RuleContext {
    /// For a rule that is judged without the wire.
    mutating func check(_ holds: Bool, _ rule: ConvertigoRule, by party: Party, _ complaint: @autoclosure () -> String)
    {
        if holds {
            exercise(rule, by: party)
        } else {
            recordViolation(party, ofBreaking: rule.rawValue, complaint(), wire: [])
        }
    }
}
