import SquallCore

/// The sending half of a connection: cuts the stream into segments, and sends again those that are lost.
///
/// A segment keeps its bounds when it goes again. An empty one stands for the FIN.
struct TCPSender {
    /// What the connection still has to address and stamp.
    struct Piece {
        let sequence: Int
        let payload: Bytes
        let isRetransmission: Bool
    }

    /// Linux's `tcp_retries2`.
    private static var retryLimit: Int { 15 }

    private(set) var unacknowledged: Int
    /// The sequence number after all that was ever sent.
    private(set) var next: Int
    private(set) var deadline: Instant = .never
    private(set) var isClosing: Bool = false
    var timeout: RetransmissionTimeout = RetransmissionTimeout()

    private var inFlight: ChunkQueue = ChunkQueue()
    /// Segments that a timeout declared lost. They follow those in flight.
    private var lost: ChunkQueue = ChunkQueue()
    private var unsent: ChunkQueue = ChunkQueue()
    private var inFlightCount: Int = 0
    private var unsentCount: Int = 0
    private var peerWindow: Int = 0
    private var congestion: NewReno = NewReno()
    /// The segment whose round trip is being measured: its end or zero, and when it left.
    private var timed: (end: Int, since: Instant) = (0, .start)
    private(set) var lastSent: Instant = .start
    private(set) var retries: Int8 = 0
    private var hasSentFin: Bool = false
    private var isSettled: Bool = true
    private var resendsFirst: Bool = false
    private var hasSeenPartialAck: Bool = false

    /// `start` is the sequence number after the SYN.
    init(start: Int) { (unacknowledged, next) = (start, start) }

    /// Whether the FIN is acknowledged.
    var isFinished: Bool { hasSentFin && unacknowledged == next }

    mutating func write(_ bytes: consuming Bytes, _ pool: inout ChunkQueue.Pool) {
        isSettled = false
        unsentCount += bytes.count
        unsent.append(bytes, &pool)
    }

    /// Sends a write as one segment, if nothing is ahead of it and the windows have room. Returns its sequence number.
    @inline(__always) mutating func sendWhole(_ bytes: Bytes, at now: Instant, _ pool: inout ChunkQueue.Pool) -> Int? {
        guard !hasWork, retries == 0, bytes.count <= Segment.maximumSize, hasRoom(for: bytes.count, at: now) else {
            return nil
        }
        isSettled = false
        number(bytes.count, at: now)
        return fly(bytes, at: now, &pool)
    }

    /// With less than a segment of window, the next write might not leave at once.
    mutating func didSettle() -> Bool {
        guard !isSettled, unacknowledged == next, unsentCount == 0, peerWindow >= Segment.maximumSize else {
            return false
        }
        isSettled = true
        return true
    }

    mutating func close() { isClosing = true }

    mutating func discard(_ pool: inout ChunkQueue.Pool) {
        inFlight.removeAll(&pool)
        lost.removeAll(&pool)
        unsent.removeAll(&pool)
    }

    // MARK: Sending

    /// Whether there is anything to send, windows aside.
    var hasWork: Bool { unsentCount > 0 || resendsFirst || !lost.isEmpty || isClosing && !hasSentFin }

    /// The next segment that the windows allow.
    @inline(__always) mutating func nextPiece(at now: Instant, _ pool: inout ChunkQueue.Pool) -> Piece? {
        if resendsFirst {
            (resendsFirst, timed.end) = (false, 0)
            return Piece(sequence: unacknowledged, payload: inFlight.first(in: pool), isRetransmission: true)
        }
        // After a timeout the window is one segment, however small: a count of bytes would let short messages pour on.
        guard retries == 0 || inFlight.isEmpty else { return nil }
        if !lost.isEmpty {
            guard inFlight.isEmpty || inFlightCount + lost.firstCount(in: pool) <= congestion.allowance else {
                return nil
            }
            let payload = lost.removeFirst(&pool)
            return Piece(sequence: fly(payload, at: now, &pool), payload: payload, isRetransmission: true)
        }
        guard hasWork, let size = sizeOfNewSegment(at: now) else { return nil }

        unsentCount -= size
        number(size, at: now)
        let payload = size == 0 ? Bytes() : unsent.remove(bytes: size, &pool)
        return Piece(sequence: fly(payload, at: now, &pool), payload: payload, isRetransmission: false)
    }

