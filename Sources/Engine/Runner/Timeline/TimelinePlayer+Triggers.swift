import SquallCore
import SquallModel
import SquallSimulator

/// The one way back from records to the simulator.
extension TimelinePlayer {
    /// Steps that never ran. Faults are left to the report of what each hit.
    var warnings: [Diagnostic] {
        // Under random faults, it is up to the seed whether an event comes.
        let isRandom = plan.steps.contains(where: \.isDrawn)
        let unmatched = triggers.states.filter { $0.firings == 0 && !isRandom }.map {
            (plan.steps[$0.step], "no event matched its 'when'")
        }
        let unreached = plan.steps.filter { if case .at(let time) = $0.timing.start { time > end } else { false } }
        return (unmatched + unreached.map { ($0, "the run was stopped at \(end)") }).filter { $0.0.fault == nil }.map {
            step, reason in
            Diagnostic(.warning, "this step never ran: \(reason)", at: step.position)
        }
    }

    /// The simulator has stopped right after the event, so a fault with no delay acts before anything that follows it.
    mutating func notice(_ event: Event, from node: NodeID, on simulator: inout Simulator) throws(Outcome.Interruption)
    {
        for (index, matches) in triggers.fired(by: event, on: node, at: simulator.now, simulator.context.symbols) {
            let trigger = triggers.states[index].trigger
            try simulator.countTurn(of: node)

            let (step, name) = (triggers.states[index].step, plan.topology.directory.name(of: node))
            var repetition = Repetition(step: step, random: random(forStep: step).named(name).numbered(matches))
            repetition.cause = Self.cause(event, of: trigger.pattern.type, on: name, simulator.context.symbols)
            repetition.actor = trigger.isReflex ? node : nil
            // A step that does not repeat by itself repeats by its trigger.
            if case .once = plan.steps[step].timing.pace {
                repetition.number =
                    !trigger.isReflex ? triggers.states[index].firings : trigger.nth == nil ? matches - 1 : 0
            }
            triggers.states[index].firings += 1
            do {
                try start(repetition, after: try trigger.delay.value(bindings(repetition, for: node)), on: &simulator)
            } catch {
                throw .invalid(error)
            }
        }
    }

    private mutating func start(_ repetition: Repetition, after delay: Interval, on simulator: inout Simulator)
        throws(Diagnostic)
    {
        let step = plan.steps[repetition.step]
        guard simulator.now + delay < step.timing.until else { return }
        if delay == .zero, step.fault != nil { return try begin(repetition, on: &simulator) }
        timers.add(.repetition(repetition), at: simulator.now + delay, rank: repetition.step)
    }

    /// A field that the event lacks reads as empty text.
    private static func cause(_ event: Event, of type: EventType, on node: String, _ symbols: borrowing SymbolTable)
        -> Bindings.Cause
    {
        let event = NodeEvent(event, of: type, symbols)
        return Bindings.Cause(node: node) { text in
            FieldPath(text, in: type).flatMap { event.value(of: $0.field).flatMap($0.value) }?.text ?? ""
        }
    }
}
