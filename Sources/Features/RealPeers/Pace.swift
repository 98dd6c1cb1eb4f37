import SquallCore

/// Ties the run's time to the wall clock.
///
/// Squall may be late for its work, because it is busy or because the system does not run it. It does not race to catch
/// up, which would charge the delay to real peers. Its clock slips back to when the work was due, and the slips add up
/// to its lag. A stall during which there was nothing to do costs nothing.
struct Pace {
    /// The longest sleep. It bounds when something arrived, where the kernel does not say.
    private static var tick: Interval { .milliseconds(5) }
    /// Being this late is no stall, since sleeps are rounded up to milliseconds.
    private static var tolerance: Interval { .milliseconds(2) }

    private let origin: ContinuousClock.Instant = .now
    /// All that had arrived by this time has been seen.
    private var seenUntil: Instant = .start
    private(set) var lag: Interval = .zero

    var now: Instant { Instant(origin.elapsed - lag) }

    /// When to wake, if the run's next work is `due`.
    func wakeTime(whenDue due: Instant) -> Instant { min(due, seenUntil + Self.tick) }

    /// When a socket that has just stirred did so. In doubt, it is the earliest time that is possible.
    func time(of arrival: RealSocket.Arrival?) -> Instant {
        let now = now
        // An older stamp is that of bytes which the peer's machine has chosen not to read yet.
        let stamp = arrival.flatMap { $0.age <= now - seenUntil ? now + (.zero - $0.age) : nil }
        if let stamp, arrival?.isExact == true { return stamp }
        return now - seenUntil > Self.tick + Self.tolerance ? seenUntil : stamp ?? now
    }

    /// Squall is only now getting to work that was due at this time.
    mutating func slip(to time: Instant) {
        let now = now
        if time < now, now - time > Self.tolerance { lag += now - time }
    }

    /// The time up to which the run may go, after a look at the sockets that was to end at `lookEnd`.
    mutating func horizon(afterLookEndingAt lookEnd: Instant) -> Instant {
        seenUntil = max(seenUntil, min(now, lookEnd + Self.tolerance))
        return seenUntil
    }
}

extension ContinuousClock.Instant {
    var elapsed: Interval { Interval(seconds: (.now - self) / .seconds(1)) }
}
