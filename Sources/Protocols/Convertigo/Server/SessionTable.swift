import SquallCodecs
import SquallCore
import SquallWeb

/// A server's sessions. One that has run out is found so when it is next used, and costs no timer.
struct SessionTable {
    enum Change: String, CaseIterable {
        case opened, login, logout, expired
    }

    private struct Entry {
        var used: Instant
        var user: Bytes?
        var proof: Bytes?
    }

    static let event: EventType = EventType(
        "session",
        "A session changed. change is opened, login, logout, or expired when an expired session is next used",
        fields: [EventField("change", .first, .choice(Change.allCases.map(\.rawValue))), EventField("user", .second)])

    private let timeout: Interval
    private var entries: OrderedTable<Bytes, Entry> = OrderedTable()
    private var sweepAt: Int = 1024
    /// The sessions whose user has changed, or that have ended, since it was last asked.
    private var changed: [Bytes] = []

    init(timeout: Interval) { self.timeout = timeout }

    func user(of id: Bytes?) -> Bytes? { id.flatMap { entries[$0]?.user } }

    /// Whether the session lives, in which case its time starts again.
    @discardableResult mutating func use(_ id: Bytes?, _ context: inout Context) -> Bool {
        guard let id, let position = entries.position(of: id) else { return false }
        guard context.now > entries.values[position].used + timeout else {
            entries.values[position].used = context.now
            return true
        }
        let user = entries.remove(id)?.user
        changed.append(id)
        emit(.expired, user, &context)
        return false
    }

    mutating func takeChanged() -> [Bytes] {
        defer { changed = [] }
        return changed
    }

    mutating func open(_ context: inout Context) -> Bytes {
        if entries.keys.count >= sweepAt {
            let now = context.now
            let ended = zip(entries.keys, entries.values).filter { now > $1.used + timeout }.map(\.0)
            for id in ended { entries.remove(id) }
            changed += ended
            sweepAt = 2 * entries.keys.count + 1024
        }
        let id = Bytes(context.random.bytes(16).hex.uppercased())
        entries.set(Entry(used: context.now), for: id)
        emit(.opened, nil, &context)
        return id
    }

    mutating func set(user: Bytes?, of id: Bytes, _ context: inout Context) {
        guard let entry = entries[id], entry.user != user else { return }
        entries.set(Entry(used: entry.used, user: user, proof: user.map { Session.proof(of: $0, in: id) }), for: id)
        changed.append(id)
        emit(user == nil ? .logout : .login, user ?? entry.user, &context)
    }

    /// Says in a reply who the session's user is.
    func sign(_ response: inout HTTPResponse, in id: Bytes?) {
        if let id, let proof = entries[id]?.proof { response.headers.add(Session.proofHeader, proof) }
    }

    private func emit(_ change: Change, _ user: Bytes?, _ context: inout Context) {
        context.emit(Event(Self.event.kind, context.symbol(text: change.rawValue), context.symbol(user ?? Bytes())))
    }
}
