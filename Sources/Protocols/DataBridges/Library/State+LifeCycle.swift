import SquallCore

extension DataBridges.State: LifeCycle {
    @usableFromInline package static var transitions: KeyValuePairs<Self, [Self]> {
        [
            .disconnected: [.connecting],
            // A session may break before it has lasted long enough to be reported.
            .connecting: [.connected, .connectError, .connectionBreak, .disconnected],
            // It is a connect_error when the router ends a session.
            .connected: [.connectionBreak, .connectError, .disconnected],
            .reconnected: [.connectionBreak, .connectError, .disconnected],
            .connectionBreak: [.reconnecting, .reconnectFailed, .disconnected],
            .connectError: [.reconnecting, .reconnectFailed, .disconnected],
            .reconnectError: [.reconnecting, .reconnectFailed, .disconnected],
            .reconnecting: [.connected, .reconnected, .connectError, .reconnectError, .connectionBreak, .disconnected],
            .reconnectFailed: [.disconnected],
        ]
    }
}
