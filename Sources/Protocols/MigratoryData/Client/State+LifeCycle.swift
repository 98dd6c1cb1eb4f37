import SquallCore

extension MigratoryData.Client.State: LifeCycle {
    @usableFromInline package static var transitions: KeyValuePairs<Self, [Self]> {
        [
            .disconnected: [.connecting],
            .connecting: [.connected, .reconnecting, .paused, .disconnected],
            .connected: [.reconnecting, .paused, .disconnected],
            .reconnecting: [.connecting, .paused, .disconnected],
            .paused: [.connecting, .disconnected],
        ]
    }
}
