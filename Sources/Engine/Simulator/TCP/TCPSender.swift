import SquallCore

/// The sending half of a connection: what may leave when, what has been acknowledged, and the one timer.
///
/// A segment keeps its bounds when it goes again.
struct TCPSender {
    /// What the connection still has to address and stamp.
    struct Piece {
        let sequence: Int
        let chunk: Chunk
        let isRetransmission: Bool
    }

    enum Expiry {
        /// The windows may now allow something.
        case transmit
        case lossProbe(Piece)
        case windowProbe, giveUp
    }

    private enum Timer {
        /// With nothing in flight, it probes a window that is shut.
        case retransmission
        case lossProbe, reordering
    }

    /// What Linux makes of `tcp_retries2`: so many probes, or the time of as many retries from 200 ms.
    private static var retryLimit: (probes: Int, time: Interval) { (15, .milliseconds(924_600)) }

    private(set) var unacknowledged: Int
    /// The sequence number after all that was ever sent.
    private(set) var next: Int
    private(set) var deadline: Instant = .never
    private(set) var lastSent: Instant = .start
    /// Since when an answer has been due.
    private(set) var waitingSince: Instant = .start
    /// The end of a loss probe whose outcome is not yet known, or zero.
    private var probeEnd: Int = 0
    private var recovery: LossRecovery?
    private var sent: ChunkQueue = ChunkQueue()
    private(set) var unsent: SendQueue = SendQueue()
    /// How often in a row the peer has not answered in time.
    private(set) var retries: Int8 = 0
    private var timer: Timer = .retransmission
    private var isProbeRetransmission: Bool = false
    var window: CongestionWindow = CongestionWindow()
    var roundTrip: RoundTripEstimator = RoundTripEstimator()
    private var isSettled: Bool = true
    let clock: KernelClock
    private var sentCount: Int32 = 0
    private var peerWindow: Int32 = 0

    /// `start` is the sequence number after the SYN, and is random.
    init(start: Int) {
        unacknowledged = start
        next = start
        clock = KernelClock(phase: start)
    }

    var outstanding: Range<Int> { Range(uncheckedBounds: (unacknowledged, next)) }
    /// Whether the FIN is acknowledged.
    var isFinished: Bool { unsent.hasSentFin && unacknowledged == next }
    /// Whether there is anything to send, windows aside.
    var hasWork: Bool { !unsent.isEmpty || recovery?.scoreboard.lost ?? 0 > 0 }
    private var inFlight: Int { recovery?.scoreboard.inFlight ?? Int(sentCount) }

    /// Adds to what is to be sent.
    mutating func queue(_ change: (inout SendQueue) -> Void) {
        isSettled = false
        change(&unsent)
    }

    mutating func close() { unsent.close() }

    /// With less than a segment of window, the next write might not leave at once.
    mutating func didSettle() -> Bool {
        guard !isSettled, unacknowledged == next, unsent.isEmpty, peerWindow >= Segment.maximumSize,
            unsent.stage != .handshake
        else { return false }
        isSettled = true
        return true
    }

    mutating func discard(_ pool: inout ChunkQueue.Pool) {
        sent.removeAll(&pool)
        unsent.discard(&pool)
        recovery = nil
        window = CongestionWindow()
    }

    // MARK: Sending

    /// Sends a write as one segment, if nothing is ahead of it and the windows have room. Returns its sequence number.
    @inline(__always) mutating func sendWhole(_ bytes: Bytes, at now: Instant, _ pool: inout ChunkQueue.Pool) -> Int? {
        let chunk = Chunk(bytes: bytes, overhead: UInt16(unsent.recordOverhead), sentAt: now)
        guard unsent.isEmpty, unsent.stage == .stream, recovery == nil, chunk.wireSize <= Segment.maximumSize,
            sentCount < window.size, bytes.count <= roomAtPeer
        else { return nil }
        isSettled = false
        return send(chunk, &pool)
    }

    /// The next segment that the windows allow. Lost ones go first.
    mutating func nextPiece(at now: Instant, _ pool: inout ChunkQueue.Pool) -> Piece? {
        guard inFlight < window.size else { return unsent.isUrgent ? newPiece(at: now, &pool) : nil }
        guard let recovery, recovery.scoreboard.lost > 0 else { return newPiece(at: now, &pool) }
        let piece = recovery.scoreboard.resendFirstLost(at: now)
        recovery.didSend(piece, at: now)
        didSend(at: now)
        if piece.sequence == unacknowledged, timer != .reordering { setTimeout(at: now) }
        return piece
    }

    /// No more is in flight than Linux's largest send buffer holds.
    private var roomAtPeer: Int { min(Int(peerWindow), StreamTable.largestBuffer) &- outstanding.count }

