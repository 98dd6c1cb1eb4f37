import SquallCore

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
        var announcement: Effect?
        if context.messagesHandled > 0 { processors[index].output.add(nil, at: handled) }

        // A short turn on one core must not overtake a long one on another, on a stream or in what the node reports.
        while !context.effects.isEmpty {
            let effect = context.effects.removeFirst()
            let due: Instant
            switch effect {
            // What the application asked for is on the books at once, before any core can act on it.
            case .listen, .connect, .finishSending, .didRead, .setTimer, .setStreamTimer, .note(.published),
                .note(.subscribed),
                .note(.unsubscribed):
                apply(effect, for: job.node)
                continue
            case .announce:
                announcement = effect
                continue
            case .emit(let event) where event.kind.describesMessage:
                due = handled
            case .send(let stream, _), .close(let stream), .abort(let stream):
                if case .send = effect { clock = clock + cpu.perSend }
                due = max(sockets[stream.slot].lastOutput, clock)
                sockets[stream.slot].lastOutput = due
                if let announcement = announcement.take() { processors[index].output.add(announcement, at: due) }
            case .emit, .note, .offer, .transmit:
                if case .transmit = effect { clock = clock + cpu.perSend }
                due = max(processors[index].lastOutput, clock)
                processors[index].lastOutput = due
            }
            processors[index].output.add(effect, at: due)
        }
        return clock
    }
}
