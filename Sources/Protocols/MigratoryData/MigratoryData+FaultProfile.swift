import SquallCore

extension FaultProfile {
    static let migratoryData: FaultProfile = FaultProfile(
        limits: [.init(Server.role, rest: .seconds(30), "One member at a time, refilled before the next")],
        moments: [
            .init("in a handshake", Client.role, "sent", where: ("type", "hello")),
            .init("before a subscription is answered", Client.role, "sent", where: ("type", "subscribe")),
            .init("before a publish is copied", Server.role, "received", where: ("type", "publish")),
            .init("between a publish and its acknowledgement", Server.role, "sent", where: ("type", "publish_ack")),
            .init("in an election", Server.role, "sent", where: ("type", "claim")),
            .init("at the end of an election", Server.role, Server.elected.name),
        ],
        transitions: FaultProfile.Transition.all(of: Client.role, Client.State.self)
            + FaultProfile.Transition.all(of: Server.role, Cluster.Service.self))
}
