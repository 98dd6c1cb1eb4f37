import SquallCore
import SquallRunner
import SquallScenario

/// A simulation that a test steers: add nodes, call their SDKs, let time pass, and look.
///
/// The same calls with the same seed give the same run. A world and its nodes belong to one task.
public final class World {
    /// What is known once it has finished.
    package struct Ending {
        let metrics: Metrics
        let problems: [String]
        /// When each of ``World/faults`` first struck, if it did.
        package let strikes: [Instant?]
    }

    /// Exploring makes many worlds, which would all give the same warnings.
    package var printsWarnings: Bool = true
    package private(set) var ending: Ending?
    /// Why its faults or its chaos could not be planned.
    package private(set) var planningMistake: SquallError?

    private let seed: UInt64
    private let ground: [String: Literal]
    private let planned: [Fault]
    private let chaos: Chaos?
    private let output: Output?
    private var nodes: NodeList = NodeList()
    private var listeners: ListenerTable = ListenerTable()
    private var steered: SteeredRun?
    /// Until the run starts or a node is added.
    private var rehearsal: Rehearsal?
    /// Those that the run has not been given yet.
    private var requests: [Request] = []
    /// Whether the run has been given some that it may not have made.
    private var hasCallsDue: Bool = false
    private var timers: TimerHeap<(origin: CallSite?, body: () -> Void)> = TimerHeap()
    /// The first, after which it runs no further.
    private var mistake: SquallError?
    /// Every violation so far. A test may catch what `run` throws, so the end tells them again.
    private var violations: [String] = []
    private var expectedRules: [String] = []
    private var isRunning: Bool = false
    private var serial: Int = 0

    /// Makes an empty world.
    ///
    /// - Parameters:
    ///   - seed: Decides every random draw.
    ///   - ground: The keys of a scenario's `world`, for nodes with a radio.
    ///   - faults: Those that are to strike, beside any that the test calls for.
    ///   - chaos: Asks for random faults.
    ///   - output: The files that ``finish(file:line:)`` is to write.
    public init(
        seed: UInt64 = 1, ground: [String: Literal] = [:], faults: [Fault] = [], chaos: Chaos? = nil,
        output: Output? = nil
    ) {
        self.seed = seed
        self.ground = ground
        planned = faults
        self.chaos = chaos
        self.output = output
    }

    /// The simulated time that has passed.
    public var now: Duration { time.sinceStart.duration }

    /// Those that it was given, and once it has started those that its chaos drew.
    public var faults: [Fault] { steered?.faults ?? planned }

    /// The figures of the run so far. A message that is still on its way counts as `missed`.
    public var metrics: Metrics {
        get throws(SquallError) {
            if let ending { return ending.metrics }
            return try start().metrics
        }
    }

    /// The violations that the test has not said it expects, and once it has finished all else that went wrong.
    package var verdict: [String] {
        let found = violations + (ending?.problems ?? [])
        let kept = expectedRules.filter { rule in !found.contains { $0.hasPrefix(rule + ": ") } }
        return unexpected(among: found)
            + (ending == nil ? [] : kept.map { "\($0): it was expected to be broken, and was not" })
    }

    private var time: Instant { steered?.run.now ?? .start }

    /// What the nodes' properties and answers are read from.
    private var present: SteeredRun? { steered ?? rehearsal?.steered }

    // MARK: Setting up

    /// Adds a node. All nodes must be added before the world first runs.
    ///
    /// - Parameters:
    ///   - kind: Its role and options.
    ///   - name: By default that of its role, and from the second on `client-2` and so on.
    ///   - link: Its own link, which by default is ideal.
    ///   - network: One that it reaches the rest through, beyond its own link.
    ///   - cpu: The keys of a scenario's `cpu`, for a node whose work takes time.
    ///   - defects: The names of the bugs that it is to have.
    ///   - file: Where a mistake is reported.
    ///   - line: Where a mistake is reported.
    @discardableResult public func add<Kind: NodeKind>(
        _ kind: Kind, named name: String? = nil, link: AccessLink? = nil, network: Network? = nil,
        cpu: [String: Literal]? = nil,
        defects: [String] = [], file: String = #filePath, line: Int = #line
    ) -> Node<Kind> {
        let keys = NodeList.keys(link: link, network: network, cpu: cpu, defects: defects)
        return add(kind, count: nil, named: name, keys, from: CallSite(file, line))[0]
    }

