import SquallCore

extension FaultProfile {
    static let bridgefy: FaultProfile = FaultProfile(
        moments: [
            .init("while the licence is checked", Phone.role, "state", where: ("to", "starting")),
            .init("as a peer connects", Phone.role, "did_connect"),
            .init("as a packet leaves", Phone.role, "sent"), .init("as a packet arrives", Phone.role, "received"),
        ],
        transitions: FaultProfile.Transition.all(of: Phone.role, Phone.State.self))
}
