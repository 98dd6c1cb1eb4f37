import SquallAnalysis
import SquallCore
import SquallModel
import SquallPrograms
import SquallSimulator

/// One run of a plan: wires the timeline to the simulator, and the simulator's records to all who read them.
package struct Run: ~Copyable {
    private let listeners: [any RunListener]
    private let bridge: (any RunBridge)?
    private let programs: ProgramSet?
    private let tellsViolations: Bool
    private let isAnalysed: Bool
    /// The only records that anyone but the analysis wants, or nil if there may be others.
    private var shared: Analysis.Spared?
    private var simulator: Simulator
    private var player: TimelinePlayer
    private var analysis: Analysis
    private var meshSampler: MeshSampler?
    /// The run may go up to this, but not through it. Only a bridge holds it back.
    private var horizon: Instant

    /// `progress` is told the run's time at the start and every few milliseconds of work, and may throw to abandon it.
    /// With a `bridge`, the run takes real time.
    package static func outcome(
        of plan: Plan, listeners: [any RunListener] = [], bridge: (any RunBridge)? = nil,
        detail: Analysis.Detail = .figures,
        progress: (Instant) throws -> Void
    ) rethrows -> Outcome {
        try outcome(of: plan, listeners: listeners, bridge: bridge, detail: detail) { time, _ in
            try progress(time)
        }
    }

    /// The same, where `progress` is also told how many records there have been.
    package static func outcome(
        of plan: Plan, listeners: [any RunListener], bridge: (any RunBridge)? = nil, detail: Analysis.Detail = .figures,
        work progress: (Instant, _ records: Int) throws -> Void
    ) rethrows -> Outcome {
        var taps = Taps()
        taps.traffic = detail.measures(plan)
        taps.triggers = plan.steps.compactMap { $0.trigger?.pattern.type.kind }.distinct
        taps.messages = plan.expectations.compactMap(\.eventKind).contains(where: \.describesMessage)
        taps.messagesOf = plan.steps.compactMap(\.trigger).filter(\.pattern.type.kind.describesMessage).map {
            ($0.nodes, $0.window.upperBound)
        }
        for listener in listeners { listener.tap(&taps) }
        taps.keepsPacketsApart = listeners.allSatisfy { $0.onlyEvents != nil }

        var run: Run
        do {
            let programs = try ProgramSet(plan)
            let simulator = try Simulator(
                plan.topology, seed: plan.seed, taps: taps, programs: programs?.machines ?? [:])
            run = Run(plan, simulator, taps, listeners, bridge, programs: programs, detail: detail)
        } catch {
            var outcome = Outcome()
            outcome.interruption = .invalid(error)
            return outcome
        }
        while true {
            try progress(run.simulator.now, run.analysis.recordCount)
            do throws(Outcome.Interruption) {
                guard try run.proceed() else { return run.finish(interruption: nil) }
            } catch {
                return run.finish(interruption: error)
            }
        }
    }

    private init(
        _ plan: Plan, _ simulator: consuming Simulator, _ taps: Taps, _ listeners: [any RunListener],
        _ bridge: (any RunBridge)?, programs: ProgramSet? = nil,
        detail: Analysis.Detail, isSteered: Bool = false
    ) {
        self.listeners = listeners
        self.bridge = bridge
        self.programs = programs
        self.simulator = simulator
        // Not read through `self`: after a closure has captured that, Swift 6.3 frees fields that are not yet set.
        let player = TimelinePlayer(plan, isSteered: isSteered)
        self.player = player
        analysis = Analysis(plan, reportsViolations: taps.violations || isSteered, detail: detail)
        meshSampler = detail == .chartData ? MeshSampler(plan) : nil
        tellsViolations = taps.violations
        isAnalysed = detail > .nothing
        let wanted = listeners.compactMap(\.onlyEvents)
        let sharesAll = wanted.count < listeners.count || taps.violations
        let events = (taps.triggers + wanted.joined()).distinct
        shared = sharesAll ? nil : Analysis.Spared(events: events, addresses: player.needsAddresses)
        horizon = bridge == nil ? .never : .start
        bridge?.attach(to: &self.simulator)
    }

    /// Does a slice of the work, and returns false at the end of the run.
    private mutating func proceed() throws(Outcome.Interruption) -> Bool {
        if bridge?.isStopped() == true { player.stop(at: simulator.now) }
        for _ in 0..<256 {
            // Steps go first at their instant, and each is carried out before the next.
            let (end, step) = (player.end, player.nextDue)
            let limit = min(step, end.next, horizon)
            if let sample = meshSampler?.nextDue, sample <= limit, sample <= end {
                try advance(toSampleAt: sample)
                continue
            }
            let hasArrived = try simulator.advance(before: limit)
            if hasArrived && limit == step && limit <= end {
                if player.needsAddresses { try readRecords() }
                try player.performNext(on: &simulator)
            }
            try readRecords()
            guard hasArrived, limit != step || limit > end else { continue }
            guard limit <= end, let bridge else { return false }
            bridge.deliver(to: &simulator)
            horizon = max(bridge.wait(until: min(simulator.nextDue, step, end.next)), limit.next)
            break
        }
        return true
    }

    /// It may fall short, as the simulator does.
    private mutating func advance(toSampleAt time: Instant) throws(Outcome.Interruption) {
        let hasArrived = try simulator.advance(before: time)
        try readRecords()
        if hasArrived { meshSampler?.look(at: simulator, analysis) }
    }

    private mutating func readRecords() throws(Outcome.Interruption) {
        // Also when a trigger ends the run, whose last packets may show why.
        defer { if !simulator.packets.isEmpty { sharePackets() } }
        if simulator.isCrowd, simulator.records.count > 64 { analysis.prefetch(for: simulator.records) }
        while true {
            if let shared {
                analysis.add(from: &simulator.records, sparing: shared, simulator.context.symbols)
            }
            guard !simulator.records.isEmpty else { break }
            try share(simulator.records.removeFirst())
        }

        if let obstacle = programs?.obstacle { throw .invalid(obstacle) }
        if let hang = simulator.context.hang { throw Outcome.Interruption.hung(hang) }
    }

    @inline(never) private mutating func share(_ record: Record) throws(Outcome.Interruption) {
        if isAnalysed { analysis.add(record, simulator.context.symbols) }
        for listener in listeners { listener.add(record, simulator.context.symbols) }
        if tellsViolations { tellViolations() }
        if player.needsAddresses, let address = record.address {
            player.applications.addresses[record.node] = address
        }
        if player.hasTriggers, case .event(let event) = record.body, simulator.pausesAfter(event.kind) {
            try player.notice(event, from: record.node, on: &simulator)
        }
    }

    @inline(never) private mutating func sharePackets() {
        for listener in listeners { listener.take(&simulator.packets) }
    }

    @inline(never) private mutating func tellViolations() {
        for violation in analysis.takeViolations() { for listener in listeners { listener.add(violation) } }
    }

    private mutating func finish(interruption: Outcome.Interruption?) -> Outcome {
        let lostTarget = bridge?.finish(&simulator)
        var outcome = analysis.finish(at: min(player.end, simulator.now), interruption: interruption ?? lostTarget)
        tellViolations()
        (outcome.lag, outcome.records) = (bridge?.lag, analysis.recordCount)
        programs?.complete(&outcome)
        let map = meshSampler?.finish(at: outcome.end, simulator, analysis)
        outcome.chartData?.map = map
        if outcome.interruption == nil { outcome.warnings += player.warnings }
        return outcome
    }
}

