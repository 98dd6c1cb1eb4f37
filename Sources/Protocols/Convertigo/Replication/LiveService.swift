import SquallCore

/// Tells the metrics how a client's continuous replications stand, which is what service means in Convertigo.
struct LiveService {
    private enum State {
        case unwanted, starting, lost, connected, current

        var isConnected: Bool { self == .connected || self == .current }
    }

    /// Open calls to the server, such as a login, whose chains go on to a continuous replication.
    var openChains: Int = 0
    /// Whether such a chain, or such a replication, has ended for want of a server, and nothing has taken its place.
    var hasFailed: Bool = false
    private var state: State = .unwanted
    /// A pull always has a request open, so it is its connection that must be alive.
    private var stream: StreamID?
    /// The continuous pulls by their numbers, and how many continuous replications there are of each condition.
    private var pulls: SortedList<Int> = SortedList()
    private var count: Int = 0
    private var inTouch: Int = 0
    private var outOfTouch: Int = 0
    private var caughtUp: Int = 0

    var oldestPull: Int? { pulls.first }

    mutating func add(_ number: Int, _ direction: Direction) {
        count += 1
        if direction == .pull { pulls.add(number) }
    }

    mutating func remove(_ number: Int) {
        count -= 1
        pulls.remove(number)
    }

    mutating func recount(from old: Replicator.Condition, to new: Replicator.Condition) {
        if old.isInTouch != new.isInTouch { inTouch += new.isInTouch ? 1 : -1 }
        if old.isOutOfTouch != new.isOutOfTouch { outOfTouch += new.isOutOfTouch ? 1 : -1 }
        if old.hasCaughtUp != new.hasCaughtUp { caughtUp += new.hasCaughtUp ? 1 : -1 }
    }

    /// `pull` is the connection of the oldest pull.
    mutating func update(pullingThrough pull: StreamID?, _ options: ClientOptions, _ context: inout Context) {
        let (old, new) = (state, nextState)
        defer { (state, stream) = (new, pull) }
        guard new != .unwanted else { return old == .unwanted ? () : context.note(.disconnected(deliberately: true)) }

        if old.isConnected, !new.isConnected { context.note(.disconnected(deliberately: false)) }
        if old == .unwanted || pull != stream, let server = options.serverNode {
            context.rely(on: server, through: pull)
        }
        if new == .lost, old == .unwanted || old == .starting { context.note(.attemptFailed) }
        if new.isConnected, !old.isConnected { context.note(.connected) }
        if new == .current, old != .current { context.note(.inService) }
    }

    private var nextState: State {
        if hasFailed || outOfTouch > 0 { return .lost }
        if count == 0, openChains == 0 || state.isConnected { return .unwanted }
        if count > 0, inTouch == count { return caughtUp == count ? .current : .connected }
        // One that has only just been started changes nothing.
        return state == .unwanted ? .starting : state
    }
}
