import SquallCore

/// What a connection tells its host.
enum TCPSignal {
    case established
    case received(Bytes)
    /// So many bytes of a TLS handshake have arrived.
    case handshake(Int)
    /// The peer has this many more bytes, which frees as much of the send buffer.
    case acknowledged(Int)
    case ended(CloseReason)
}

/// Where connections keep their bytes and leave their output. The host empties the queues after each call.
struct TCPWorkspace: ~Copyable {
    var chunks: ChunkQueue.Pool = ChunkQueue.Pool()
    var segments: Queue<Segment> = Queue()
    var signals: Queue<TCPSignal> = Queue()
    var makeCongestionControl: CongestionWindow.MakeControl = { Cubic() }
}

/// One end of a TCP connection (RFC 9293): opening, closing and resets. It knows nothing of the simulator.
struct TCPConnection {
    /// `open` also covers the closing states, which the two halves tell apart.
    enum State {
        case synSent, synReceived, open, timeWait, closed
    }

    /// Linux's TIME-WAIT, and how long it waits for the FIN of a peer that nobody listens to any more.
    private static var linger: Interval { .seconds(60) }

    /// Linux's `tcp_syn_linear_timeouts`: so many retries of a SYN do not back off, and are not counted against it.
    private static var linearSynRetries: Int8 { 4 }

    private var sender: TCPSender
    private var receiver: TCPReceiver = TCPReceiver()
    /// For the handshake and for lingering. The sender has its own.
    private var stateDeadline: Instant = .never
    private var synTime: Instant = .start
    private var synRetries: Int8 = 0
    private var closedFirst: Bool = false
    /// Whether its process has finished sending, and still reads.
    private var isHalfClosed: Bool = false
    private(set) var state: State = .closed

    init(initialSequence: Int = 0) { sender = TCPSender(start: initialSequence + 1) }

    var deadline: Instant { state == .closed ? .never : min(stateDeadline, sender.deadline) }

    /// How often in a row the peer has not answered in time.
    var timeouts: Int { state == .open ? Int(sender.retries) : 0 }
    /// Since when it has been waiting for that answer.
    var waitingSince: Instant { sender.waitingSince }
    /// The sequence numbers that are sent and not yet acknowledged.
    var inFlight: Range<Int> { sender.outstanding }
    /// Whether all that was written is acknowledged.
    var isIdle: Bool { inFlight.isEmpty && !sender.hasWork }
    var lastSent: Instant { sender.lastSent }
    /// In packets.
    var congestionWindow: Int { sender.window.size }
    var unread: Int { receiver.unread }
    var awaitsHandshake: Bool { sender.unsent.stage == .handshake }

    // MARK: The application

    /// Before it opens. Writes then wait for the last flight, and each costs a record's overhead.
    mutating func startTLS() { sender.queue { $0.startTLS() } }

    mutating func connect(at now: Instant, _ work: inout TCPWorkspace) {
        state = .synSent
        synTime = now
        sendSyn(at: now, &work)
    }

    mutating func accept(_ syn: Segment, at now: Instant, _ work: inout TCPWorkspace) {
        state = .synReceived
        synTime = now
        receiver.synchronise(with: syn, at: now)
        sendSyn(at: now, &work)
    }

    /// The write's sequence number, if it can leave at once as one segment. The host sends that itself, and otherwise calls
    /// `write`.
    @inline(always) mutating func sendWhole(_ bytes: Bytes, at now: Instant, _ work: inout TCPWorkspace) -> Int? {
        state == .open ? sender.sendWhole(bytes, at: now, &work.chunks) : nil
    }

    @inline(always) mutating func segment(carrying bytes: Bytes, from sequence: Int, at now: Instant) -> Segment {
        stamped(
            .push | .ack, sequence: sequence, payload: bytes, overhead: UInt16(sender.unsent.recordOverhead), at: now)
    }

    mutating func write(_ bytes: Bytes, at now: Instant, _ work: inout TCPWorkspace) {
        guard state != .closed else { return }
        sender.queue { $0.append(bytes, &work.chunks) }
        if state == .open { transmit(at: now, &work) }
    }

    mutating func write(_ flight: TLS.Flight, at now: Instant, _ work: inout TCPWorkspace) {
        guard state == .open else { return }
        sender.queue { $0.append(flight) }
        transmit(at: now, &work)
    }

    @inline(__always) mutating func didRead(_ count: Int, at now: Instant, _ work: inout TCPWorkspace) {
        if receiver.didRead(count, at: now), state == .open {
            acknowledge(at: now, &work)
        }
    }

    /// True once for each time that the peer has come to hold all that was written.
    @inline(always) mutating func didSettle() -> Bool { state == .open && sender.didSettle() }

    mutating func close(at now: Instant, _ work: inout TCPWorkspace) {
        isHalfClosed = false
        guard !sender.unsent.isClosing else {
            return sender.isFinished && state == .open ? finishClosing(at: now, &work) : ()
        }
        guard state == .open, !awaitsHandshake else { return abort(&work) }
        closedFirst = !receiver.isFinished
        sender.close()
        transmit(at: now, &work)
    }

