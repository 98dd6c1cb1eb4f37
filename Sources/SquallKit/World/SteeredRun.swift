import SquallCore
import SquallModel
import SquallRunner
import SquallScenario

/// A run that is given its steps as it goes, and stops at each event that a ``World`` listens for.
final class SteeredRun {
    private(set) var run: Run
    let topology: Topology
    /// The world's own faults, and then those that chaos drew.
    private(set) var faults: [World.Fault] = []
    private var steps: StepSource
    private let inbox: Inbox
    private let files: WorldFiles?
    private let warn: ([Diagnostic]) -> Void
    private var watchesSDKs: Bool = false
    /// Whether it has been given a fault that kills a process.
    private var mayCrash: Bool = false
    private var stepCount: Int = 0
    private var lastArguments: Settings = Settings()

    init(_ scenario: Scenario, _ plan: Plan, output: World.Output?, warn: @escaping ([Diagnostic]) -> Void)
        throws(SquallError)
    {
        let inbox = Inbox(plan.topology.directory)
        let files: WorldFiles?
        do {
            files = try output.map { try WorldFiles($0, plan) }
            let listeners: [any RunListener] = [inbox] + (files?.recorders ?? [])
            run = try Run(steering: plan, listeners: listeners, detail: files == nil ? .figures : .chartData)
        } catch let diagnostic as Diagnostic {
            throw SquallError([diagnostic])
        } catch {
            throw SquallError(["\(error)"])
        }
        topology = plan.topology
        steps = StepSource(for: scenario)
        self.inbox = inbox
        self.files = files
        self.warn = warn
    }

    func masking(_ problems: [String]) -> [String] { problems.map { steps.secrets.masking($0) } }

    // MARK: Steps

    /// Call it before any time has passed.
    func plan(_ planned: [World.Fault], _ chaos: World.Chaos?, seed: UInt64) throws(SquallError) {
        faults = planned
        if let chaos {
            let (drawn, diagnostics) = steps.draw(chaos: chaos.keys, until: chaos.end, seed: seed)
            guard !diagnostics.contains(where: { $0.severity == .error }) else { throw SquallError(diagnostics) }
            warn(diagnostics)
            faults += drawn.compactMap(World.Fault.init(drawn:))
        }
        for (index, fault) in faults.enumerated() {
            try add(fault.keys, named: Self.name(ofFault: index), for: fault.node, isDrawn: index >= planned.count)
        }
    }

    /// Returns the error of a promise's step that found its node crashed.
    @discardableResult func take(_ request: Request) throws(SquallError) -> NodeEvent? {
        switch request {
        case .promise(let keys, _, let who, let node):
            if mayCrash { return try performAlone(keys, for: who, node) }
            try perform(keys, for: who)
        case .step(let keys, let who, _): try perform(keys, for: who)
        case .call(let action, let arguments, let node): call(action: action, with: arguments, on: node)
        case .settle: try settle()
        }
        return nil
    }

    /// The error `crashed` names no call, so only taking the step by itself shows whose it is.
    private func performAlone(_ keys: [String: Literal], for name: String, _ node: NodeID) throws(SquallError)
        -> NodeEvent?
    {
        watchSDKs()
        watch(.error)
        try settle()
        let outer = inbox.question
        defer { inbox.question = outer }
        inbox.question = Inbox.Question(node: node, kind: .error)
        try perform(keys, for: name)
        try settle()
        guard let event = inbox.question?.answer else { return nil }
        let error = run.describe(event, as: EventType.error)
        return error["code"] == "crashed" ? error : nil
    }

    /// The step is due now, unless it waits for an event.
    private func perform(_ keys: [String: Literal], for node: String) throws(SquallError) {
        stepCount += 1
        let start = keys["when"] == nil ? Literal(run.now.sinceStart.duration) : nil
        try add(keys.adding(["at": start]), named: "call \(stepCount)", for: node, isDrawn: false)
    }

