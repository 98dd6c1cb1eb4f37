import SquallCore
import SquallModel

/// The CPU model. A machine takes its turn when a core is free, and its output leaves as the work is paid for.
extension Simulator {
    /// Releases the output that is due, or else starts the next turn.
    mutating func runProcessor(of node: NodeID) throws(Outcome.Interruption) {
        let (index, now) = (Int(hosts[node.index].processor), now)
        if processors[index].release(at: now, into: &context.effects) {
            // As the effects of a turn, between any two of which a trigger can come.
            (context.node, turnIncarnation) = (node, hosts[node.index].incarnation)
        } else if let job = processors[index].takeJob() {
            try work(on: job, processor: index)
        }
        let due = processors[index].nextDue(at: now)
        guard due > now else { return post(.resume, to: node) }
        recordBusyCores(of: node)
        if processors[index].alarm.set(due) { wheel.insert(.processor(node: Int32(node.index)), at: due) }
    }

    /// Has the node's processor follow a freeze, a thaw or a crash.
    mutating func updateProcessor(of node: NodeID) {
        let (index, now) = (Int(hosts[node.index].processor), now)
        guard index >= 0 else { return }
        recordBusyCores(of: node)
        switch hosts[node.index].condition {
        case .frozen: processors[index].freeze(at: now)
        case .running: processors[index].thaw(at: now)
        case .crashed: processors[index] = Processor(processors[index].cpu)
        }
    }

    private mutating func recordBusyCores(of node: NodeID) {
        let index = Int(hosts[node.index].processor)
        let count = hosts[node.index].condition == .running ? processors[index].cores.busyCount : 0
        let change = count - processors[index].recordedCores
        processors[index].recordedCores = count
        if change != 0 { record(.busyCores(change: change), on: node) }
    }

    /// Takes the turn, and leaves its output with the processor.
    private mutating func work(on job: Job, processor index: Int) throws(Outcome.Interruption) {
        let (cpu, now) = (processors[index].cpu, now)
        context.messagesHandled = 0
        try takeTurn(job)
        let handling = cpu.timeToTake(job.work) + cpu.timeToHandle(messages: context.messagesHandled)

        var output: [Effect] = []
        while !context.effects.isEmpty {
            let effect = context.effects.removeFirst()
            if effect.lane == .immediate { apply(effect, for: job.node) } else { output.append(effect) }
        }
        processors[index].pay(handling, thenFor: output, at: now)
    }
}

extension CPU {
    fileprivate func timeToTake(_ work: Job.Work) -> Interval {
        switch work {
        case .input(.accepted): perAccept
        case .input(.received(_, let bytes)), .radio(.received(_, let bytes)): timeToCopy(bytes.count)
        default: .zero
        }
    }
}