    /// Sends a FIN, and goes on receiving for as long as the peer likes.
    mutating func finishSending(at now: Instant, _ work: inout TCPWorkspace) {
        close(at: now, &work)
        isHalfClosed = true
    }

    /// As in Linux, a probe is an empty segment from before the window, which the peer must answer.
    mutating func probe(at now: Instant, _ work: inout TCPWorkspace) {
        work.segments.append(stamped(.ack, sequence: sender.unacknowledged - 1, at: now))
    }

    mutating func abort(_ work: inout TCPWorkspace) {
        if state == .open || state == .synReceived {
            work.segments.append(Segment(.reset | .ack, sequence: sender.next, acknowledgement: receiver.next))
        }
        end(nil, &work)
    }

    // MARK: The network

    /// Van Jacobson's header prediction. Nearly every segment is next in order, and leaves nothing to send but an
    /// acknowledgement. A host may give such a one to the next two functions, which do as `receive` would.
    @inline(always) func predicts(_ segment: Segment) -> Bool {
        state == .open && segment.sequence == receiver.next && segment.acknowledgement == sender.next
            && !segment.flags.contains(.syn | .reset | .fin) && !sender.hasWork && !sender.unsent.isClosing
            && !receiver.holdsEarly && !segment.isHandshake && segment.sackCount == 0 && sender.isLossless
    }

    @inline(__always) mutating func prefetchOldestInFlight(_ pool: borrowing ChunkQueue.Pool) {
        sender.prefetchOldestInFlight(pool)
    }

    /// Returns how many bytes it newly acknowledges. The segment is `inout` only so that it is read where it lies.
    @inline(always) mutating func takePredicted(_ segment: inout Segment, at now: Instant, _ work: inout TCPWorkspace)
        -> Int
    {
        receiver.noteTimestamp(of: segment)
        return sender.takeAcknowledgement(upTo: segment.acknowledgement, window: segment.window, at: now, &work)
    }

    /// For a process that reads at once. Returns the acknowledgement.
    @inline(always) mutating func takeData(count: Int, at now: Instant) -> Segment {
        receiver.pass(count, at: now)
        return stamped(.ack, sequence: sender.next, at: now)
    }

    mutating func receive(_ segment: Segment, at now: Instant, readsAtOnce: Bool, _ work: inout TCPWorkspace) {
        let isUsual = state == .open && !segment.flags.contains(.syn | .reset) && segment.acknowledgement <= sender.next
        guard isUsual || screen(segment, at: now, &work) else { return }

        receiver.noteTimestamp(of: segment)
        let acknowledged = sender.receive(segment, at: now, &work)
        if acknowledged > 0 { work.signals.append(.acknowledged(acknowledged)) }
        if segment.end > segment.sequence {
            let blocks = receiver.accept(segment, signals: &work.signals)
            if readsAtOnce || sender.unsent.isClosing && !isHalfClosed {
                receiver.readAll(at: now)
            }
            acknowledge(blocks, at: now, &work)
        } else if segment.sequence < receiver.next {
            acknowledge(at: now, &work)
        }
        transmit(at: now, &work)
        if sender.isFinished && state == .open { finishClosing(at: now, &work) }
    }

    /// Deals with handshakes, resets and what is out of place. Returns true if the segment is to be read further.
    @inline(never) private mutating func screen(_ segment: Segment, at now: Instant, _ work: inout TCPWorkspace) -> Bool
    {
        if state == .synSent {
            receiveInSynSent(segment, at: now, &work)
        } else if segment.flags.contains(.reset) {
            if receiver.isInWindow(segment.sequence) { end(.reset, &work) }
        } else if segment.flags.contains(.syn), state == .synReceived, segment.end == receiver.next {
            receiver.synchronise(with: segment, at: now)
            work.segments.append(syn(isRetransmission: true, at: now))
        } else if segment.flags.contains(.syn) || segment.acknowledgement > sender.next {
            // An acknowledgement draws a reset from a peer that has forgotten us.
            receiver.noteTimestamp(of: segment)
            acknowledge(at: now, &work)
        } else if state == .synReceived, segment.acknowledgement != sender.next {
            work.segments.append(.reset(answering: segment))
        } else {
            if state == .synReceived { establish(by: segment, at: now, &work) }
            return true
        }
        return false
    }

    mutating func expire(at now: Instant, _ work: inout TCPWorkspace) {
        switch state {
        case .synSent, .synReceived:
            // Linux's `tcp_syn_retries` and `tcp_synack_retries`.
            guard synRetries < (state == .synSent ? 6 + Self.linearSynRetries : 5) else { return end(.timedOut, &work) }
            synRetries += 1
            if state == .synReceived || synRetries > Self.linearSynRetries { sender.roundTrip.backOff() }
            sendSyn(at: now, &work)
        case .open where !sender.isFinished:
            switch sender.expire(at: now, &work) {
            case .transmit: transmit(at: now, &work)
            case .lossProbe(let piece): send(piece, at: now, &work)
            case .windowProbe: probe(at: now, &work)
            case .giveUp: end(.timedOut, &work)
            }
        case .open, .timeWait, .closed:
            end(receiver.isFinished ? nil : .timedOut, &work)
        }
    }

