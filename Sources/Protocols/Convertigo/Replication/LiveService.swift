import SquallCore

/// Tells the metrics how a client's continuous replications stand, which is what service means in Convertigo.
struct LiveService {
    private enum State {
        case unwanted, starting, lost, connected, current
    }

    private var state: State = .unwanted
    /// A pull always has a request open, so it is its connection that must be alive.
    private var stream: StreamID?

    mutating func update(for replicators: some Collection<Replicator>, _ context: inout Context) {
        let next = nextState(for: replicators)
        let (wasConnected, isConnected) = (
            [.connected, .current].contains(state), [.connected, .current].contains(next)
        )
        if next == .unwanted ? state != .unwanted : wasConnected && !isConnected {
            context.note(.disconnected(deliberately: next == .unwanted))
        }
        let pull = replicators.first { $0.direction == .pull }?.stream
        if let server = replicators.first?.server, state == .unwanted || pull != stream {
            context.rely(on: server, through: pull)
        }
        if next == .lost, state == .unwanted || state == .starting { context.note(.attemptFailed) }
        if isConnected, !wasConnected { context.note(.connected) }
        if next == .current, state != .current { context.note(.inService) }
        state = next
        stream = pull
    }

    private func nextState(for replicators: some Collection<Replicator>) -> State {
        if replicators.isEmpty { return .unwanted }
        if replicators.contains(where: \.isOutOfTouch) { return .lost }
        if replicators.allSatisfy(\.isInTouch) { return replicators.allSatisfy(\.isIdle) ? .current : .connected }
        // One that has only just been started changes nothing.
        return state == .unwanted ? .starting : state
    }
}