    /// Adds a group of equal nodes, named `client.0`, `client.1` and so on. It starts far quicker than as many single ones.
    @discardableResult public func add<Kind: NodeKind>(
        _ kind: Kind, count: Int, named name: String? = nil, link: AccessLink? = nil, network: Network? = nil,
        cpu: [String: Literal]? = nil,
        defects: [String] = [], file: String = #filePath, line: Int = #line
    ) -> [Node<Kind>] {
        let keys = NodeList.keys(link: link, network: network, cpu: cpu, defects: defects)
        return add(kind, count: count, named: name, keys, from: CallSite(file, line))
    }

    /// Adds a network for nodes to share, before the world first runs.
    public func addNetwork(
        named name: String, link: AccessLink = .ideal, nat: Network.NAT? = nil, file: String = #filePath,
        line: Int = #line
    ) -> Network {
        nodes.addNetwork(named: name, ["link": link.literal].adding(["nat": nat?.literal]))
        rehearsal = nil
        if steered != nil { fail("\(name): add all networks before the world first runs", from: CallSite(file, line)) }
        return Network(name: name, world: self)
    }

    private func add<Kind: NodeKind>(
        _ kind: Kind, count: Int?, named name: String?, _ keys: [String: Literal?], from origin: CallSite
    ) -> [Node<Kind>] {
        let (name, ids) = nodes.add(kind.blueprint, count: count, named: name, keys, from: origin)
        rehearsal = nil
        if steered != nil { fail("\(name): add all nodes before the world first runs", from: origin) }
        func attach<Calling: CallingKind>(_ kind: Calling) {
            for id in ids { kind.attach(to: Node(nodes[id].name, id: id, in: self)) }
        }
        if let calling = kind as? any CallingKind { attach(calling) }
        return ids.map { Node(nodes[$0].name, id: $0, in: self) }
    }

    /// Calls `body` once the world has run to this time since its start. Finishing before then gives a warning.
    public func at(_ time: Duration, file: String = #filePath, line: Int = #line, _ body: @escaping () -> Void) {
        let time = Instant(Interval(time))
        guard time >= self.time else {
            return fail("\(time) has passed: the world is at \(self.time)", from: CallSite(file, line))
        }
        timers.add((CallSite(file, line), body), at: time)
    }

    /// Says that the *must* rule with this id is to be broken, as a scenario's `violates` does.
    ///
    /// Nothing then throws for that rule, but ``finish(file:line:)`` throws if it was never broken.
    public func expectViolation(of rule: String) { expectedRules.append(rule) }

    private func unexpected(among problems: [String]) -> [String] {
        problems.filter { problem in !expectedRules.contains { problem.hasPrefix($0 + ": ") } }
    }

    // MARK: Running

    /// Lets simulated time pass, and makes the callbacks that fall in it.
    ///
    /// Throws at its end if a rule was broken on the way, and can then be called again. Throws at once, and from then
    /// on, for a node or a call that makes no sense. Throws for a negative time too.
    public func run(for duration: Duration, file: String = #filePath, line: Int = #line) throws(SquallError) {
        let origin = CallSite(file, line)
        guard duration >= .zero else { throw SquallError(["a world cannot run for a negative time"], from: origin) }
        try run(to: deadline(in: duration), from: origin, until: { false })
    }

    /// Lets time pass until `condition` holds, and throws if that takes longer than `limit`.
    ///
    /// The condition is tried once the calls so far have been made, and after each event of any node's SDK.
    public func run(
        until condition: @autoclosure () -> Bool, within limit: Duration, file: String = #filePath, line: Int = #line
    ) throws(SquallError) {
        let origin = CallSite(file, line)
        // A property may have changed with any event.
        try start(from: origin).watchSDKs()
        try run(to: deadline(in: limit), from: origin, until: condition)
        guard condition() else { throw timeout(after: limit, from: origin) }
    }

    /// Ends the run, judges the rules that only an end can, and writes the ``Output``. Throws if a rule was broken
    /// at any time, even if `run` has thrown for it, unless ``expectViolation(of:)`` names it.
    /// The nodes' properties can still be read.
    public func finish(file: String = #filePath, line: Int = #line) throws(SquallError) {
        let origin = CallSite(file, line)
        do {
            try run(for: .zero, file: file, line: line)
        } catch {
            guard mistake == nil, ending == nil, !isRunning else { throw error }
        }
        ending = steered?.finish(in: file)
        // Callbacks often hold the world, which would keep every world of an exploration alive.
        listeners = ListenerTable()
        dropUnreachedBlocks()
        let problems = verdict
        guard problems.isEmpty else { throw SquallError(problems, from: origin) }
    }

