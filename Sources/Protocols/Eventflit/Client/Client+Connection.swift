import SquallCore
import SquallWeb

extension Client {
    /// What the server's greeting settled.
    struct Session {
        let socketID: Bytes
        let dialect: Dialect
        let server: NodeID
    }

    enum Connection: ConnectionPhase {
        case disconnected
        /// `refusal` is the code of an error that came in place of the greeting. It counts if no close frame gives one.
        case connecting(refusal: Int?)
        case connected(Session)
        case disconnecting
        case reconnecting

        var state: State {
            switch self {
            case .disconnected: .disconnected
            case .connecting: .connecting
            case .connected: .connected
            case .disconnecting: .disconnecting
            case .reconnecting: .reconnecting
            }
        }
    }
}