    /// Gives a new segment its sequence numbers, and starts the clocks that are not running.
    @inline(__always) private mutating func number(_ size: Int, at now: Instant) {
        if inFlight.isEmpty { deadline = now + timeout.current }
        hasSentFin = size == 0
        next &+= max(size, 1)
        if timed.end == 0 { timed = (next, now) }
    }

    @inline(__always) private mutating func hasRoom(for size: Int, at now: Instant) -> Bool {
        if inFlight.isEmpty && now - lastSent > timeout.current { congestion.restartAfterIdle() }
        return size == 0 || inFlightCount &+ size <= min(peerWindow, congestion.allowance)
    }

    private mutating func sizeOfNewSegment(at now: Instant) -> Int? {
        let size = min(unsentCount, Segment.maximumSize)
        if hasRoom(for: size, at: now) { return size }
        // While acknowledgements are due, waiting for them avoids a silly window.
        guard inFlight.isEmpty else { return nil }
        if peerWindow > 0 { return min(size, peerWindow) }
        if deadline == .never { deadline = now + timeout.current }
        return nil
    }

    /// Returns the segment's sequence number.
    @inline(__always) private mutating func fly(_ payload: Bytes, at now: Instant, _ pool: inout ChunkQueue.Pool) -> Int
    {
        let sequence = unacknowledged &+ inFlightCount
        inFlight.append(payload, &pool)
        inFlightCount &+= max(payload.count, 1)
        lastSent = now
        return sequence
    }

    // MARK: Acknowledgements

    @inline(__always) mutating func prefetchOldestInFlight(_ pool: borrowing ChunkQueue.Pool) {
        inFlight.prefetchFirst(in: pool)
    }

    /// Returns how many bytes of the stream the segment newly acknowledges.
    @inline(__always) mutating func receive(_ segment: Segment, at now: Instant, _ pool: inout ChunkQueue.Pool) -> Int {
        let acknowledgement = segment.acknowledgement
        guard acknowledgement >= unacknowledged else { return 0 }
        let oldWindow = peerWindow
        peerWindow = Int(segment.window)

        if acknowledgement > unacknowledged { return advance(to: acknowledgement, at: now, &pool) }
        if inFlight.isEmpty {
            if oldWindow == 0 { answeredProbe() }
        } else if segment.end == segment.sequence, peerWindow == oldWindow,
            congestion.duplicate(of: acknowledgement, sentUpTo: next)
        {
            (resendsFirst, hasSeenPartialAck) = (true, false)
        }
        return 0
    }

    @inline(never) private mutating func advance(
        to acknowledgement: Int, at now: Instant, _ pool: inout ChunkQueue.Pool
    ) -> Int {
        let count = acknowledgement - unacknowledged
        let isPartial = congestion.acknowledged(count, upTo: acknowledgement, inFlight: inFlightCount)
        while unacknowledged < acknowledgement {
            unacknowledged += max((inFlight.isEmpty ? lost.removeFirst(&pool) : inFlight.removeFirst(&pool)).count, 1)
        }
        inFlightCount = max(inFlightCount - count, 0)
        retries = 0
        if timed.end != 0, acknowledgement >= timed.end {
            timeout.measured(now - timed.since)
            timed.end = 0
        }
        // Only the first partial acknowledgement restarts the timer, so a long run of losses ends in slow start.
        if !(isPartial && hasSeenPartialAck) { deadline = unacknowledged == next ? .never : now + timeout.current }
        (resendsFirst, hasSeenPartialAck) = (isPartial, isPartial)
        return isFinished ? count - 1 : count
    }

    /// A peer that answers may keep its window shut for ever, unless nobody is left to wait for it.
    private mutating func answeredProbe() {
        if peerWindow > 0 {
            timeout.restore()
            deadline = .never
        }
        if peerWindow > 0 || !isClosing { retries = 0 }
    }

    // MARK: The timer

    enum Expiry {
        case retransmit, probe, giveUp
    }

    mutating func expire(at now: Instant, _ pool: inout ChunkQueue.Pool) -> Expiry {
        guard retries < Self.retryLimit else { return .giveUp }
        retries += 1
        timeout.backOff()
        deadline = now + timeout.current
        guard unacknowledged < next else { return .probe }

        congestion.timedOut(inFlight: inFlightCount, sentUpTo: next, isFirst: retries == 1)
        lost.prepend(&inFlight, &pool)
        (inFlightCount, timed.end) = (0, 0)
        return .retransmit
    }
}
