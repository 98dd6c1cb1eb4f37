import SquallCore
import SquallModel

struct Listener {
    let acceptQueue: Int?
    /// Connections that are open but not yet handed to the machine.
    var waiting: Int = 0

    var isFull: Bool { waiting >= acceptQueue ?? .max }
}

/// The hosts' kernels: they join packets to TCP, and TCP to the processes.
extension Simulator {
    @inline(never) mutating func listen(at endpoint: Endpoint, acceptQueue: Int?) {
        listeners[endpoint] = Listener(acceptQueue: acceptQueue)
        ports[endpoint.node, default: []].append(endpoint.port)
    }

    /// Where the listener for this endpoint would be.
    func listening(for endpoint: Endpoint) -> Endpoint {
        hosts[endpoint.node.index].isProxy ? Endpoint(endpoint.node, port: Endpoint.anyPort) : endpoint
    }

    @inline(never) mutating func stopListening(at endpoint: Endpoint) {
        listeners[endpoint] = nil
        ports[endpoint.node]?.removeAll { $0 == endpoint.port }
    }

    @inline(never) mutating func connect(_ stream: StreamID, from node: NodeID, to remote: Endpoint) {
        // A system that knows that it is offline has no route, and says so at once.
        guard !hosts[node.index].knowsOffline, let flow = sockets.freeFlow(from: node, to: remote) else {
            open(stream, on: Flow(from: Endpoint(node, port: 0), to: remote), owner: .process)
            tcp.signals.append(.ended(.refused))
            return flush(stream.slot)
        }
        open(stream, on: flow, owner: .process)
        if usesTLS(from: flow.source, to: remote) { sockets[stream.slot].tcp.startTLS() }
        sockets[stream.slot].tcp.connect(at: now, &tcp)
        if !network.isFlat { assignAddresses(to: flow) }
        flush(stream.slot)
    }

    /// The process is done with the stream.
    @inline(never) mutating func letGo(of slot: Int, aborting: Bool) {
        sockets[slot].owner = .kernel
        hangUp(slot)
        if aborting { sockets[slot].tcp.abort(&tcp) } else { sockets[slot].tcp.close(at: now, &tcp) }
        flush(slot)
    }

    @inline(never) mutating func expireTCP(on slot: Int) {
        sockets[slot].tcp.expire(at: now, &tcp)
        if sockets[slot].tcp.timeouts == Self.timeoutsOfAStall { reviewService(over: slot) }
        flush(slot)
    }

    mutating func write(_ bytes: Bytes, on slot: Int) {
        let socket = sockets.address(of: slot)
        guard let sequence = socket.pointee.tcp.sendWhole(bytes, at: now, &tcp) else { return queue(bytes, on: slot) }
        let flow = socket.pointee.flow
        records.append(data: bytes, on: flow, at: now)
        let transit = transits.insert(
            Transit(
                segment: socket.pointee.tcp.segment(carrying: bytes, from: sequence, at: context.now), flow: flow,
                senderSlot: Int32(truncatingIfNeeded: slot), receiverSlot: socket.pointee.peerSlot))
        launch(transit)
        setAlarm(of: socket, slot)
    }

    @inline(never) private mutating func queue(_ bytes: Bytes, on slot: Int) {
        sockets[slot].tcp.write(bytes, at: now, &tcp)
        flush(slot)
        let backlog = context.streams.backlogOfCaller(on: slot)
        // What a proxy holds beyond its send buffer still counts against its receive buffer.
        if backlog > 0, !hosts[sockets[slot].node.index].isProxy {
            note(.measured(.sendBuffer, Double(backlog)), on: sockets[slot].node)
        }
    }

