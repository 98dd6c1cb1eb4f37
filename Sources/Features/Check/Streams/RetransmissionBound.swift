import SquallCore

/// An upper bound on a sender's retransmission timeout (RFC 6298), from what a capture shows of its segments.
///
/// An acknowledgement in a capture may have been lost further on. Its sender then holds new bytes back, and shows that
/// only by retransmitting. So it is known to be free once it has been silent for this long.
struct RetransmissionBound {
    private struct Mark {
        let offset: Int
        let time: Instant
    }

    private static var range: ClosedRange<Interval> { .seconds(1)...(.seconds(120)) }

    /// The longest recent time from a segment to its acknowledgement. With the other side's, it makes a round trip.
    private(set) var delay: Interval = .zero
    /// The shortest such time, which tells how far the receiver is from where the capture was made.
    private(set) var leastDelay: Interval = .longest
    /// The end of the segment whose delay is being measured.
    private var timed: Mark?
    /// When some of the latest segments were first sent, by rising offset.
    private var marks: [Mark] = []
    private var lastResent: Mark?
    private var backedOff: Interval = .zero
    /// When the sender has surely measured a round trip again, which ends its back-off.
    private var recovery: Instant = .start

    mutating func sent(_ range: Range<Int>, at now: Instant) {
        if timed == nil { timed = Mark(offset: range.upperBound, time: now) }
        if recovery == .never { recovery = now + backedOff }
        guard marks.last.map({ now - $0.time >= .milliseconds(250) }) != false else { return }
        if marks.count == 32 { marks.removeFirst(16) }
        marks.append(Mark(offset: range.lowerBound, time: now))
    }

    mutating func resent(from offset: Int, at now: Instant) {
        let previous = lastResent?.offset == offset ? lastResent : marks.last { $0.offset <= offset }
        let doubled = previous.map { (now - $0.time) * 2 } ?? Self.range.upperBound
        backedOff = max(doubled, now < recovery ? backedOff : .zero)
        recovery = .never
        lastResent = Mark(offset: offset, time: now)
        timed = nil
    }

    /// An acknowledgement that comes with data may have waited for it.
    mutating func acknowledged(upTo offset: Int, isBare: Bool, at now: Instant) {
        guard let sent = timed, offset >= sent.offset else { return }
        if isBare { delay = max(now - sent.time, delay - delay / 16) }
        leastDelay = min(leastDelay, now - sent.time)
        timed = nil
    }

    func timeout(at now: Instant, delayOfPeer: Interval) -> Interval {
        // The timeout is the mean round trip and four times its deviation, or 200 ms. Linux may wait as long again for a
        // loss probe that it then does not send, and its timers fire up to an eighth late.
        let measured = (delay + delayOfPeer) * 6
        let longest = min(max(measured, now < recovery ? backedOff : .zero), Self.range.upperBound)
        return max(longest + longest / 8 + .milliseconds(500), Self.range.lowerBound)
    }
}