    private func call(action: Int, with arguments: Settings, on node: NodeID) {
        // A group reads one copy of arguments only once, and its members then share the bytes, as in a scenario.
        if !arguments.isSpeltAs(lastArguments) { lastArguments = arguments }
        run.call(action: action, with: lastArguments, on: node)
    }

    private func add(_ keys: [String: Literal], named name: String, for node: String, isDrawn: Bool) throws(SquallError)
    {
        let (step, diagnostics) = steps.step(keys.adding(["name": Literal(name)]), of: node, isDrawn: isDrawn)
        guard let step else { throw SquallError(diagnostics) }
        warn(diagnostics)
        if case .stop = step.operation { throw SquallError(["\(node): it cannot 'stop'; call the world's finish()"]) }
        if [.crash, .restart, .churn].contains(step.fault?.kind) { mayCrash = true }
        run.add(step, masking: steps.secrets)
    }

    private static func name(ofFault index: Int) -> String { "fault \(index + 1)" }

    // MARK: Events

    func watch(_ kind: EventKind) {
        guard !inbox.kinds.contains(kind) else { return }
        inbox.kinds.append(kind)
        run.watch(kind)
    }

    /// Watches every event but those of single messages on the wire.
    func watchSDKs() {
        guard !watchesSDKs else { return }
        watchesSDKs = true
        for type in topology.groups.flatMap(\.role.events) where !type.kind.describesMessage { watch(type.kind) }
    }

    /// Goes on to the next event that is watched. Returns nil once it is at `goal` with no step left to take.
    func nextEvent(before goal: Instant) throws(SquallError) -> (node: NodeID, event: Event)? {
        while inbox.events.isEmpty, try !approach(goal) {}
        return inbox.events.popFirst()
    }

    /// Takes the steps that are due now. Their events wait for ``nextEvent(before:)``.
    private func settle() throws(SquallError) { while try !approach(run.now) {} }

    /// The node's first event of this type while `work` is done.
    func firstEvent(_ type: EventType, of node: NodeID, during work: () -> Void) -> NodeEvent? {
        watch(type.kind)
        inbox.question = Inbox.Question(node: node, kind: type.kind)
        work()
        return inbox.question.take()?.answer.map { run.describe($0, as: type) }
    }

    private func approach(_ goal: Instant) throws(SquallError) -> Bool {
        do { return try run.approach(goal) } catch { throw SquallError([error.message]) }
    }

    // MARK: Results

    var metrics: Metrics { Metrics(run.metrics(), of: topology) }

    /// The first few violations of each rule, since this was last asked.
    func takeBrokenRules() -> [String] {
        inbox.isCheckingOverdue = true
        run.checkOverdue()
        inbox.isCheckingOverdue = false
        return masking(inbox.takeBroken())
    }

    /// Ends the run, and writes its files. `file` is that of the test.
    func finish(in file: String) -> World.Ending {
        let (plan, outcome) = run.end()
        var problems = masking(inbox.takeBroken())
        do { try files?.commit(plan, outcome, file: file) } catch { problems.append("\(error)") }
        warn(plan.secrets.masking(outcome).warnings)
        let firsts = Dictionary(outcome.faults.map { ($0.step, $0.first) }) { first, _ in first }
        let strikes = faults.indices.map { firsts[Self.name(ofFault: $0)] ?? nil }
        return World.Ending(metrics: Metrics(outcome.metrics, of: topology), problems: problems, strikes: strikes)
    }
}

extension Settings {
    /// Equality alone would take two spellings of a letter for one.
    fileprivate func isSpeltAs(_ other: Settings) -> Bool {
        func isASCII(_ value: Value) -> Bool {
            switch value {
            case .text(let text): text.utf8.allSatisfy { $0 < 0x80 }
            case .texts(let texts): texts.allSatisfy { isASCII(.text($0)) }
            default: false
            }
        }
        return self == other && values.values.allSatisfy(isASCII) && other.values.values.allSatisfy(isASCII)
    }
}
