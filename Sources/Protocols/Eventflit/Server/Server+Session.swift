import SquallCore
import SquallWeb

extension Server {
    /// A client that has been greeted.
    final class Session {
        var socket: WebSocket
        var heartbeat: Heartbeat
        private let id: SocketID
        /// When it is closed unless it has shown a signature. Only a socket without one counts towards the quota.
        var authDeadline: Instant
        var channels: ChannelList<Bytes> = ChannelList()
        var clientEvents: RateWindow = RateWindow()

        init(socket: WebSocket, heartbeat: Heartbeat, socketID: Bytes, authDeadline: Instant) {
            self.socket = socket
            self.heartbeat = heartbeat
            id = SocketID(socketID)
            self.authDeadline = authDeadline
        }

        var socketID: Bytes { id.bytes }
    }
}
