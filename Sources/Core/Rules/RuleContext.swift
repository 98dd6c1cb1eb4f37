/// All that a checker may know of a run beyond its records, and where it leaves its findings.
@usableFromInline package struct RuleContext: ~Copyable {
    /// A checker's note to itself.
    package struct Reminder {
        package let topic: UInt8
        package let subject: Int

        package init(topic: UInt8, subject: Int) {
            self.topic = topic
            self.subject = subject
        }
    }

    /// A change in a level that no node can know by itself, such as how far two of them differ.
    package struct Shift {
        package let gauge: Gauge
        package let amount: Int
        package let node: NodeID

        package init(_ gauge: Gauge, by amount: Int, on node: NodeID) {
            (self.gauge, self.amount, self.node) = (gauge, amount, node)
        }
    }

    package var now: Instant = .start
    /// While reminders are being heard: when the next record comes.
    package var nextRecord: Instant = .start
    package var reminders: TimerHeap<Reminder> = TimerHeap()
    /// Whether the checker is shown `message` events, which are most of all events and seldom matter to it.
    package var showsDeliveries: Bool = false
    /// Found since they were last collected.
    package var violations: [Violation] = []
    package var shifts: [Shift] = []
    /// The scripted peers that left steps undone because a partner failed.
    package var stoppedScripts: [NodeID] = []
    /// How often a connection has gone beyond what can be read.
    package var unreadable: Int = 0
    /// Whether a capture has shown the key whose secret was given.
    package private(set) var hasSeenOwnKey: Bool = false
    /// Each rule has four places, by its number: for simulated nodes, for real peers, and two for proxies.
    @usableFromInline var exercises: Table<Int>

    /// For a checker that follows connections: where its tracker keeps them, where it keeps its own views of them, and by
    /// node the slot that each last used as a client, or -1. That saves it most searches, and lets the analysis fetch ahead.
    package var connectionMemory: MemoryRegion?
    package var viewMemory: MemoryRegion?
    package var usualConnections: Table<Int32>

    private let parties: any PartyDirectory
    /// By group, where nothing tells its members apart.
    private let groupParties: [Party?]
    private let directory: NodeDirectory
    private let capture: CaptureRequirements.Knowledge?
    private let entries: [(number: Int, rule: Rule)]
    /// When each node that was ever frozen last thawed, or never.
    private var thaws: [NodeID: Instant] = [:]

    package init(_ ruleChecking: RuleChecking, _ parties: any PartyDirectory) {
        self.parties = parties
        let (directory, areAlike) = (parties.directory, parties.hasOnlySimulatedNodes)
        self.directory = directory
        groupParties = directory.entries.map { areAlike ? $0.nodes.first.map { parties.party(NodeID($0)) } : nil }
        usualConnections = Table(repeating: -1, count: directory.count)
        capture = parties.capture
        entries = ruleChecking.entries
        exercises = Table(repeating: 0, count: 4 * ((entries.map(\.number).max() ?? 0) + 1))
    }

    /// Whether the records come from a capture, which may have begun late.
    package var isCapture: Bool { capture != nil }

    /// Whether other applications may share the protocol's servers and connections.
    package var hasForeignTraffic: Bool { isCapture && capture != .scenario }

    // MARK: The nodes

    package func party(_ node: NodeID) -> Party {
        groupParties[directory.locate(node).group]?.alike(node) ?? parties.party(node)
    }

    /// The nodes of this protocol and role.
    package func nodes(_ role: String, of protocolName: String) -> [NodeID] { parties.nodes(role, of: protocolName) }

    package func name(of node: NodeID) -> String { directory.name(of: node) }

    package func isProgram(_ node: NodeID) -> Bool { parties.isProgram(node) }

    /// A proxy goes by the role and the options of its first server, for which it speaks to its clients.
    package func role(of node: NodeID) -> String { parties.role(of: parties.firstServer(behind: node)).name }

    package func options(of node: NodeID) -> Settings { parties.options(of: parties.firstServer(behind: node)) }

    /// The one server that a client reaches by dialling this node. A proxy with several stands for itself.
    package func server(at node: NodeID) -> NodeID {
        let servers = parties.servers(behind: node)
        return servers.count == 1 ? servers[0] : node
    }

    /// Whether signatures can be judged under a key that is, or is not, among a server's options.
    package mutating func canVerify(isOwnKey: @autoclosure () -> Bool) -> Bool {
        guard capture == .secrets else { return capture != .nothing }
        guard isOwnKey() else { return false }
        hasSeenOwnKey = true
        return true
    }

    /// Since when the node has not been frozen.
    package func awakeSince(_ node: NodeID) -> Instant { thaws[node] ?? .start }

    package mutating func add(_ fault: FaultKind, on node: NodeID) {
        if fault.stopsProcess { thaws[node] = .never }
        if fault == .thaw || fault == .restart { thaws[node] = now }
    }

    /// When to look again at what only a record can change. It passes over a silence, which in a capture may last years.
    /// It keeps to whole periods, so a record that no checker sees changes no finding by being there or not.
    package func nextLook(every period: Interval) -> Instant {
        now + period * max(1, (nextRecord - now).nanoseconds / period.nanoseconds)
    }

    // MARK: Findings

    /// The party had a chance to break the rule.
    @inlinable @inline(__always) package mutating func exercise(_ rule: some RuleSet, by party: Party, times: Int = 1) {
        exercise(number: rule.rawValue, by: party, times: times)
    }

    @inlinable @inline(__always) package mutating func exercise(number: Int, by party: Party, times: Int = 1) {
        exercises[4 &* number &+ Int(party.nature)] &+= times
    }

    /// The same, without the cost of looking the party up.
    @inlinable @inline(__always) package mutating func exerciseBySimulatedNode(_ rule: some RuleSet) {
        exercises[4 &* rule.rawValue] &+= 1
    }

    /// The party broke the rule, which counts as an exercise too.
    package mutating func recordViolation(
        _ party: Party, ofBreaking number: Int, _ message: String, wire: [WireMessage]
    ) {
        guard !party.isProxy, let rule = entries.first(where: { $0.number == number })?.rule else { return }
        exercise(number: number, by: party)
        violations.append(Violation(rule: rule, party: party, time: now, message: message, wire: wire))
    }

    package func entry(forRule id: String) -> (number: Int, rule: Rule)? { entries.first { $0.rule.id == id } }

    package func exercised(_ number: Int, byRealPeers: Bool) -> Int { exercises[4 * number + (byRealPeers ? 1 : 0)] }
}
