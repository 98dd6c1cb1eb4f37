import SquallCore
import SquallModel

/// The simulator's side of the boundary: it gives machines their turns, and carries out their effects.
extension Simulator {
    /// Has the node perform one of its role's actions, as soon as it can. A real peer takes no orders.
    package mutating func perform(action: Int, with arguments: Settings, on node: NodeID, isRepeat: Bool = false) {
        guard !hosts[node.index].isReal || hosts[node.index].isProgram else { return }
        post(.call(Job.Call(action: action, arguments: arguments, due: now, isRepeat: isRepeat)), to: node)
    }

    /// Before the run, gives the node a machine that stands in for a real peer: a group of one, with one action.
    package mutating func replaceMachine(of node: NodeID, with placeholder: MachineGroup) {
        hosts[node.index].group = Int32(groups.count)
        hosts[node.index].member = 0
        hosts[node.index].processor = -1
        hosts[node.index].isReal = true
        hosts[node.index].isProxy = false
        groups.append(placeholder)
    }

    /// Gives such a machine a turn.
    package mutating func prompt(_ node: NodeID) {
        post(.call(Job.Call(action: 0, arguments: Settings(), due: now)), to: node)
    }

    /// After the run, lets go of all that such a machine holds.
    package mutating func discardMachine(of node: NodeID) { groups[Int(hosts[node.index].group)].wipe(0) }

    /// A copy, for a test to look at.
    package func machine<M: Machine>(of node: NodeID) -> M? {
        groups[Int(hosts[node.index].group)].machine(Int(hosts[node.index].member))
    }

    /// Emits an event on behalf of the node's application.
    package mutating func emit(on node: NodeID, _ make: (inout Context) -> Event) {
        apply(.emit(make(&context)), for: node)
    }

    package mutating func note(_ note: Note, on node: NodeID) { record(.note(note), on: node) }

    @inline(__always) mutating func post(_ work: consuming Job.Work, to node: NodeID) {
        ready.append(Job(node: node, incarnation: hosts[node.index].incarnation, work: work))
    }

    /// A turn for a process that is running and holds the stream, with bytes that TCP counts as read already.
    @inline(always) mutating func give(read bytes: Bytes, on stream: StreamID, to node: NodeID) throws(Outcome
        .Interruption)
    {
        let host = try beginTurn(of: node)
        if context.streams.isOpen(stream) {
            groups[Int(host.pointee.group)].give(bytes, on: stream, to: Int(host.pointee.member), &context)
        }
        endTurn(of: host)
    }

    /// Radios give most of the turns of a mesh, so theirs go by the shortest way.
    @inline(never) mutating func doNextJob() throws(Outcome.Interruption) {
        let node = ready.first.node
        guard case .radio(let input) = ready.first.work, hosts[node.index].processor < 0,
            hosts[node.index].condition == .running, hosts[node.index].incarnation == ready.first.incarnation
        else { return try route(ready.removeFirst()) }
        _ = ready.removeFirst()
        let host = try beginTurn(of: node)
        give(input, to: node)
        endTurn(of: host)
    }

    @inline(never) mutating func route(_ job: Job) throws(Outcome.Interruption) {
        let node = job.node
        guard job.incarnation == hosts[node.index].incarnation, hosts[node.index].condition != .crashed else {
            return discard(job)
        }
        guard hosts[node.index].condition == .running else { return frozen[node, default: []].append(job) }
        let processor = Int(hosts[node.index].processor)
        switch job.work {
        case .effect(let effect):
            apply(effect, for: node)
        case .resume:
            try runProcessor(of: node)
        case .input, .radio, .timer, .call, .clientHello:
            guard processor >= 0 else { return try takeTurn(job) }
            processors[processor].backlog.append(job)
            post(.resume, to: node)
        }
    }

    /// Drops the job of a process that has died.
    mutating func discard(_ job: Job) {
        if case .effect(.connect(let stream, _)) = job.work { context.streams.release(stream) }
    }

