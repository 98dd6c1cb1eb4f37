import SquallCore

/// The CPU model. A machine takes its turn when a core is free, and its output leaves as the work is paid for.
extension Simulator {
    mutating func runBacklog(of node: NodeID) throws(Outcome.Interruption) {
        let index = Int(hosts[node.index].processor)
        guard let core = processors[index].idleCore(at: now), let job = processors[index].backlog.popFirst() else {
            return
        }
        let cpu = processors[index].cpu
        var clock = now
        if case .input(.accepted) = job.work { clock = clock + cpu.perAccept }
        context.messagesHandled = 0
        try takeTurn(job)
        for _ in 0..<context.messagesHandled { clock = clock + cpu.perMessage }

        var announced = false
        while !context.effects.isEmpty {
            let effect = context.effects.removeFirst()
            switch effect {
            // A publish must be on the books before any core can send it.
            case .listen, .connect, .setTimer, .setStreamTimer, .note(.published):
                apply(effect, for: node)
            case .announce(let stream, _), .send(let stream, _):
                // An announcement pays for the send that follows it, so that nothing comes between the two.
                if !announced { clock = clock + cpu.perSend }
                if case .announce = effect { announced = true } else { announced = false }
                release(effect, on: stream, of: node, at: clock)
            case .close(let stream), .abort(let stream):
                release(effect, on: stream, of: node, at: clock)
            case .emit, .note:
                processors[index].lastOutput = max(processors[index].lastOutput, clock)
                post(.effect(effect), to: node, at: processors[index].lastOutput)
            }
        }
        processors[index].occupy(core, until: clock)
        post(.resume, to: node, at: clock)
        if !processors[index].backlog.isEmpty { post(.resume, to: node) }
    }

    /// A short turn on one core must not overtake, on the same stream, a long one on another.
    private mutating func release(_ effect: Effect, on stream: StreamID, of node: NodeID, at time: Instant) {
        sockets[stream.slot].lastOutput = max(sockets[stream.slot].lastOutput, time)
        post(.effect(effect), to: node, at: sockets[stream.slot].lastOutput)
    }
}