    private mutating func newPiece(at now: Instant, _ pool: inout ChunkQueue.Pool) -> Piece? {
        guard var size = unsent.nextSize else { return nil }
        if size > max(roomAtPeer, 0) {
            // While acknowledgements are due, waiting for them avoids a silly window.
            guard sent.isEmpty else { return nil }
            guard peerWindow > 0 else {
                if deadline == .never { setTimeout(at: now) }
                return nil
            }
            size = roomAtPeer
        }
        var chunk = unsent.removeSegment(upTo: size, &pool)
        chunk.sentAt = now
        recovery?.didSend(Piece(sequence: next, chunk: chunk, isRetransmission: false), at: now)
        return Piece(sequence: send(chunk, &pool), chunk: chunk, isRetransmission: false)
    }

    /// Gives a new segment its sequence number.
    @inline(__always) private mutating func send(_ chunk: Chunk, _ pool: inout ChunkQueue.Pool) -> Int {
        let (sequence, now) = (next, chunk.sentAt)
        if sent.isEmpty {
            waitingSince = now
            if window.hasChanged { window.restart(afterIdling: now - lastSent, timeout: roundTrip.timeout, at: now) }
        }
        next &+= chunk.length
        sentCount &+= 1
        sent.append(chunk, &pool)
        didSend(at: now)
        if sentCount == 1 || recovery?.isUnderWay != true { setTimer(since: sent.firstSentAt(in: pool), at: now) }
        return sequence
    }

    @inline(__always) private mutating func didSend(at now: Instant) {
        lastSent = now
        window.didSend(inFlight: inFlight, of: sentCount, outstanding: outstanding)
    }

    // MARK: Acknowledgements

    @inline(__always) mutating func prefetchOldestInFlight(_ pool: borrowing ChunkQueue.Pool) {
        sent.prefetchFirst(in: pool)
    }

    /// Returns how many of the application's bytes the segment newly acknowledges.
    mutating func receive(_ segment: Segment, at now: Instant, _ work: inout TCPWorkspace) -> Int {
        guard segment.acknowledgement >= unacknowledged else { return 0 }
        if probeEnd != 0 { judgeProbe(by: segment, work.makeCongestionControl) }
        guard !sent.isEmpty, recovery != nil || segment.reportsHole else {
            return takeAcknowledgement(upTo: segment.acknowledgement, window: segment.window, at: now, &work)
        }
        peerWindow = segment.window
        return recover(with: segment, at: now, &work)
    }

    /// Whether no loss is being looked for or repaired.
    var isLossless: Bool { probeEnd == 0 && recovery == nil }

    /// As `receive`, for an acknowledgement that says nothing of a loss.
    @inline(always) mutating func takeAcknowledgement(
        upTo acknowledgement: Int, window: Int32, at now: Instant, _ work: inout TCPWorkspace
    ) -> Int {
        let wasShut = peerWindow == 0
        peerWindow = window
        if sent.isEmpty, wasShut { answeredWindowProbe() }
        return !sent.isEmpty && acknowledgement > unacknowledged ? advance(to: acknowledgement, at: now, &work) : 0
    }

    @inline(never) private mutating func advance(to acknowledgement: Int, at now: Instant, _ work: inout TCPWorkspace)
        -> Int
    {
        let (sample, before) = (now - sent.firstSentAt(in: work.chunks), sentCount)
        let count = release(upTo: acknowledgement, at: now, &work.chunks)
        roundTrip.add(sample, outstanding: outstanding)
        if window.isInUse {
            window.grow(by: feedback(packets: Int(before - sentCount), sample, at: now), work.makeCongestionControl)
        }
        setTimer(since: now, at: now)
        return count
    }

    /// Takes an acknowledgement when something may have been lost.
    @inline(never) private mutating func recover(with segment: Segment, at now: Instant, _ work: inout TCPWorkspace)
        -> Int
    {
        let recovery = startRecovery(work.chunks)
        let advances = segment.acknowledgement > unacknowledged
        let arrivals = recovery.scoreboard.take(segment, at: now, leastRoundTrip: roundTrip.minimum)
        let count = advances ? release(upTo: segment.acknowledgement, at: now, &work.chunks) : 0
        let sample = arrivals.packets == 0 || arrivals.hasRetransmission ? nil : now - arrivals.firstSentAt
        // Only the echo tells which transmission is being answered.
        if let sample = sample ?? (advances ? segment.ageOfEcho(at: now) : nil) {
            roundTrip.add(sample, outstanding: outstanding)
        }

        let feedback = feedback(packets: arrivals.packets, sample, at: now)
        recovery.review(segment, advances: advances, &window)
        let due = recovery.findLosses(feedback, advances: advances, &window, work.makeCongestionControl)
        if advances, !recovery.isReducingWindow, window.isInUse {
            window.grow(by: feedback, work.makeCongestionControl)
        }
        if recovery.scoreboard.lost > 0 { probeEnd = 0 }
        if recovery.isOver { self.recovery = nil }
        if let due {
            set(.reordering, after: due - now, at: now)
        } else if advances || timer == .reordering || timer == .lossProbe && recovery.isUnderWay {
            setTimer(since: now, at: now)
        }
        return count
    }

