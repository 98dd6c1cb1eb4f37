import SquallCodecs
import SquallCore

/// What the members of one cluster have to agree on. A class, so that reading one term copies nothing.
final class ClusterConfiguration: OptionGroup {
    private static let cluster: Key<NodeCluster> = Key(
        "cluster", .cluster, default: NodeCluster("default"), "Servers that give the same name form one cluster")
    private static let delivery: Key<QoS> = Key("delivery", default: .standard, "The cluster's delivery mode")

    private static let termNames: [Bytes] = fields.map { Bytes($0.name) }

    static let guarantees: Condition = .with(delivery, .guaranteed)
    /// For a client's settings.
    static let someServerGuarantees: Condition = .withServer("with delivery: guaranteed") {
        $0[delivery] == .guaranteed
    }

    /// The same option, where members that differ in it would refuse each other.
    private static func agreed<Setting>(_ key: Key<Setting>) -> Key<Setting> {
        key.checking(as: .error) { situation in
            let own = ClusterConfiguration(situation.settings)
            let isDisputed = situation.options(ofRole: Server.name).contains { options in
                guard options[cluster].name == own.name.text, case let other = ClusterConfiguration(options) else {
                    return false
                }
                return own.difference(from: other.terms).text == key.field.name
            }
            return isDisputed
                ? ["differs among the members of one cluster; give all the same, or name two clusters"] : []
        }
    }

    let name: Bytes
    /// A member's rank is its place here.
    let members: [NodeID]
    let delivery: QoS
    /// The members of a lower rank vote and coordinate, and their copies count. In a standard cluster, all do.
    let seeds: Int
    let groups: Int
    let timeout: Interval

    init(_ read: inout OptionReader) {
        let cluster = read(Self.cluster)
        name = Bytes(cluster.name)
        members = cluster.members
        delivery = read(Self.delivery, constrain: Self.agreed)
        let wanted: Int? = read(
            "cluster_seed_member_count", .count(atLeast: 1),
            "How many of the first members are seeds, which vote, coordinate and "
                + "count as copies. The default is 3, or 5 in a cluster of five or more"
        ) { key in
            let checked = key.only(Self.guarantees).warning {
                let count = $0.settings[Self.cluster].members.count
                return $0.settings[key] ?? 0 > count
                    ? "is more than the cluster's \(count.of("member")), so all vote" : nil
            }
            return Self.agreed(checked)
        }
        let count = cluster.members.count
        seeds = delivery == .standard ? count : min(count, wanted ?? (count < 5 ? 3 : 5))
        groups = read(
            "subject_groups", .count(atLeast: 1, atMost: 1000), default: 15,
            "The number of groups that subjects hash into. Each group has a coordinator", constrain: Self.agreed)
        timeout = read(
            "member_timeout", .interval, default: .seconds(3),
            "How long a member may be silent before it counts as lost. It must be at least 30ms, and "
                + "should be over twice the round trip between members. Heartbeats are a sixth of it apart"
        ) { key in
            let checked = key.refusing {
                // Heartbeats are a sixth of it apart, and are timed in whole milliseconds.
                $0[key] < .milliseconds(30) ? "is too short for heartbeats; write 30ms or more" : nil
            }
            return Self.agreed(checked)
        }
    }

    var isGuaranteed: Bool { delivery == .guaranteed }
    var majority: Int { seeds / 2 + 1 }
    var heartbeat: Interval { timeout / 6 }

    /// The most heartbeats by which a member that still serves can be behind the cluster: its coordinator may not yet
    /// know that it is cut off, its link to that may be backed up, and it waits for an election before it gives up.
    static var lagLimit: Int { 24 }

    /// What a member dials another with. The other refuses any that is not its own.
    var target: Bytes { "/cluster?\(terms.encoded())" }

    /// The first option that another member's terms have otherwise.
    func difference(from other: Form) -> Bytes {
        terms.fields.first { term in !other.fields.contains { $0 == term } }?.name ?? "path"
    }

    private var terms: Form {
        let values: [Bytes] = [name, Bytes(delivery.rawValue), "\(seeds)", "\(groups)", Bytes(timeout.description)]
        var terms = Form([:])
        terms.fields = zip(Self.termNames, values).map { ($0, $1) }
        return terms
    }

    func group(of subject: Bytes) -> Int { Int(Fingerprint(subject.span).value % UInt64(groups)) }

    func rank(of node: NodeID) -> Int? { members.firstIndex(of: node) }
}
