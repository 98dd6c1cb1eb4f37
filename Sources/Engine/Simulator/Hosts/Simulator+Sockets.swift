import SquallCore

struct Listener {
    let acceptQueue: Int?
    /// Connections that are open but not yet handed to the machine.
    var waiting: Int = 0

    var isFull: Bool { waiting >= acceptQueue ?? .max }
}

/// The hosts' kernels: they join packets to TCP, and TCP to the processes.
extension Simulator {
    mutating func connect(_ stream: StreamID, from node: NodeID, to remote: Endpoint) {
        guard let flow = sockets.freeFlow(from: node, to: remote) else {
            open(stream, on: Flow(from: Endpoint(node, port: 0), to: remote), owner: .process)
            tcp.signals.append(.ended(.refused))
            return flush(stream.slot)
        }
        open(stream, on: flow, owner: .process)
        sockets[stream.slot].tcp.connect(at: now, &tcp)
        flush(stream.slot)
    }

    /// The process is done with the stream.
    mutating func letGo(of slot: Int, aborting: Bool) {
        sockets[slot].owner = .kernel
        if aborting { sockets[slot].tcp.abort(&tcp) } else { sockets[slot].tcp.close(at: now, &tcp) }
        flush(slot)
    }

    @inline(__always) mutating func receive(_ transit: borrowing Transit) {
        let flow = transit.packet.flow.reversed
        guard let slot = sockets.slot(sendingOn: flow, hint: transit.receiverSlot) else { return receiveStray(transit) }
        // Like Linux, leave a handshake unfinished while there is no room to accept it.
        if sockets[slot].owner == .listener, listeners[flow.source]?.isFull == true,
            !transit.packet.segment.flags.contains(.reset)
        {
            return record(.dropped(.acceptQueue), on: flow.source.node)
        }
        sockets[slot].peerSlot = transit.senderSlot
        let readsAtOnce = hosts[flow.source.node.index].readsAtOnce
        sockets[slot].tcp.receive(transit.packet.segment, at: now, readsAtOnce: readsAtOnce, &tcp)
        if sockets[slot].tcp.didSettle() { record(.stream(flow, .settled), on: flow.source.node) }
        flush(slot)
    }

    private mutating func receiveStray(_ transit: borrowing Transit) {
        let (segment, flow) = (transit.packet.segment, transit.packet.flow.reversed)
        if segment.flags == .syn, let listener = listeners[flow.source] {
            guard !listener.isFull else { return record(.dropped(.acceptQueue), on: flow.source.node) }
            let stream = context.streams.open(caller: Endpoint(flow.destination.node, port: flow.source.port))
            open(stream, on: flow, owner: .listener)
            sockets[stream.slot].peerSlot = transit.senderSlot
            sockets[stream.slot].tcp.accept(segment, at: now, &tcp)
            flush(stream.slot)
        } else if !segment.flags.contains(.reset) {
            send(.reset(answering: segment), on: flow, from: -1, to: transit.senderSlot)
        }
    }

    private mutating func open(_ stream: StreamID, on flow: Flow, owner: Socket.Owner) {
        let initialSequence = hosts[flow.source.node.index].kernelRandom.integer(below: 1 << 32)
        sockets.add(stream, on: flow, owner: owner, initialSequence: initialSequence)
    }

    /// Carries out what a call to the slot's connection left in the workspace.
    mutating func flush(_ slot: Int) {
        while !tcp.segments.isEmpty {
            send(tcp.segments.removeFirst(), on: sockets[slot].flow, from: Int32(slot), to: sockets[slot].peerSlot)
        }
        guard let stream = sockets[slot].stream else { return }
        while !tcp.signals.isEmpty { pass(tcp.signals.removeFirst(), on: stream) }

        let deadline = sockets[slot].tcp.deadline
        if sockets[slot].tcpAlarm.set(deadline) { wheel.insert(.tcpTimer(Int32(slot)), at: deadline) }
        guard sockets[slot].tcp.state == .closed else { return }
        if sockets.unbind(slot) { record(.stream(sockets[slot].flow, .forgotten), on: sockets[slot].node) }
        if sockets[slot].owner == .listener || sockets[slot].owner == .kernel {
            sockets.remove(slot)
            context.streams.release(stream)
        }
    }

    @inline(__always) private mutating func pass(_ signal: consuming TCPSignal, on stream: StreamID) {
        let node = sockets[stream.slot].node
        switch (signal, sockets[stream.slot].owner) {
        case (.received(let bytes), .process):
            post(.input(.received(stream, bytes)), to: node)
        case (.acknowledged(let count), .process):
            if context.streams.drain(stream, by: count) { post(.input(.writable(stream)), to: node) }
        case (.established, .process):
            post(.input(.opened(stream)), to: node)
        case (.established, .listener):
            sockets[stream.slot].owner = .process
            listeners[sockets[stream.slot].flow.source]?.waiting += 1
            post(.input(.accepted(stream)), to: node)
        case (.ended(let reason), .process):
            post(.input(.closed(stream, reason)), to: node)
        case (_, .none), (_, .listener), (_, .kernel):
            break
        }
    }

    @inline(__always)
    private mutating func send(_ segment: consuming Segment, on flow: Flow, from sender: Int32, to receiver: Int32) {
        if let change = segment.streamChange { record(.stream(flow, change), on: flow.source.node) }
        launch(Transit(packet: Packet(segment, on: flow), senderSlot: sender, receiverSlot: receiver))
    }
}

extension Segment {
    /// What the segment adds to its stream, if anything.
    @inline(__always) fileprivate var streamChange: StreamChange? {
        if isRetransmission || flags == .ack { return nil }
        if !payload.isEmpty { return .data(payload) }
        if flags.contains(.syn) { return flags.contains(.ack) ? .accepted : .opened }
        return flags.contains(.fin) ? .finished : .reset
    }
}
