import SquallCore

extension Eventflit.Client.State: LifeCycle {
    @usableFromInline package static var transitions: KeyValuePairs<Self, [Self]> {
        [
            .disconnected: [.connecting],
            .connecting: [.connected, .reconnecting, .disconnected],
            .connected: [.disconnecting, .reconnecting, .disconnected],
            .disconnecting: [.disconnected, .connecting],
            .reconnecting: [.connecting, .disconnected],
        ]
    }
}