    private func dropUnreachedBlocks() {
        var told: Set<CallSite> = []
        var warnings: [Diagnostic] = []
        while timers.nextDue != .never {
            let due = timers.nextDue
            // A loop may have set thousands from one line.
            guard let origin = timers.removeFirst().task.origin, told.insert(origin).inserted else { continue }
            let position = SourcePosition(file: origin.file, line: origin.line, column: 1, excerpt: "")
            warnings.append(
                Diagnostic(
                    .warning, "this block never ran: it was due at \(due), and the world ended at \(time)", at: position
                ))
        }
        timers.removeAll()
        if printsWarnings { warnings.printWarnings() }
    }

    func deadline(in duration: Duration) -> Instant { time + max(Interval(duration), .zero) }

    private func timeout(after limit: Duration, from origin: CallSite) -> SquallError {
        SquallError(["what was awaited did not come within \(Interval(limit))"], from: origin)
    }

    private func run(to end: Instant, from origin: CallSite, until isDone: () -> Bool) throws(SquallError) {
        guard !isRunning else {
            throw SquallError(["a callback cannot run the world that is calling it"], from: origin)
        }
        guard ending == nil else { throw SquallError(["the world has finished"], from: origin) }
        isRunning = true
        defer { isRunning = false }
        let steered = try start(from: origin)
        do { try proceed(steered, to: end, until: isDone) } catch { throw fail(error, from: origin) }
        let found = steered.takeBrokenRules()
        violations += found
        if case let broken = unexpected(among: found), !broken.isEmpty { throw SquallError(broken, from: origin) }
    }

    private func proceed(_ steered: SteeredRun, to end: Instant, until isDone: () -> Bool) throws(SquallError) {
        while true {
            try handOverRequests(to: steered)
            // Until the calls so far are made and their callbacks too, the state is an old one.
            if hasCallsDue, let (node, event) = try steered.nextEvent(before: time) {
                deliver(event, of: node, in: steered)
                continue
            }
            hasCallsDue = false
            if isDone() { return }
            if let (node, event) = try steered.nextEvent(before: min(timers.nextDue, end)) {
                deliver(event, of: node, in: steered)
            } else if timers.nextDue <= end {
                timers.removeFirst().task.body()
            } else {
                return
            }
        }
    }

    private func deliver(_ event: Event, of node: NodeID, in steered: SteeredRun) {
        listeners.beginDelivery()
        let candidates = listeners.candidates(for: event.kind, on: node) {
            [steered.run.name(of: event.labels.0), steered.run.name(of: event.labels.1)]
        }
        for listener in candidates where listener.kind == event.kind {
            // An earlier callback for this event may have unbound it.
            guard !listeners.hasRemoved(listener.id) else { continue }
            switch listener.interest {
            case .events(let type, let callback):
                callback(steered.run.describe(event, as: type))
            case .messages(let name, let channel, let callback):
                guard steered.run.name(of: event.labels.0) == channel, steered.run.name(of: event.labels.1) == name
                else { break }
                callback(event.data.text)
            }
        }
    }

    private func handOverRequests(to steered: SteeredRun) throws(SquallError) {
        if let mistake { throw mistake }
        guard !requests.isEmpty else { return }
        hasCallsDue = true
        defer { requests.removeAll(keepingCapacity: true) }
        for request in requests {
            let refusal: NodeEvent?
            do { refusal = try steered.take(request) } catch { throw fail(error, from: request.origin) }
            guard let refusal, case .promise(_, let label, _, let node) = request else { continue }
            // A protocol's handles leave here the way to fail a promise. Callbacks wait until the world runs.
            let slot = companion(of: node) { Slot<(String, NodeEvent) -> Void>() }
            timers.add((nil, { slot.value?(label, refusal) }), at: time)
        }
    }

    private func start(from origin: CallSite? = nil) throws(SquallError) -> SteeredRun {
        if let mistake { throw fail(mistake, from: origin) }
        if let steered { return steered }
        do throws(SquallError) {
            let (scenario, plan) = try nodes.scenario(on: ground, seed: seed)
            let warn: ([Diagnostic]) -> Void = { [printsWarnings] in if printsWarnings { $0.printWarnings(at: \.file) }
            }
            warn(scenario.diagnostics)
            let begun = try SteeredRun(scenario, plan, output: output, warn: warn)
            steered = begun
            listeners.kinds.forEach(begun.watch)
            do { try begun.plan(planned, chaos, seed: seed) } catch {
                planningMistake = error
                throw error
            }
            // What has been read from the rehearsal must stay true.
            if rehearsal.take() != nil { try handOverRequests(to: begun) }
            return begun
        } catch {
            throw fail(error, from: origin)
        }
    }

    private func rehearse() {
        if rehearsal == nil, let (scenario, plan) = try? nodes.scenario(on: ground, seed: seed),
            let begun = try? SteeredRun(scenario, plan, output: nil, warn: { _ in })
        {
            try? begun.plan(planned, chaos, seed: seed)
            rehearsal = Rehearsal(begun)
        }
        rehearsal?.catchUp(with: requests)
    }

