import SquallCore
import SquallSimulator

/// Plays the timeline: works out who acts when, and leaves the acting to the applications and the faults.
struct TimelinePlayer {
    /// One repetition of a step.
    struct Repetition {
        let step: Int
        var random: RandomStream
        var repetition: Int = 0
        var cause: Bindings.Cause?
        /// For a step that nodes take in answer to their own events: the one that does.
        var actor: NodeID?
        /// The other side of a partition, kept for the repetition's further nodes.
        var farSide: NodeSet?
    }

    /// Boxed, so that the timer heap has little to move.
    indirect enum TimelineTask {
        case repetition(Repetition)
        /// The turns of a repetition's nodes, from `position` on.
        case turns(Repetition, NodeSet, position: Int, start: Instant)
        /// The next beat of one Poisson process. With no node, each beat draws one.
        case beat(Repetition, NodeID?)
        case undo(Undo)
        case churn(Churner)
    }

    private(set) var plan: Plan
    let hasTriggers: Bool
    let needsAddresses: Bool
    /// The last moment of the run.
    private(set) var end: Instant
    /// By their names, so that adding a group changes no other's draws.
    private let groupKeys: [Int]
    var timerHeap: TimerHeap<TimelineTask> = TimerHeap()
    var triggers: [TriggerState]
    var applications: Applications
    var faults: Faults = Faults()

    /// One that `isSteered` is ready for any step to be added.
    init(_ plan: Plan, isSteered: Bool) {
        self.plan = plan
        end = plan.end
        triggers = plan.steps.indices.compactMap { index in
            plan.steps[index].trigger.map { TriggerState(step: index, trigger: $0) }
        }
        groupKeys = plan.topology.directory.entries.map { Fingerprint($0.name).key }
        hasTriggers = !triggers.isEmpty
        needsAddresses = isSteered || plan.steps.contains(where: \.hasRecipients)
        applications = Applications(plan, isSteered: isSteered)
        for (index, step) in plan.steps.enumerated() {
            if case .at(let time) = step.timing.start {
                timerHeap.add(
                    .repetition(Repetition(step: index, random: random(forStep: index))), at: time, rank: index)
            }
        }
    }

    var nextDue: Instant { timerHeap.nextDue }

    /// The step begins at this time, whatever its own start.
    mutating func add(_ step: Step, at time: Instant) {
        let index = plan.steps.count
        plan.steps.append(step)
        timerHeap.add(.repetition(Repetition(step: index, random: random(forStep: index))), at: time, rank: index)
    }

    /// What is due at this instant still happens.
    mutating func stop(at time: Instant) { end = min(end, time) }

    func random(forStep index: Int) -> RandomStream {
        RandomStream(seed: plan.seed).named("steps").named(plan.steps[index].name)
    }

    /// Performs the cue that is due now.
    mutating func performNext(on simulator: inout Simulator) throws(Outcome.Interruption) {
        let (place, cue) = timerHeap.removeFirst()
        do {
            switch cue {
            case .repetition(let occasion): try begin(occasion, on: &simulator)
            case .turns(let occasion, let nodes, let position, let start):
                try takeTurn(position, of: nodes, occasion, since: start, in: place, on: &simulator)
            case .beat(let occasion, let node): try beat(occasion, node, on: &simulator)
            case .undo(let undo): perform(undo, on: &simulator)
            case .churn(let churner): advance(churner, on: &simulator)
            }
        } catch {
            throw .invalid(error)
        }
    }

    mutating func begin(_ occasion: Repetition, on simulator: inout Simulator) throws(Diagnostic) {
        let (step, now) = (plan.steps[occasion.step], simulator.now)
        var occasion = occasion
        let nodes = try cast(&occasion)
        let place = timerHeap.place(at: now, rank: occasion.step)
        switch step.timing.pace {
        case .once:
            break
        case .every(let period):
            var next = occasion
            next.repetition += 1
            schedule(.repetition(next), next, at: now + period)
        case .poisson:
            let isFixed = occasion.actor != nil || step.who.isConstant && !step.who.sample.isRandom
            for (position, node) in nodes.enumerated() {
                var process = occasion
                process.random = isFixed ? random(of: node, in: occasion) : occasion.random.numbered(position)
                scheduleBeat(
                    process, isFixed ? node : nil, after: now + step.timing.spread.share(position, of: nodes.count))
            }
            return
        }
        if !nodes.isEmpty { try takeTurn(0, of: nodes, occasion, since: now, in: place, on: &simulator) }
    }

    func random(of node: NodeID, in occasion: Repetition) -> RandomStream {
        occasion.random.named(plan.topology.directory.name(of: node))
    }

    func bindings(_ occasion: Repetition, for node: NodeID?) -> Bindings {
        let place = node.map(plan.topology.directory.locate)
        return Bindings(
            index: place?.member, repetition: occasion.repetition, cause: occasion.cause,
            random: occasion.random.numbered(place.map { groupKeys[$0.group] } ?? 0))
    }

    private func cast(_ occasion: inout Repetition) throws(Diagnostic) -> NodeSet {
        if let actor = occasion.actor { return NodeSet(actor) }
        return try plan.steps[occasion.step].who.value(bindings(occasion, for: nil)).draw(using: &occasion.random)
    }

    private mutating func schedule(_ cue: TimelineTask, _ occasion: Repetition, at time: Instant) {
        let step = plan.steps[occasion.step]
        if occasion.repetition < step.timing.times, time < step.timing.until {
            timerHeap.add(cue, at: time, rank: occasion.step)
        }
    }

    private mutating func takeTurn(
        _ position: Int, of nodes: NodeSet, _ occasion: Repetition, since start: Instant, in place: TimerKey,
        on simulator: inout Simulator
    ) throws(Diagnostic) {
        var occasion = occasion
        let spread = plan.steps[occasion.step].timing.spread
        if case .stop = plan.steps[occasion.step].operation { return stop(at: start) }
        // A fault that is not spread out strikes all its nodes before any of them can react.
        if case .fault = plan.steps[occasion.step].operation, spread == .zero {
            for node in nodes { try act(node, among: nodes, &occasion, on: &simulator) }
            return
        }
        try act(nodes[position], among: nodes, &occasion, on: &simulator)
        guard position + 1 < nodes.count else { return }
        var place = place
        place.time = start + spread.share(position + 1, of: nodes.count)
        timerHeap.add(.turns(occasion, nodes, position: position + 1, start: start), in: place)
    }

    private mutating func beat(_ occasion: Repetition, _ fixed: NodeID?, on simulator: inout Simulator)
        throws(Diagnostic)
    {
        var occasion = occasion
        let nodes = if let fixed { NodeSet(fixed) } else { try cast(&occasion).sample(1, using: &occasion.random) }
        for node in nodes { try act(node, among: nodes, &occasion, on: &simulator) }
        (occasion.repetition, occasion.farSide) = (occasion.repetition + 1, nil)
        scheduleBeat(occasion, fixed, after: simulator.now)
    }

    private mutating func scheduleBeat(_ occasion: Repetition, _ node: NodeID?, after time: Instant) {
        let timing = plan.steps[occasion.step].timing
        guard case .poisson(let mean, let ramp) = timing.pace else { return }
        var (occasion, time) = (occasion, time)
        // A ramp thins the beats of its highest rate.
        repeat {
            time = time + occasion.random.exponential(mean: mean)
        } while time < timing.until && ramp.map { occasion.random.chance($0.share(at: time)) } == false
        schedule(.beat(occasion, node), occasion, at: time)
    }
}
