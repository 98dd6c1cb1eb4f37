import SquallCore

extension DataBridges {
    static func faultProfile(client: Role, backend: Role) -> FaultProfile {
        FaultProfile(
            moments: [
                .init("between a login and its socket", client, "received", where: ("type", "login_reply")),
                .init("before a subscription is acknowledged", client, "sent", where: ("type", "subscribe")),
                .init("while a call is on its way", client, "sent", where: ("type", "rpc_call")),
                .init("in the middle of a call", backend, "called"),
                .init("before a server is registered", backend, "sent", where: ("type", "register")),
            ], transitions: [client, backend].flatMap { FaultProfile.Transition.all(of: $0, State.self) })
    }
}
