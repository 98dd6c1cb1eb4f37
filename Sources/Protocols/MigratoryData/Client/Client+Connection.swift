import SquallCore
import SquallWeb

extension Client {
    /// What has gone wrong since the last session.
    struct Outage {
        var retries: Int = 0
        var failures: Int = 0
        /// The servers to pass over, the latest last.
        var shunned: [NodeID] = []
        /// Whether only silence gave it away.
        var isQuiet: Bool = false
    }

    enum Connection: ConnectionPhase {
        case disconnected
        /// `hasNewTokens` if a token changed after the hello went out.
        case connecting(Outage, hasNewTokens: Bool)
        case connected(silenceLimit: Interval, nextPing: Instant)
        case reconnecting(Outage)
        case paused

        var state: State {
            switch self {
            case .disconnected: .disconnected
            case .connecting: .connecting
            case .connected: .connected
            case .reconnecting: .reconnecting
            case .paused: .paused
            }
        }

        var outage: Outage {
            switch self {
            case .connecting(let outage, _), .reconnecting(let outage): outage
            case .disconnected, .connected, .paused: Outage()
            }
        }
    }
}
