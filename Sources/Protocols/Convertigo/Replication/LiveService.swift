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

    mutating func update(
        for replicators: some Collection<Replicator>, _ options: ClientOptions, _ context: inout Context
    ) {
        let (old, new) = (state, nextState(for: replicators))
        let pull = replicators.first { $0.direction == .pull }?.stream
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

    private func nextState(for replicators: some Collection<Replicator>) -> State {
        if hasFailed || replicators.contains(where: \.isOutOfTouch) { return .lost }
        if replicators.isEmpty, openChains == 0 || state.isConnected { return .unwanted }
        if !replicators.isEmpty, replicators.allSatisfy(\.isInTouch) {
            return replicators.allSatisfy(\.hasCaughtUp) ? .current : .connected
        }
        // One that has only just been started changes nothing.
        return state == .unwanted ? .starting : state
    }
}