    /// Takes the packet in this slot of `transits`, which has arrived.
    ///
    /// A predicted segment passes no queue. Nothing else is ready when a packet arrives, so the order stays the same.
    @inline(always) mutating func receive(_ slot: Int32) throws(Outcome.Interruption) {
        let transit = transits.address(of: slot)
        let (flow, sender, receiver) = (
            transit.pointee.flow.reversed, transit.pointee.senderSlot, transit.pointee.receiverSlot
        )
        let node = flow.source.node
        guard receiver >= 0, case let socket = sockets.address(of: Int(receiver)), socket.pointee.flow == flow,
            socket.pointee.owner == .process, socket.pointee.tcp.predicts(transit.pointee.segment),
            let stream = socket.pointee.stream, socket.pointee.isReading, hosts[node.index].readsAtOnce
        else { return receiveAny(slot) }

        socket.pointee.peerSlot = sender
        let acknowledged = socket.pointee.tcp.takePredicted(&transit.pointee.segment, at: now, &tcp)
        if socket.pointee.tcp.didSettle() {
            records.append(settled: flow, at: now)
            if socket.pointee.isStalled { reviewService(over: Int(receiver)) }
        }
        // Moved out, since reading it from the removed packet would count a reference.
        var payload = Bytes()
        swap(&payload, &transit.pointee.segment.payload)
        _ = transits.remove(slot)
        if !payload.isEmpty {
            let answer = transits.insert(
                Transit(
                    segment: socket.pointee.tcp.takeData(count: payload.count, at: context.now), flow: flow,
                    senderSlot: receiver, receiverSlot: sender))
            launch(answer)
        }
        setAlarm(of: socket, Int(receiver))
        if acknowledged > 0 { drain(stream, by: acknowledged) }
        guard !payload.isEmpty else { return }
        guard ready.isEmpty else { return tell(node, .received(stream, payload)) }
        try give(read: payload, on: stream, to: node)
    }

    @inline(never) private mutating func receiveAny(_ slot: Int32) {
        let transit = transits.remove(slot)
        let (segment, flow, sender, receiver) = (
            transit.segment, transit.flow.reversed, transit.senderSlot, transit.receiverSlot
        )
        guard let slot = sockets.slot(sendingOn: flow, hint: receiver) else {
            return receiveStray(segment, on: flow, from: sender)
        }
        // Like Linux, leave a handshake unfinished while there is no room to accept it.
        if sockets[slot].owner == .listener, !segment.flags.contains(.reset), isTurnedAway(at: flow.source) {
            return
        }
        sockets[slot].peerSlot = sender
        if hosts[flow.source.node.index].isProgram { keepAlives[Int32(slot)]?.didHear(at: context.now) }
        let readsAtOnce = sockets[slot].isReading && hosts[flow.source.node.index].readsAtOnce
        sockets[slot].tcp.receive(segment, at: now, readsAtOnce: readsAtOnce, &tcp)
        if sockets[slot].tcp.didSettle() { settle(slot, on: flow) }
        if sockets[slot].isStalled { reviewService(over: slot) }
        flush(slot)
    }

    /// The peer has all that was written. A real peer's host is told, since it may be holding a reset back until then.
    private mutating func settle(_ slot: Int, on flow: Flow) {
        let node = flow.source.node
        records.append(settled: flow, at: now)
        if hosts[node.index].isReal, let stream = sockets[slot].stream { tell(node, .writable(stream)) }
    }

    @inline(never) private mutating func receiveStray(_ segment: Segment, on flow: Flow, from sender: Int32) {
        if segment.flags == .syn, listeners[listening(for: flow.source)] != nil {
            guard !isTurnedAway(at: flow.source) else { return }
            let stream = context.streams.open(caller: Endpoint(flow.destination.node, port: flow.source.port))
            open(stream, on: flow, owner: .listener)
            sockets[stream.slot].peerSlot = sender
            if !network.isFlat { noteCallerAddress(of: stream) }
            if !splices.isEmpty { inheritOrigin(of: stream) }
            if usesTLS(from: flow.destination, to: flow.source) { sockets[stream.slot].tcp.startTLS() }
            sockets[stream.slot].tcp.accept(segment, at: now, &tcp)
            flush(stream.slot)
        } else if !segment.flags.contains(.reset) {
            send(.reset(answering: segment), on: flow, from: -1, to: sender)
        }
    }

    /// Records the drop if the listener's queue is full.
    @inline(never) private mutating func isTurnedAway(at endpoint: Endpoint) -> Bool {
        guard listeners[listening(for: endpoint)]?.isFull == true else { return false }
        record(.dropped(.acceptQueue), on: endpoint.node)
        return true
    }

    private mutating func open(_ stream: StreamID, on flow: Flow, owner: Socket.Owner) {
        let initialSequence = hosts[flow.source.node.index].kernelRandom.integer(below: 1 << 32)
        sockets.add(stream, on: flow, owner: owner, initialSequence: initialSequence)
    }