    private mutating func receiveInSynSent(_ segment: Segment, at now: Instant, _ work: inout TCPWorkspace) {
        let isAnswer = segment.flags.contains(.ack) && segment.acknowledgement == sender.next
        if segment.flags.contains(.reset) {
            if isAnswer { end(.refused, &work) }
        } else if !isAnswer {
            work.segments.append(.reset(answering: segment))
        } else if segment.flags.contains(.syn) {
            receiver.synchronise(with: segment, at: now)
            _ = sender.receive(segment, at: now, &work)
            establish(by: segment, at: now, &work)
            acknowledge(at: now, &work)
            transmit(at: now, &work)
        }
    }

    private mutating func establish(by answer: Segment, at now: Instant, _ work: inout TCPWorkspace) {
        let answersFirst = answer.echo == KernelClock.milliseconds(at: synTime)
        sender.roundTrip.add(answersFirst ? now - synTime : answer.ageOfEcho(at: now), outstanding: inFlight)
        // RFC 5681 starts with one segment after a lost SYN. Linux forgives the first.
        if synRetries > 1, !answersFirst { sender.window.size = 1 }
        state = .open
        stateDeadline = .never
        work.signals.append(.established)
    }

    /// Our FIN is acknowledged.
    @inline(never) private mutating func finishClosing(at now: Instant, _ work: inout TCPWorkspace) {
        guard closedFirst else { return end(nil, &work) }
        if receiver.isFinished { state = .timeWait }
        if state == .timeWait || !isHalfClosed { stateDeadline = now + Self.linger }
    }

    private mutating func end(_ reason: CloseReason?, _ work: inout TCPWorkspace) {
        if let reason { work.signals.append(.ended(reason)) }
        sender.discard(&work.chunks)
        state = .closed
    }

    // MARK: Segments

    @inline(__always) private mutating func transmit(at now: Instant, _ work: inout TCPWorkspace) {
        while sender.hasWork, transmitOne(at: now, &work) {}
    }

    @inline(never) private mutating func transmitOne(at now: Instant, _ work: inout TCPWorkspace) -> Bool {
        guard let piece = sender.nextPiece(at: now, &work.chunks) else { return false }
        send(piece, at: now, &work)
        return true
    }

    private mutating func send(_ piece: TCPSender.Piece, at now: Instant, _ work: inout TCPWorkspace) {
        // A push says that nothing waits behind the segment.
        let isLast = piece.sequence + piece.chunk.length == sender.next && sender.unsent.nextSize ?? 0 == 0
        let flags: Segment.Flags = piece.chunk.bytes.isEmpty ? .fin | .ack : isLast ? .push | .ack : .ack
        var segment = stamped(
            flags, sequence: piece.sequence, payload: piece.chunk.bytes, overhead: piece.chunk.overhead, at: now)
        segment.isHandshake = piece.chunk.isHandshake
        segment.isRetransmission = piece.isRetransmission
        work.segments.append(segment)
    }

    private mutating func acknowledge(_ blocks: [Range<Int>] = [], at now: Instant, _ work: inout TCPWorkspace) {
        var segment = stamped(.ack, sequence: sender.next, at: now)
        segment.sackBlocks = blocks
        work.segments.append(segment)
    }

    @inline(always) private mutating func stamped(
        _ flags: Segment.Flags, sequence: Int, payload: Bytes = Bytes(), overhead: UInt16 = 0, at now: Instant
    ) -> Segment {
        Segment(
            flags, sequence: sequence, acknowledgement: receiver.next, window: receiver.advertise(),
            timestamp: KernelClock.milliseconds(at: now), echo: receiver.echo, payload: payload, overhead: overhead)
    }

    private mutating func sendSyn(at now: Instant, _ work: inout TCPWorkspace) {
        work.segments.append(syn(isRetransmission: synRetries > 0, at: now))
        stateDeadline = sender.clock.expiry(after: sender.roundTrip.timeout, at: now)
    }

    /// A SYN's window is not scaled, so it offers as many whole segments as 16 bits allow.
    private mutating func syn(isRetransmission: Bool, at now: Instant) -> Segment {
        var segment = stamped(state == .synSent ? .syn : .syn | .ack, sequence: sender.next - 1, at: now)
        segment.window = Int32(44 * Segment.announcedSize)
        segment.isRetransmission = isRetransmission
        return segment
    }
}

extension Segment {
    /// The answer to a segment that belongs to no connection (RFC 9293, section 3.10.7.1).
    static func reset(answering segment: Segment) -> Segment {
        segment.flags.contains(.ack)
            ? Segment(.reset, sequence: segment.acknowledgement)
            : Segment(.reset | .ack, sequence: 0, acknowledgement: segment.end)
    }
}
