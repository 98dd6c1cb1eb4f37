import SquallCodecs
import SquallCore

/// Something that goes on after its call has ended, and that an application therefore sets up again after a restart.
enum StandingCall: Equatable {
    /// An empty name means the default database.
    case replication(Direction, database: Bytes)
    case live(Bytes)

    static let liveID: Key<Bytes> = Key("id", .text, "The __live parameter of the live request")
    /// No scenario can give it: it is added to a standing call as later steps end parts of that.
    private static let lapsed: Key<Texts?> = Key("lapsed", .table, "")

    /// A chain of calls is repeated for as long as any claim of it stands.
    static let standing: Standing = Standing(
        if: { !claims(of: $0).made.isEmpty },
        rest: { held, action, later in
            let lapsed = lapsed(in: held)
            let all = lapsed + ended(by: action, later).filter { !lapsed.contains($0) }
            guard !claims(of: held).made.allSatisfy(all.contains) else { return nil }
            var rest = held
            rest.values[Self.lapsed.field.name] = .texts(all.flatMap(\.words))
            return rest
        },
        topics: { claims(of: $0).ended.flatMap(\.topics) }, touched: { ended(by: $0, $1).flatMap(\.touched) })

    static func lapsed(in arguments: Settings) -> [StandingCall] {
        (arguments[lapsed]?.pairs ?? []).map { kind, name in
            Direction(rawValue: kind.text).map { .replication($0, database: name) } ?? .live(name)
        }
    }

    private var words: [String] {
        switch self {
        case .replication(let direction, let database): [direction.rawValue, database.text]
        case .live(let id): ["live", id.text]
        }
    }

    // Only the client knows which database is its default one, so that and any other may be the same.

    private var topics: [Bytes] {
        switch self {
        case .replication(_, let database): database.isEmpty ? ["any database"] : ["database \(database)", "database "]
        case .live(let id): ["live \(id)"]
        }
    }

    private var touched: [Bytes] {
        guard case .replication(_, let database) = self else { return topics }
        return ["database \(database)", "any database"]
    }

    private static func ended(by action: String, _ arguments: Settings) -> [StandingCall] {
        action == "call" ? claims(of: arguments).ended : action == "cancel_live" ? [.live(arguments[liveID])] : []
    }

    /// Whatever a call claims, it takes from any call before it.
    private static func claims(of arguments: Settings) -> (made: [StandingCall], ended: [StandingCall]) {
        let first = Call(arguments)
        var (made, ended) = ([StandingCall](), [StandingCall]())
        for call in [first] + first.sequel {
            guard case .local(let database, let verb)? = try? Requestable(call.requestable) else { continue }
            let live = call.liveID.map { [StandingCall.live($0)] } ?? []
            let directions = verb == .reset || verb == .destroy ? Direction.allCases : verb.directions
            let replications = directions.map { StandingCall.replication($0, database: database) }
            ended += replications + live
            made = made.filter { !replications.contains($0) } + live
            if call.isContinuous, !call.cancels, !verb.directions.isEmpty { made += replications }
        }
        return (made, ended)
    }
}
