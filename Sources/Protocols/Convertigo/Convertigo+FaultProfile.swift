import SquallCore

extension FaultProfile {
    static let convertigo: FaultProfile = FaultProfile(moments: [
        .init("before a call is answered", Server.role, Server.called.name),
        .init("while revisions are fetched", Client.role, "sent", where: ("type", Route.Kind.bulkGet.rawValue)),
        .init(
            "between a write and its acknowledgement", Server.role, Stored.event.name, where: ("origin", "replication")),
        .init("in a checkpoint", Client.role, "sent", where: ("type", Route.Kind.checkpoint.rawValue)),
        .init("right after an edit", Client.role, Stored.event.name, where: ("origin", "edit")),
    ])
}