    /// Carries out what a call to the slot's connection left in the workspace.
    mutating func flush(_ slot: Int) {
        let number = Int32(truncatingIfNeeded: slot)
        // A signal of a TLS handshake leads to more segments.
        repeat {
            while !tcp.segments.isEmpty {
                send(tcp.segments.removeFirst(), on: sockets[slot].flow, from: number, to: sockets[slot].peerSlot)
            }
            while !tcp.signals.isEmpty, let stream = sockets[slot].stream {
                pass(tcp.signals.removeFirst(), on: stream)
            }
        } while !tcp.segments.isEmpty
        guard let stream = sockets[slot].stream else { return }

        setAlarm(of: sockets.address(of: slot), slot)
        if sockets[slot].tcp.state == .closed { clearAway(stream) }
    }

    @inline(always) private mutating func setAlarm(of socket: UnsafeMutablePointer<Socket>, _ slot: Int) {
        let deadline = socket.pointee.tcp.deadline
        if socket.pointee.tcpAlarm.set(deadline) {
            wheel.insert(.tcpTimer(Int32(truncatingIfNeeded: slot)), at: deadline)
        }
    }

    @inline(never) private mutating func clearAway(_ stream: StreamID) {
        let slot = stream.slot
        if sockets.unbind(slot) {
            record(.stream(sockets[slot].flow, .forgotten), on: sockets[slot].node)
            if !network.isFlat { releaseAddresses(of: sockets[slot].flow) }
        }
        if sockets[slot].owner == .listener || sockets[slot].owner == .kernel {
            sockets.remove(slot)
            if !splices.isEmpty { splices.remove(slot) }
            context.streams.release(stream)
        }
    }

    @inline(__always) private mutating func pass(_ signal: TCPSignal, on stream: StreamID) {
        let (node, owner) = (sockets[stream.slot].node, sockets[stream.slot].owner)
        if case .established = signal, owner == .process, !splices.isEmpty { followOrigin(of: stream.slot) }
        switch signal {
        case .received(let bytes):
            if owner == .process { post(.input(.received(stream, bytes)), to: node) }
        case .acknowledged(let count):
            if owner == .process { drain(stream, by: count) }
        case .handshake(let count):
            readHandshake(count, on: stream)
        case .established where owner == .process && sockets[stream.slot].tcp.awaitsHandshake:
            send(.clientHello, on: stream.slot)
        case .established:
            if owner == .process { tell(node, .opened(stream)) } else if owner == .listener { handOver(stream) }
        case .ended(let reason):
            if owner == .process { tell(node, .closed(stream, reason)) }
        }
    }

    @inline(__always) private mutating func drain(_ stream: StreamID, by count: Int) {
        let socket = sockets.address(of: stream.slot)
        guard context.streams.drain(stream, by: count, congestionWindow: socket.pointee.tcp.congestionWindow) else {
            return
        }
        tell(socket.pointee.node, .writable(stream))
    }

    @inline(never) mutating func tell(_ node: NodeID, _ input: Input) { post(.input(input), to: node) }

    @inline(never) private mutating func handOver(_ stream: StreamID) {
        sockets[stream.slot].owner = .process
        listeners[listening(for: sockets[stream.slot].flow.source)]?.waiting += 1
        tell(sockets[stream.slot].node, .accepted(stream))
    }

    private mutating func send(_ segment: Segment, on flow: Flow, from sender: Int32, to receiver: Int32) {
        // What the segment adds to its stream, if anything.
        if !segment.isRetransmission, !segment.isHandshake {
            if !segment.payload.isEmpty {
                records.append(data: segment.payload, on: flow, at: now)
            } else if segment.flags != .ack {
                recordControl(segment.flags, on: flow)
            }
        }
        launch(transits.insert(Transit(segment: segment, flow: flow, senderSlot: sender, receiverSlot: receiver)))
    }

    @inline(never) private mutating func recordControl(_ flags: Segment.Flags, on flow: Flow) {
        let change: StreamChange =
            flags.contains(.syn)
            ? (flags.contains(.ack) ? .accepted : .opened) : flags.contains(.fin) ? .finished : .reset
        record(.stream(flow, change), on: flow.source.node)
    }
}