/// For a run that is given its steps as it goes, and ends when it is told to.
extension Run {
    /// The listeners hear of violations at the latest when it reaches a goal.
    package init(steering plan: Plan, listeners: [any RunListener], detail: Analysis.Detail) throws(Diagnostic) {
        var taps = Taps()
        for listener in listeners { listener.tap(&taps) }
        taps.keepsPacketsApart = listeners.allSatisfy { $0.onlyEvents != nil }
        let simulator = try Simulator(plan.topology, seed: plan.seed, taps: taps)
        self.init(plan, simulator, taps, listeners, nil, detail: detail, isSteered: true)
    }

    package var now: Instant { simulator.now }

    /// From now on it stops right after each event of this kind, and shows that to all listeners.
    package mutating func watch(_ kind: EventKind) {
        guard !simulator.pausesAfter(kind) else { return }
        simulator.pause(after: kind)
        shared?.events.append(kind)
    }

    /// `secrets` are all that are known with this step.
    package mutating func add(_ step: Step, masking secrets: Secrets) {
        if let trigger = step.trigger { watch(trigger.pattern.type.kind) }
        analysis.add(step)
        player.add(step, masking: secrets)
        for listener in listeners { listener.add(step, masking: secrets) }
    }

    /// The node's application does this action of its role now.
    package mutating func call(action: Int, with arguments: Settings, on node: NodeID) {
        player.add(Applications.Call(action: action, arguments: arguments), on: node, at: now)
    }

    /// Does a little of what is due before `goal`. Returns true once it is there, and has taken all steps up to it.
    package mutating func approach(_ goal: Instant) throws(Outcome.Interruption) -> Bool {
        let step = player.nextDue
        if let sample = meshSampler?.nextDue, sample <= min(step, goal) {
            try advance(toSampleAt: sample)
            return false
        }
        let hasArrived = try simulator.advance(before: min(step, goal))
        try readRecords()
        guard hasArrived else { return false }
        guard step > goal else {
            try player.performNext(on: &simulator)
            try readRecords()
            return false
        }
        analysis.reach(goal)
        tellViolations()
        return true
    }

    package mutating func checkOverdue() {
        analysis.checkOverdue()
        tellViolations()
    }

    package mutating func metrics() -> [Metric: Double] { analysis.metrics(at: now) }

    /// Ends it now. The plan has all the steps that were added.
    package mutating func end() -> (plan: Plan, outcome: Outcome) {
        var plan = player.plan
        plan.duration = now.sinceStart
        player.stop(at: now)
        return (plan, finish(interruption: nil))
    }

    package func name(of symbol: Symbol) -> Bytes { simulator.context.symbols[symbol] }

    package func describe(_ event: Event, as type: borrowing EventType) -> NodeEvent {
        NodeEvent(event, of: type, simulator.context.symbols)
    }

    package func inspect<M: Machine, Answer>(_ node: NodeID, _ read: (M, borrowing Context) -> Answer?) -> Answer? {
        guard let machine: M = simulator.machine(of: node) else { return nil }
        return read(machine, simulator.context)
    }
}
