import SquallCore
import SquallRunner
import SquallScenario

/// A simulation that a test steers: add nodes, call their SDKs, let time pass, and look.
///
/// The same calls with the same seed give the same run. A world and its nodes belong to one task.
public final class World {
    private struct Member {
        let name: String
        let blueprint: Blueprint
        var callbacks: [String: [(NodeEvent) -> Void]] = [:]
    }

    private let seed: UInt64
    private let ground: [String: Literal]
    private var members: [Member] = []
    private var steered: SteeredRun?
    /// Calls that the run has not been given yet.
    private var calls: [(node: NodeID, keys: [String: Literal])] = []
    private var timers: TimerHeap<() -> Void> = TimerHeap()
    /// Mistakes, after which it runs no further.
    private var problems: [String] = []
    private var isRunning: Bool = false
    private var serial: Int = 0

    /// `ground` has the keys of a scenario's `world`, for nodes with a radio.
    public init(seed: UInt64 = 1, ground: [String: Literal] = [:]) { (self.seed, self.ground) = (seed, ground) }

    /// The simulated time that has passed.
    public var now: Duration { time.sinceStart.duration }

    private var time: Instant { steered?.run.now ?? .start }

    /// Adds a node, which is named after its role by default. All nodes must be added before the world first runs.
    @discardableResult public func add<Kind: NodeKind>(
        _ kind: Kind, named name: String? = nil, link: AccessLink = .ideal, defects: [String] = []
    ) -> Node<Kind> {
        var blueprint = kind.blueprint
        blueprint.keys = blueprint.keys.adding(["link": link.literal, "defects": Literal(defects.map { Literal($0) })])
        let fellows = members.count { $0.blueprint.role == blueprint.role }
        let name = name ?? blueprint.role + (fellows == 0 ? "" : "-\(fellows + 1)")
        if steered != nil { problems.append("\(name): add all nodes before the world first runs") }
        members.append(Member(name: name, blueprint: blueprint))
        return Node(name, id: NodeID(members.count - 1), in: self)
    }

    /// Calls `body` once the world has run to this time since its start.
    public func at(_ time: Duration, _ body: @escaping () -> Void) {
        let time = Instant(Interval(time))
        guard time >= self.time else { return problems.append("\(time) has passed: the world is at \(self.time)") }
        timers.add(body, at: time)
    }

    /// Lets simulated time pass, and makes the callbacks that fall in it.
    ///
    /// Throws at its end if a rule was broken on the way, and can then be called again. Throws at once, and from then
    /// on, for a node or a call that makes no sense.
    public func run(for duration: Duration) throws(SquallError) {
        guard !isRunning else { throw SquallError(["a callback cannot run the world that is calling it"]) }
        let end = time + max(Interval(duration), .zero)
        isRunning = true
        defer { isRunning = false }
        do {
            try proceed(to: end)
        } catch {
            problems = steered?.masking(error.problems) ?? error.problems
            throw SquallError(problems)
        }
        if let steered, case let broken = steered.takeBrokenRules(), !broken.isEmpty {
            throw SquallError(steered.masking(broken))
        }
    }

    private func proceed(to end: Instant) throws(SquallError) {
        let steered = try start()
        while true {
            guard problems.isEmpty else { throw SquallError(problems) }
            for (node, keys) in calls { try steered.add(keys, for: members[node.index].name) }
            calls = []
            let events = try steered.events(before: min(timers.nextDue, end))
            for (node, event) in events {
                for callback in members[node.index].callbacks[event.name] ?? [] { callback(event) }
            }
            guard events.isEmpty else { continue }
            guard timers.nextDue <= end else { return }
            let (_, body) = timers.removeFirst()
            body()
        }
    }

    private func start() throws(SquallError) -> SteeredRun {
        if let steered { return steered }
        guard !members.isEmpty else { throw SquallError(["the world is empty; add a node before it runs"]) }
        let begun = try SteeredRun(Scenario(nodes: members.map { ($0.name, $0.blueprint) }, world: ground, seed: seed))
        steered = begun
        return begun
    }
}

extension World: Driver {
    package func perform(_ action: String, _ arguments: [String: Literal], on node: NodeID) {
        calls.append((node, arguments.adding(["do": Literal(action)])))
    }

    package func listen(to event: String, of node: NodeID, _ callback: @escaping (NodeEvent) -> Void) {
        let member = members[node.index]
        let role = member.blueprint.protocol.roles.first { $0.name == member.blueprint.role }
        if let known = role?.events.map(\.name), !known.contains(event) {
            problems.append("\(member.name): unknown event '\(event)'; \(Spelling.advice(for: event, among: known))")
        }
        members[node.index].callbacks[event, default: []].append(callback)
    }

    package func nextSerial() -> Int {
        serial += 1
        return serial
    }

    package func inspect<M: Machine, Answer>(_ node: NodeID, _ read: (M, borrowing Context) -> Answer?) -> Answer? {
        // One that was added too late is not in the run.
        guard let steered, node.index < steered.nodeCount else { return nil }
        return steered.run.inspect(node, read)
    }
}