    private func fail(_ problem: String, from origin: CallSite?) { fail(SquallError([problem]), from: origin) }

    /// Returns the first mistake, which is told at the first line that is known for it.
    @discardableResult private func fail(_ error: SquallError, from origin: CallSite?) -> SquallError {
        let first = mistake ?? error
        let told = SquallError(steered?.masking(first.problems) ?? first.problems, from: first.origin ?? origin)
        mistake = told
        return told
    }
}

extension World: Driver {
    package func perform(_ action: String, _ arguments: [String: Literal], on node: NodeID, from origin: CallSite?) {
        let name = nodes[node].name
        switch action == "call" && origin == nil ? (arguments["tag"] ?? arguments["id"])?.content : nil {
        case .text(let label), .plain(let label):
            requests.append(.promise(arguments.adding(["do": Literal(action)]), label: label, who: name, node))
        default: perform(action, arguments, on: name, from: origin)
        }
    }

    func perform(_ action: String, _ arguments: [String: Literal], on name: String, from origin: CallSite?) {
        requests.append(.step(arguments.adding(["do": Literal(action)]), who: name, origin))
    }

    package func call(_ action: String, _ arguments: Settings, on node: NodeID) {
        guard let index = nodes[node].role?.action(named: action) else {
            return fail("\(nodes[node].name): it cannot '\(action)'", from: nil)
        }
        requests.append(.call(action: index, arguments, node))
    }

    package func settle() {
        guard ending == nil else { return }
        requests.append(.settle)
        guard let steered else { return rehearse() }
        // A callback that is bound before time passes must still hear of these calls.
        steered.watchSDKs()
        do { try handOverRequests(to: steered) } catch { fail(error, from: nil) }
    }

    package func answer(_ type: EventType, of node: NodeID, to question: () -> Void) -> NodeEvent? {
        // An earlier call must not give the answer.
        settle()
        func ask() {
            question()
            settle()
        }
        // Nodes that name one that is yet to come cannot answer, but the call stands.
        guard let present else {
            ask()
            return nil
        }
        return present.firstEvent(type, of: node, during: ask)
    }

    package func wait<Result>(within limit: Duration, from origin: CallSite, for result: () -> Result?)
        throws(SquallError) -> Result
    {
        if let result = try next(before: deadline(in: limit), from: origin, of: result) { return result }
        throw timeout(after: limit, from: origin)
    }

    /// Nil if there is no result by the end.
    func next<Result>(before end: Instant, from origin: CallSite, of result: () -> Result?) throws(SquallError)
        -> Result?
    {
        var found = result()
        guard found == nil, time <= end else { return found }
        try run(to: end, from: origin) {
            found = result()
            return found != nil
        }
        return found ?? result()
    }

    package func listen(
        to event: String, of node: NodeID, from origin: CallSite?, _ callback: @escaping (NodeEvent) -> Void
    ) -> BindingID {
        let (name, events) = (nodes[node].name, nodes[node].role?.events)
        if let type = events?.first(where: { $0.name == event }) {
            return add(.events(type, callback), in: type.kind, to: node)
        }
        if let known = events?.map(\.name) {
            fail("\(name): unknown event '\(event)'; \(Spelling.advice(for: event, among: known))", from: origin)
        }
        return BindingID(serial: nextSerial())
    }

    package func listen(
        toMessages name: String, on channel: String, of node: NodeID, _ callback: @escaping (String) -> Void
    ) -> BindingID {
        add(
            .messages(name: listeners.shared(name), channel: listeners.shared(channel), callback), in: .message,
            to: node)
    }

    private func add(_ interest: ListenerTable.Listener.Interest, in kind: EventKind, to node: NodeID) -> BindingID {
        let id = BindingID(serial: nextSerial())
        listeners.add(ListenerTable.Listener(id: id, kind: kind, interest: interest), to: node)
        steered?.watch(kind)
        return id
    }

    package func stopListening(_ id: BindingID, to node: NodeID) { listeners.remove(id, from: node) }

    package func nextSerial() -> Int {
        serial += 1
        return serial
    }

    package func inspect<M: Machine, Answer>(_ node: NodeID, _ read: (M, borrowing Context) -> Answer?) -> Answer? {
        // One that was added too late is not in the run.
        guard let present, node.index < present.topology.directory.count else { return nil }
        return present.run.inspect(node, read)
    }

    package func companion<Companion: AnyObject>(of node: NodeID, _ make: () -> Companion) -> Companion {
        nodes[node].companion(make)
    }
}
