import SquallCodecs
import SquallCore
import SquallWeb

/// A server's sessions. One that has run out is found so when it is next used, and costs no timer.
struct SessionTable {
    enum Change: String, CaseIterable {
        case opened, login, logout, expired
    }

    static let event: EventType = EventType(
        "session",
        "A session changed. change is opened, login, logout, or expired when an expired session is next used",
        fields: [EventField("change", .first, .choice(Change.allCases.map(\.rawValue))), EventField("user", .second)])

    private let timeout: Interval
    private var entries: [Bytes: (user: Bytes?, used: Instant)] = [:]
    private var sweepAt: Int = 1024

    init(timeout: Interval) { self.timeout = timeout }

    func user(of id: Bytes?) -> Bytes? { id.flatMap { entries[$0]?.user } }

    /// Whether the session lives, in which case its time starts again.
    @discardableResult mutating func use(_ id: Bytes?, _ context: inout Context) -> Bool {
        guard let id, let entry = entries[id] else { return false }
        let isAlive = context.now <= entry.used + timeout
        entries[id] = isAlive ? (entry.user, context.now) : nil
        if !isAlive { emit(.expired, entry.user, &context) }
        return isAlive
    }

    mutating func open(_ context: inout Context) -> Bytes {
        if entries.count >= sweepAt {
            let now = context.now
            entries = entries.filter { now <= $0.value.used + timeout }
            sweepAt = 2 * entries.count + 1024
        }
        let id = Bytes(context.random.bytes(16).hex.uppercased())
        entries[id] = (nil, context.now)
        emit(.opened, nil, &context)
        return id
    }

    mutating func set(user: Bytes?, of id: Bytes, _ context: inout Context) {
        guard let entry = entries[id], entry.user != user else { return }
        entries[id]?.user = user
        emit(user == nil ? .logout : .login, user ?? entry.user, &context)
    }

    /// Says in a reply who the session's user is.
    func sign(_ response: inout HTTPResponse, in id: Bytes?) {
        if let id, let user = user(of: id) {
            response.headers.add(Session.proofHeader, Session.proof(of: user, in: id))
        }
    }

    private func emit(_ change: Change, _ user: Bytes?, _ context: inout Context) {
        context.emit(Event(Self.event.kind, context.symbol(text: change.rawValue), context.symbol(user ?? Bytes())))
    }
}
