import SquallCore

extension FaultProfile {
    static let eventflit: FaultProfile = FaultProfile(
        moments: [
            .init("in a handshake", Client.role, "state", where: ("to", "connecting")),
            .init("while a signature is on its way", Client.role, "sent", where: ("type", "auth")),
            .init("before a subscription is acknowledged", Client.role, "sent", where: ("type", "subscribe")),
            .init("between a publish and its acknowledgement", Server.role, "sent", where: ("type", "publish_ack")),
            .init("while a ping is unanswered", Client.role, "sent", where: ("type", "ping")),
        ],
        transitions: FaultProfile.Transition.all(of: Client.role, Client.State.self))
}
