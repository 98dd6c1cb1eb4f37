import SquallCore

/// Ties the run's time to the wall clock.
///
/// A run that falls behind does not race to catch up, which would cut short every deadline that real peers have.
/// Its clock slips instead, and the slips add up to its lag.
struct Pace {
    /// How far behind the run may be and still catch up.
    private static var tolerance: Interval { .milliseconds(250) }

    private let origin: ContinuousClock.Instant = .now
    private(set) var lag: Interval = .zero

    var now: Instant { Instant(Interval(seconds: (.now - origin) / .seconds(1)) - lag) }

    /// The time up to which the run may go, when its next work is `due`.
    mutating func horizon(whenDue due: Instant) -> Instant {
        let now = now
        let slip = due < now ? max(now - due - Self.tolerance, .zero) : .zero
        lag += slip
        return now + (.zero - slip)
    }
}