    /// Carries out the effects of the turn just taken, until the run pauses or the records are to be read.
    @inline(__always) mutating func applyEffects() throws(Outcome.Interruption) {
        let node = context.node
        // A triggered fault may have stopped the process since its turn.
        guard hosts[node.index].incarnation == turnIncarnation, hosts[node.index].condition == .running else {
            return try routeNextEffect()
        }
        repeat {
            switch context.effects.heads.first.kind {
            case .send, .sendCopy:
                sendCopies()
            case .emit:
                _ = context.effects.heads.removeFirst()
                emit(context.effects.events.removeFirst(), on: node)
            case .other:
                _ = context.effects.heads.removeFirst()
                apply(context.effects.others.removeFirst(), for: node)
            }
        } while !context.effects.isEmpty && !isPaused && records.count < Self.batchSize
    }

    @inline(never) private mutating func routeNextEffect() throws(Outcome.Interruption) {
        try route(Job(node: context.node, incarnation: turnIncarnation, work: .effect(context.effects.removeFirst())))
    }

    /// Carries out the next send, and those of the same bytes that follow it.
    @inline(never) private mutating func sendCopies() {
        if context.effects.heads.first.kind == .send { context.effects.payloads.advance() }
        let bytes = context.effects.payloads.current
        repeat {
            if isCrowd, context.effects.count > 16 { prefetchForComingSends() }
            write(bytes, on: context.effects.heads.removeFirst().stream.slot)
        } while !context.effects.isEmpty && context.effects.heads.first.kind == .sendCopy
            && records.count < Self.batchSize
    }

    @inline(__always) private mutating func emit(_ event: consuming Event, on node: NodeID) {
        if pausesAfter(event.kind) { isPaused = true }
        records.append(event, on: node, at: now)
    }

    // MARK: Turns

    mutating func takeTurn(_ job: Job) throws(Outcome.Interruption) {
        let node = job.node
        let host = try beginTurn(of: node)
        let (group, member) = (Int(host.pointee.group), Int(host.pointee.member))
        switch job.work {
        case .input(let input):
            give(input)
        case .radio(let input):
            give(input, to: node)
        case .timer(let number):
            guard timers[Int(hosts[node.index].firstTimer) + Int(number)].alarm.claim(at: now) else { break }
            groups[group].fireTimer(member, number, &context)
        case .call(let call):
            (context.due, context.isRepeating) = (call.due, call.isRepeat)
            if !hosts[node.index].isReal { record(.note(.commanded), on: node) }
            groups[group].perform(member, call.action, call.arguments, &context)
        case .clientHello(let stream):
            if context.streams.isOpen(stream) { context.effects.append(.serverHello(stream)) }
        case .effect, .resume:
            break
        }
        endTurn(of: host)
    }

    @inline(always) private mutating func beginTurn(of node: NodeID) throws(Outcome.Interruption)
        -> UnsafeMutablePointer<Host>
    {
        try countTurn(of: node)
        let host = hosts.address(of: node.index)
        turnIncarnation = host.pointee.incarnation
        context.node = node
        context.due = now
        context.skew = host.pointee.skew
        context.random = host.pointee.machineRandom
        if !describing.isEmpty { context.describesMessages = now < describing[node.index] }
        return host
    }

    private mutating func endTurn(of host: UnsafeMutablePointer<Host>) { host.pointee.machineRandom = context.random }

    private mutating func give(_ input: Input) {
        guard admit(input) else { return }
        let node = context.node.index
        groups[Int(hosts[node].group)].handle(Int(hosts[node].member), input, &context)
        // Unless the host's streams have a half-closed state, the end of one side ends both.
        if case .closed(let stream, let reason) = input, reason != .finished || !hosts[node].halfCloses {
            context.close(stream)
        }
    }

    @inline(__always) private mutating func give(_ input: RadioInput, to node: NodeID) {
        // The machine may have stopped its radio since.
        if case .linked(let link) = input, air.side(of: node, on: link) == nil { return }
        record(.radio(input), on: node)
        groups[Int(hosts[node.index].group)].handleRadio(Int(hosts[node.index].member), input, &context)
    }

    /// Does the kernel's part of an input, and says whether the machine is still to hear of it.
    private mutating func admit(_ input: Input) -> Bool {
        guard let stream = input.stream else { return true }
        guard context.streams.exists(stream) else { return false }
        switch input {
        case .received(_, let bytes):
            if !hosts[context.node.index].isReal, sockets[stream.slot].isReading { didRead(bytes.count, on: stream) }
        case .accepted:
            leaveAcceptQueue(stream)
        case .expired:
            guard sockets[stream.slot].streamAlarm.claim(at: now) else { return false }
        case .started, .opened, .writable, .closed, .reachability:
            break
        }
        return context.streams.isOpen(stream)
    }

