import SquallCore

/// What a capture shows of whether one side of a connection has bytes that are written and not yet seen.
///
/// Deadlines depend on it: an answer is overdue only once the capture would have shown it. Each function that takes the
/// `peer` is given the other side's.
struct SenderBacklog {
    var retransmission: RetransmissionBound = RetransmissionBound()
    /// When its peer was seen to have all that it had sent, with room for more. Never if it has sent more since.
    var received: Instant = .never
    var isSettled: Bool = false
    /// When it last sent a segment that had nothing behind it.
    private var lastDrained: Instant = .start
    private var lastSent: Instant = .start

    /// When it will have been silent for so long that it can be holding nothing back, or never.
    func settlement(peer: borrowing SenderBacklog) -> Instant {
        isSettled || isDistant(peer: peer) ? .never : endOfDoubt(peer: peer)
    }

    /// It has sent a segment without data that follows all that was seen. Returns up to when that shows it drained.
    func sentBareSegment(at now: Instant, peer: borrowing SenderBacklog) -> Instant? {
        !isSettled && endOfDoubt(peer: peer) <= now ? now : nil
    }

    /// It has sent new bytes. Returns up to when that shows it drained, if the segment `isShort` of being full.
    mutating func sentData(isShort: Bool, at now: Instant, peer: borrowing SenderBacklog) -> Instant? {
        defer { lastSent = now }
        guard !isDistant(peer: peer) else { return distantSentData(isShort: isShort, at: now, peer: peer) }
        // Rules allow a second for messages that cross, so they need not hear of it more often than this.
        guard isShort, lastDrained == .never || now - lastDrained >= .milliseconds(100) else { return nil }
        lastDrained = now
        return now
    }

    /// A distant side's segment may be a retransmission. It counts once the stream has gone on long without a stall.
    private mutating func distantSentData(isShort: Bool, at now: Instant, peer: borrowing SenderBacklog) -> Instant? {
        let timeout = timeout(at: now, peer: peer)
        if now - lastSent >= timeout { lastDrained = .never }
        guard isShort, lastDrained == .never || now - lastDrained >= timeout * 3 else { return nil }
        defer { lastDrained = now }
        return lastDrained == .never ? nil : lastDrained
    }

    /// Whether the capture was made at its peer, so that its silence may be no more than loss on the way.
    func isDistant(peer: borrowing SenderBacklog) -> Bool {
        let (own, other) = (peer.retransmission.leastDelay, retransmission.leastDelay)
        return own != .longest && own >= .milliseconds(2) && own / 4 > other
    }

    private func endOfDoubt(peer: borrowing SenderBacklog) -> Instant {
        received == .never ? .never : received + timeout(at: received, peer: peer)
    }

    private func timeout(at now: Instant, peer: borrowing SenderBacklog) -> Interval {
        retransmission.timeout(at: now, delayOfPeer: peer.retransmission.delay)
    }
}
