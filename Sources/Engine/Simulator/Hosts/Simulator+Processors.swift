import SquallCore
import SquallModel

/// The CPU model. A machine takes its turn when a core is free, and its output leaves as the work is paid for.
extension Simulator {
    /// Releases the output that is due, or else starts the next turn.
    mutating func runProcessor(of node: NodeID) throws(Outcome.Interruption) {
        let index = Int(hosts[node.index].processor)
        let clock = processors[index].clock(at: now)
        if processors[index].output.nextDue <= clock {
            // As the effects of a turn, between any two of which a trigger can come.
            (context.node, turnIncarnation) = (node, hosts[node.index].incarnation)
            while processors[index].output.nextDue <= clock {
                if let effect = processors[index].output.removeFirst().task { context.effects.append(effect) }
            }
        } else if let core = processors[index].idleCore(at: clock), let job = processors[index].backlog.popFirst() {
            let end = try work(on: job, from: clock, processor: index)
            processors[index].occupy(core, until: end)
        }
        let due = processors[index].nextDue
        if due <= now {
            post(.resume, to: node)
        } else if processors[index].alarm.set(due) {
            wheel.insert(.processor(node: Int32(node.index)), at: due)
        }
    }

    /// Takes the turn, schedules its output, and returns when the work is done.
    private mutating func work(on job: Job, from start: Instant, processor index: Int) throws(Outcome.Interruption)
        -> Instant
    {
        let cpu = processors[index].cpu
        var clock = start
        if case .input(.accepted) = job.work { clock = clock + cpu.perAccept }
        context.messagesHandled = 0
        try takeTurn(job)
        for _ in 0..<context.messagesHandled { clock = clock + cpu.perMessage }

        // `sent` and `received` exist only for a listener, so they may wake the processor only when it wakes anyway.
        let handled = clock
        var announcements: [Effect] = []
        if context.messagesHandled > 0 { processors[index].output.add(nil, at: handled) }

        // A short turn on one core must not overtake a long one on another, on a stream or in what the node reports.
        while !context.effects.isEmpty {
            let effect = context.effects.removeFirst()
            let due: Instant
            switch effect {
            case .note(let note) where note.isImmediate:
                apply(effect, for: job.node)
                continue
            case .listen, .stopListening, .connect, .finishSending, .didRead, .keepAlive, .setTimer, .setStreamTimer,
                .hop, .pause:
                apply(effect, for: job.node)
                continue
            case .announce:
                announcements.append(effect)
                continue
            case .emit(let event) where event.kind.describesMessage:
                due = handled
            case .send(let stream, _), .close(let stream), .abort(let stream), .hangUp(let stream), .serverHello(let stream):
                if case .send = effect { clock = clock + cpu.perSend }
                // Bytes may rest on what an event tells of, as a reply does on a write.
                due = max(sockets[stream.slot].lastOutput, processors[index].lastEvent, clock)
                sockets[stream.slot].lastOutput = due
            case .emit, .note, .rely, .offer, .transmit:
                if case .transmit = effect { clock = clock + cpu.perSend }
                due = max(processors[index].lastOutput, clock)
                processors[index].lastOutput = due
                if case .emit = effect { processors[index].lastEvent = due }
            }
            if effect.isWrite {
                for announcement in announcements { processors[index].output.add(announcement, at: due) }
                announcements = []
            }
            processors[index].output.add(effect, at: due)
        }
        return clock
    }
}

extension Effect {
    fileprivate var isWrite: Bool {
        switch self {
        case .send, .close, .abort, .transmit: true
        default: false
        }
    }
}