    @inline(never) private mutating func leaveAcceptQueue(_ stream: StreamID) {
        listeners[listening(for: sockets[stream.slot].flow.source)]?.waiting -= 1
    }

    @inline(__always) private mutating func didRead(_ count: Int, on stream: StreamID) {
        sockets[stream.slot].tcp.didRead(count, at: now, &tcp)
        if !tcp.segments.isEmpty { flush(stream.slot) }
    }

    /// Counts work that takes no time against the node, to notice a run that is stuck.
    @inline(__always) package mutating func countTurn(of node: NodeID) throws(Outcome.Interruption) {
        hosts[node.index].turns = hosts[node.index].lastTurn == now ? hosts[node.index].turns + 1 : 1
        hosts[node.index].lastTurn = now
        // A real peer's host may have any number of connections, and does nothing without real time passing.
        guard hosts[node.index].turns <= turnLimit || hosts[node.index].isReal else {
            throw stall(of: node)
        }
    }

    @inline(never) private func stall(of node: NodeID) -> Outcome.Interruption {
        .stalled(node: directory.name(of: node), at: now)
    }

    // MARK: Effects

    mutating func apply(_ effect: consuming Effect, for node: NodeID) {
        switch consume effect {
        case .send(let stream, let bytes):
            write(bytes, on: stream.slot)
        case .emit(let event), .announce(let event):
            emit(event, on: node)
        case .note(let note):
            if case .disconnected(deliberately: false) = note { backdateLoss(of: node) }
            guard splices.isEmpty else { return record(.note(lookingPastProxies(note, from: node)), on: node) }
            record(.note(note), on: node)
        case .hop(let hop, let stream):
            // A server behind a proxy writes and reads what its client reads and writes.
            note(.hop(hop, context.streams.origins[stream.slot]?.reversed ?? sockets[stream.slot].flow), on: node)
        case .rely(let server, let stream):
            rely(node, on: server, through: stream)
        case .hangUp(let stream):
            hangUp(stream.slot)
        case .listen(let port, let acceptQueue):
            listen(at: Endpoint(node, port: port), acceptQueue: acceptQueue)
        case .stopListening(let port):
            stopListening(at: Endpoint(node, port: port))
        case .keepAlive(let stream, let keepAlive):
            setKeepAlive(keepAlive, on: stream)
        case .pause:
            isPaused = true
        case .connect(let stream, let remote):
            connect(stream, from: node, to: remote)
        case .close(let stream):
            letGo(of: stream.slot, aborting: false)
        case .abort(let stream):
            letGo(of: stream.slot, aborting: true)
        case .finishSending(let stream):
            hangUp(stream.slot)
            sockets[stream.slot].tcp.finishSending(at: now, &tcp)
            flush(stream.slot)
        case .serverHello(let stream):
            guard context.streams.exists(stream) else { break }
            send(.serverHello, on: stream.slot)
            flush(stream.slot)
        case .didRead(let stream, let count):
            didRead(count, on: stream)
        case .setReading(let stream, let isReading):
            sockets[stream.slot].isReading = isReading
            if isReading { didRead(sockets[stream.slot].tcp.unread, on: stream) }
        case .splice(let accepted, let dialled):
            splice(accepted, to: dialled)
        case .offer(let service):
            offer(service, on: node)
        case .transmit(let link, let message):
            transmit(message, on: link, by: node)
        case .setTimer(let number, let deadline):
            setTimer(number, of: node, to: max(deadline, now))
        case .setStreamTimer(let stream, let deadline):
            let deadline = max(deadline, now)
            if sockets[stream.slot].streamAlarm.set(deadline) {
                wheel.insert(.streamTimer(Int32(stream.slot)), at: deadline)
            }
        }
    }

    private mutating func setTimer(_ number: UInt8, of node: NodeID, to deadline: Instant) {
        if hosts[node.index].firstTimer < 0 {
            guard deadline != .never else { return }
            hosts[node.index].firstTimer = Int32(timers.count)
            for _ in 0..<groups[Int(hosts[node.index].group)].timerCount { timers.append(NodeTimer(node: node)) }
        }
        let index = hosts[node.index].firstTimer + Int32(number)
        if timers[Int(index)].alarm.set(deadline) { wheel.insert(.nodeTimer(index), at: deadline) }
    }
}