    @inline(__always) private mutating func release(
        upTo acknowledgement: Int, at now: Instant, _ pool: inout ChunkQueue.Pool
    )
        -> Int
    {
        var count = 0
        while unacknowledged < acknowledgement {
            let chunk = sent.removeFirst(&pool)
            unacknowledged &+= chunk.length
            sentCount &-= 1
            if !chunk.isHandshake { count &+= chunk.bytes.count }
        }
        retries = 0
        waitingSince = now
        return count
    }

    private func feedback(packets: Int = 0, _ sample: Interval? = nil, at now: Instant) -> Feedback {
        Feedback(
            time: now, packets: packets, roundTrip: sample, leastRoundTrip: roundTrip.minimum, outstanding: outstanding)
    }

    private mutating func startRecovery(_ pool: borrowing ChunkQueue.Pool) -> LossRecovery {
        if let recovery { return recovery }
        let started = LossRecovery(
            Scoreboard(sent.chunks(in: pool), from: unacknowledged, roundTrip: roundTrip.smoothed))
        recovery = started
        return started
    }

    /// A probe that the peer never reports as a duplicate has repaired a loss.
    @inline(never) private mutating func judgeProbe(by segment: Segment, _ makeControl: CongestionWindow.MakeControl) {
        guard segment.acknowledgement >= probeEnd else { return }
        if isProbeRetransmission, !segment.reportsDuplicate {
            guard segment.acknowledgement > probeEnd else { return }
            window.didLose(makeControl)
            window.size = window.threshold
        }
        probeEnd = 0
    }

    /// A peer that answers may keep its window shut for ever, unless nobody is left to wait for it.
    private mutating func answeredWindowProbe() {
        if peerWindow > 0 {
            roundTrip.endBackOff()
            deadline = .never
        }
        if peerWindow > 0 || !unsent.isClosing { retries = 0 }
    }

    // MARK: The timer

    /// Unless a loss is known already, a tail loss probe (RFC 8985) comes before the timeout that runs from `start`.
    @inline(__always) private mutating func setTimer(since start: Instant, at now: Instant) {
        guard !sent.isEmpty else {
            deadline = .never
            return
        }
        guard recovery?.isUnderWay != true else { return setTimeout(at: now) }
        // A lone segment's acknowledgement may be delayed.
        let wait = roundTrip.smoothed * 2 + (sentCount == 1 ? RoundTripEstimator.leastMargin : .milliseconds(2))
        let left = start + roundTrip.timeout - now
        set(.lossProbe, after: left > .zero ? min(wait, left) : wait, at: now)
    }

    private mutating func setTimeout(at now: Instant) { set(.retransmission, after: roundTrip.timeout, at: now) }

    @inline(__always) private mutating func set(_ timer: Timer, after wait: Interval, at now: Instant) {
        self.timer = timer
        deadline = clock.expiry(after: wait, at: now)
    }

    mutating func expire(at now: Instant, _ work: inout TCPWorkspace) -> Expiry {
        defer { setTimeout(at: now) }
        switch timer {
        case .lossProbe:
            guard probeEnd == 0 else { return .transmit }
            return .lossProbe(probeTail(at: now, &work.chunks))
        case .reordering:
            _ = recovery?.findLosses(feedback(at: now), advances: false, &window, work.makeCongestionControl)
            probeEnd = 0
            return .transmit
        case .retransmission where sent.isEmpty:
            guard retries < Self.retryLimit.probes else { return .giveUp }
            if retries == 0 { waitingSince = now }
            backOff()
            return .windowProbe
        case .retransmission:
            guard now - waitingSince < Self.retryLimit.time else { return .giveUp }
            startRecovery(work.chunks).timeOut(
                feedback(at: now), isRepeated: retries > 0, &window, work.makeCongestionControl)
            probeEnd = 0
            backOff()
            return .transmit
        }
    }

    private mutating func backOff() {
        retries += 1
        roundTrip.backOff()
    }

    /// New data if there is any, whatever the congestion window, or else the last segment again.
    private mutating func probeTail(at now: Instant, _ pool: inout ChunkQueue.Pool) -> Piece {
        defer { probeEnd = next }
        isProbeRetransmission = false
        if let piece = newPiece(at: now, &pool) { return piece }
        let recovery = startRecovery(pool)
        let piece = recovery.scoreboard.resendLast(at: now)
        recovery.didSend(piece, at: now)
        isProbeRetransmission = true
        lastSent = now
        return piece
    }
}
