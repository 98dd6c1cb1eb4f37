import SquallCore

extension DataBridges {
    static func faultProfile(client: Role, backend: Role) -> FaultProfile {
        let moves: KeyValuePairs<Library.State, [Library.State]> = [
            .disconnected: [.connecting], .connecting: [.connected, .connectError, .disconnected],
            .connected: [.connectionBreak, .disconnected], .reconnected: [.connectionBreak, .disconnected],
            .connectionBreak: [.reconnecting, .reconnectFailed, .disconnected],
            .connectError: [.reconnecting, .reconnectFailed, .disconnected],
            .reconnectError: [.reconnecting, .reconnectFailed, .disconnected],
            .reconnecting: [.connected, .reconnected, .connectError, .reconnectError, .disconnected],
            .reconnectFailed: [.disconnected],
        ]
        return FaultProfile(
            moments: [
                .init("between a login and its socket", client, "received", where: ("type", "login_reply")),
                .init("before a subscription is acknowledged", client, "sent", where: ("type", "subscribe")),
                .init("while a call is on its way", client, "sent", where: ("type", "rpc_call")),
                .init("in the middle of a call", backend, "called"),
                .init("before a server is registered", backend, "sent", where: ("type", "register")),
            ], transitions: [client, backend].flatMap { FaultProfile.Transition.all(of: $0, moves) })
    }
}
