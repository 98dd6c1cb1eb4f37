import SquallCore
import SquallWeb

extension Client {
    /// What the server's greeting settled.
    struct Session {
        let id: SocketID
        let dialect: Dialect
        let server: NodeID

        var socketID: Bytes { id.bytes }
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
