import SquallCore
import SquallModel
import SquallSimulator

/// Plays the timeline: works out who acts when, and leaves the acting to the applications and the faults.
struct TimelinePlayer {
    /// One repetition of a step.
    struct Repetition {
        let step: Int
        var random: RandomStream
        var number: Int = 0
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
        /// A call that a test has made, which has no step.
        case call(Applications.Call, NodeID)
        case undo(Undo)
        case churn(Churner)
    }

    private(set) var plan: Plan
    let needsAddresses: Bool
    /// The last moment of the run.
    private(set) var end: Instant
    /// By their names, so that adding a group changes no other's draws.
    private let groupKeys: [Int]
    var timers: TimerHeap<TimelineTask> = TimerHeap()
    var triggers: Triggers = Triggers()
    var applications: Applications
    var faults: Faults = Faults()

    /// One that `isSteered` is ready for any step to be added.
    init(_ plan: Plan, isSteered: Bool) {
        self.plan = plan
        end = plan.end
        groupKeys = plan.topology.directory.entries.map { Fingerprint($0.name).key }
        needsAddresses = isSteered || plan.steps.contains(where: \.hasRecipients)
        applications = Applications(plan, isSteered: isSteered)
        for index in plan.steps.indices { arm(step: index) }
    }

    var nextDue: Instant { timers.nextDue }
    var hasTriggers: Bool { !triggers.states.isEmpty }

    /// Unless it waits for an event, the step begins at its own start, which must not have passed.
    mutating func add(_ step: Step, masking secrets: Secrets) {
        plan.steps.append(step)
        plan.secrets = secrets
        arm(step: plan.steps.count - 1)
    }

    private mutating func arm(step index: Int) {
        switch plan.steps[index].timing.start {
        case .at(let time):
            timers.add(.repetition(Repetition(step: index, random: random(forStep: index))), at: time, rank: index)
        case .when(let trigger): triggers.add(trigger, ofStep: index)
        }
    }

    /// It comes after the steps that have been added so far.
    mutating func add(_ call: Applications.Call, on node: NodeID, at time: Instant) {
        timers.add(.call(call, node), at: time, rank: plan.steps.count - 1)
    }

    /// What is due at this instant still happens.
    mutating func stop(at time: Instant) { end = min(end, time) }

    func random(forStep index: Int) -> RandomStream {
        RandomStream(seed: plan.seed).named("steps").named(plan.steps[index].name)
    }

    /// Performs the task that is due now.
    mutating func performNext(on simulator: inout Simulator) throws(Outcome.Interruption) {
        let (place, task) = timers.removeFirst()
        do {
            switch task {
            case .repetition(let repetition): try begin(repetition, on: &simulator)
            case .turns(let repetition, let nodes, let position, let start):
                try takeTurn(position, of: nodes, repetition, since: start, in: place, on: &simulator)
            case .beat(let repetition, let node): try beat(repetition, node, on: &simulator)
            case .call(let call, let node): applications.perform(call, on: node, &simulator)
            case .undo(let undo): perform(undo, on: &simulator)
            case .churn(let churner): advance(churner, on: &simulator)
            }
        } catch {
            throw .invalid(error)
        }
    }

    mutating func begin(_ repetition: Repetition, on simulator: inout Simulator) throws(Diagnostic) {
        let (step, now) = (plan.steps[repetition.step], simulator.now)
        var repetition = repetition
        let nodes = try chooseNodes(for: &repetition)
        let place = timers.place(at: now, rank: repetition.step)
        switch step.timing.pace {
        case .once:
            break
        case .every(let period):
            var next = repetition
            next.number += 1
            schedule(.repetition(next), next, at: now + period)
        case .poisson:
            let isFixed = repetition.actor != nil || step.who.isConstant && !step.who.sample.isRandom
            for (position, node) in nodes.enumerated() {
                var process = repetition
                process.random = isFixed ? random(of: node, in: repetition) : repetition.random.numbered(position)
                scheduleBeat(
                    process, isFixed ? node : nil, after: now + step.timing.spread.share(position, of: nodes.count))
            }
            return
        }
        if !nodes.isEmpty { try takeTurn(0, of: nodes, repetition, since: now, in: place, on: &simulator) }
    }

    func random(of node: NodeID, in repetition: Repetition) -> RandomStream {
        repetition.random.named(plan.topology.directory.name(of: node))
    }

    func bindings(_ repetition: Repetition, for node: NodeID?) -> Bindings {
        let place = node.map(plan.topology.directory.locate)
        return Bindings(
            index: place?.member, repetition: repetition.number, cause: repetition.cause,
            random: repetition.random.numbered(place.map { groupKeys[$0.group] } ?? 0))
    }

    private func chooseNodes(for repetition: inout Repetition) throws(Diagnostic) -> NodeSet {
        if let actor = repetition.actor { return NodeSet(actor) }
        return try plan.steps[repetition.step].who.value(bindings(repetition, for: nil)).draw(using: &repetition.random)
    }

    private mutating func schedule(_ task: TimelineTask, _ repetition: Repetition, at time: Instant) {
        let step = plan.steps[repetition.step]
        if repetition.number < step.timing.times, time < step.timing.until {
            timers.add(task, at: time, rank: repetition.step)
        }
    }

    private mutating func takeTurn(
        _ position: Int, of nodes: NodeSet, _ repetition: Repetition, since start: Instant, in place: TimerKey,
        on simulator: inout Simulator
    ) throws(Diagnostic) {
        var repetition = repetition
        let spread = plan.steps[repetition.step].timing.spread
        if case .stop = plan.steps[repetition.step].operation { return stop(at: start) }
        // A fault that is not spread out strikes all its nodes before any of them can react.
        if case .fault = plan.steps[repetition.step].operation, spread == .zero {
            for node in nodes { try act(node, among: nodes, &repetition, on: &simulator) }
            return
        }
        try act(nodes[position], among: nodes, &repetition, on: &simulator)
        guard position + 1 < nodes.count else { return }
        var place = place
        place.time = start + spread.share(position + 1, of: nodes.count)
        timers.add(.turns(repetition, nodes, position: position + 1, start: start), in: place)
    }

    private mutating func beat(_ repetition: Repetition, _ fixed: NodeID?, on simulator: inout Simulator)
        throws(Diagnostic)
    {
        var repetition = repetition
        let nodes =
            if let fixed { NodeSet(fixed) } else {
                try chooseNodes(for: &repetition).sample(1, using: &repetition.random)
            }
        for node in nodes { try act(node, among: nodes, &repetition, on: &simulator) }
        (repetition.number, repetition.farSide) = (repetition.number + 1, nil)
        scheduleBeat(repetition, fixed, after: simulator.now)
    }

    private mutating func scheduleBeat(_ repetition: Repetition, _ node: NodeID?, after time: Instant) {
        let timing = plan.steps[repetition.step].timing
        guard case .poisson(let mean, let ramp) = timing.pace else { return }
        var (repetition, time) = (repetition, time)
        // A ramp thins the beats of its highest rate.
        repeat {
            time = time + repetition.random.exponential(mean: mean)
        } while time < timing.until && ramp.map { repetition.random.chance($0.share(at: time)) } == false
        schedule(.beat(repetition, node), repetition, at: time)
    }
}
