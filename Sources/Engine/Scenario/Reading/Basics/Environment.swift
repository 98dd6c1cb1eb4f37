import SquallCore
import SquallModel

/// What has been read of a scenario so far, which later parts refer to.
struct Environment: Sendable {
    /// The nodes that have one role, in however many entries.
    struct Cast: Sendable {
        let `protocol`: ProtocolDescription
        let role: Role
        var nodes: IntegerRanges = IntegerRanges()
    }

    var parameters: [String: String] = [:]
    var links: [(name: String, link: Link)] = Link.profiles.map { ($0, $1) }
    var linkTraces: [LinkTrace] = []
    /// Their indices, by where they are named.
    var linkTraceIndices: [SourcePosition: Int32] = [:]
    /// Those under `networks`, each with the node that stands for it.
    var networks: [(name: String, node: NodeID, hasNAT: Bool)] = []
    private(set) var directory: NodeDirectory = NodeDirectory()
    /// The indices of the directory's entries, by their names.
    private(set) var entryIndices: [String: Int] = [:]
    /// In the order of the directory's entries.
    private(set) var casting: [(protocol: ProtocolDescription, role: Role)] = []
    /// The same with each role only once, for what need not go through thousands of entries.
    private(set) var casts: [Cast] = []
    /// Those of the nodes, or every known one while that is in doubt.
    var protocols: [ProtocolDescription] = []
    /// Each with the number of those that were defined before it.
    var groups: [String: (rank: Int, nodes: NodeSet)] = [:]
    /// Parameters, links, nodes and groups that had errors. Their uses stay quiet, so one slip gives one message.
    var broken: Set<String> = []
    var random: RandomStream = RandomStream(seed: 0)
    var end: Instant = .never
    var world: RadioEnvironment?
    var consent: ProgramConsent = ProgramConsent()
    var secretSearch: SecretSearch = SecretSearch()

    var metrics: [Metric] { Metric.all(of: casts.map(\.protocol), in: world) }

    /// Nil for a word that is no fault. An SDK may well have a `suspend` or a `handover` of its own, which then comes first.
    func fault(named word: String) -> FaultKind? {
        guard let kind = FaultKind(rawValue: word) else { return nil }
        let isTaken = FaultKind.ofPhones.contains(kind) && casts.contains { $0.role.action(named: word) != nil }
        return isTaken ? nil : kind
    }

    mutating func declare(_ name: String, count: Int?, as role: Role, of description: ProtocolDescription) {
        let first = directory.count
        entryIndices[name] = directory.entries.count
        directory.add(name, count: count)
        casting.append((description, role))
        // The roles of proxies and programs are made anew for each entry, and a program's has one more event.
        let known = casts.firstIndex {
            $0.protocol === description && $0.role.name == role.name && $0.role.kind == role.kind
                && $0.role.events.count == role.events.count
        }
        if known == nil { casts.append(Cast(protocol: description, role: role)) }
        casts[known ?? casts.count - 1].nodes.insert(first..<directory.count)
    }

    /// Those under `networks` that are among these nodes.
    func networks(among nodes: NodeSet) -> [(name: String, node: NodeID, hasNAT: Bool)] {
        guard let first = networks.first?.node.index else { return [] }
        return nodes[nodes.partitionPoint { $0.index >= first }...].map { networks[$0.index - first] }
    }

    mutating func sow(_ seed: UInt64) { random = RandomStream(seed: seed).named("selections") }

    /// The members of every group that passes the test.
    func nodes(where isIncluded: (Cast) -> Bool) -> NodeSet {
        NodeSet(casts.filter(isIncluded).reduce(IntegerRanges()) { $0.union($1.nodes) })
    }
}
