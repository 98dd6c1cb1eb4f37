import SquallCore
import SquallWeb

/// What an observer knows of one cluster.
final class ClusterView {
    /// One subject's guaranteed messages that have been acknowledged or delivered, in order.
    final class Subject {
        struct Known {
            let position: Position
            let stamp: Stamp
            let seen: Instant
            let id: Publication.ID
            /// An acknowledgement does not say.
            var previous: Position?
        }

        let name: Bytes
        let group: Int
        var known: [Known] = []

        init(_ name: Bytes, group: Int) { (self.name, self.group) = (name, group) }

        func first(after position: Position) -> Known? {
            guard known.last?.position ?? .start > position else { return nil }
            return known[known.partitionPoint { $0.position > position }]
        }
    }

    struct Term: Hashable {
        let group: Int
        let epoch: Int
    }

    /// Nil for a scripted peer.
    let configuration: ClusterConfiguration?
    /// Whether its members' talk is all there to be seen, and says how many of them hold a message.
    let isReplicated: Bool
    var coordinators: [Term: Int] = [:]
    /// The ranks of the seeds that promised, and of those that they promised to.
    var grants: [Term: [(from: Int, to: Int)]] = [:]
    /// By group, and then by rank.
    var holds: [[Stamp]]

    /// By the keys of the publications' ids.
    var positions: NumberMap<(position: Position, seen: Instant)> = NumberMap()
    /// By group: the latest epoch that began with a rupture, which owns up that those before it may not add up.
    var ruptures: [Int]
    private var subjects: NumberMap<Subject> = NumberMap()

    init(_ configuration: ClusterConfiguration?, _ context: borrowing RuleContext) {
        let members = configuration?.members ?? []
        var isSimulated = true
        for member in members where context.party(member).isReal { isSimulated = false }
        (self.configuration, isReplicated) = (configuration, isSimulated && configuration?.isGuaranteed == true)
        ruptures = Array(repeating: 0, count: configuration?.groups ?? 1)
        holds = Array(repeating: members.map { _ in .start }, count: configuration?.groups ?? 0)
    }

    func subject(_ name: Bytes) -> Subject {
        if let subject = subjects[name.key] { return subject }
        let subject = Subject(Bytes(copying: name.span), group: configuration?.group(of: name) ?? 0)
        subjects.set(subject, for: name.key)
        return subject
    }

    /// The seeds that have said that they hold it, and its coordinator, which does not say.
    func copies(of stamp: Stamp, in group: Int) -> Int {
        1 + holds[group].prefix(configuration?.seeds ?? 0).count { $0 >= stamp }
    }
}

/// One server, simulated, real or scripted.
final class ServerView {
    /// Nil for a scripted peer.
    let options: ServerOptions?
    let cluster: ClusterView
    let rank: Int

    init(_ options: ServerOptions?, in cluster: ClusterView, at node: NodeID) {
        (self.options, self.cluster, rank) = (options, cluster, options?.configuration.rank(of: node) ?? 0)
    }

    /// Nil for a token that is not even to be let in. Whether it has expired is not looked at.
    func permissions(of token: Bytes) -> Permissions? {
        options.map { try? $0.entitlement.grant(for: token, at: nil).permissions } ?? .full
    }
}

/// One client's session, whichever transport it has.
final class SessionView {
    struct SubjectProgress {
        let subject: ClusterView.Subject
        /// How far the server has sent it.
        var position: Position = .start
        /// The latest request: its number, where it asked to go on from, and whether a token allowed it.
        var request: Int
        var resumesFrom: Position?
        var isAllowed: Bool
        /// Since when the server owes it every message, or never.
        var owedSince: Instant = .never
        /// When the client sent its unsubscribe.
        var leftAt: Instant = .never
    }

    struct Publish {
        let id: Publication.ID
        let subject: Bytes
        let isGuaranteed: Bool
        let isValid: Bool
        let isAllowed: Bool
    }

    let server: ServerView
    /// The server, or the proxy that speaks for it.
    let party: Party
    /// The tracker's slot for the connection that frames come down on.
    let slot: Int
    let isSocket: Bool
    /// By the keys of their subjects.
    var threads: SubjectMap<SubjectProgress> = SubjectMap()
    var publishes: NumberMap<Publish> = NumberMap()
    /// Of all its tokens, since an observer cannot tell which one the server held when.
    private(set) var permissions: [Permissions] = []
    /// What the HTTP transport names it by.
    var id: Int?

    init(of server: ServerView, as party: Party, on slot: Int, isSocket: Bool) {
        (self.server, self.party, self.slot, self.isSocket) = (server, party, slot, isSocket)
    }

    func present(_ token: Bytes) {
        guard let granted = server.permissions(of: token), !permissions.contains(granted) else { return }
        permissions = permissions.count < 64 ? permissions + [granted] : [.full]
    }
}
