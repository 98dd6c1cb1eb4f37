/// A moment in a run.
public struct Instant: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// The time since the run began.
    public var sinceStart: Interval

    @inlinable package init(_ sinceStart: Interval) { self.sinceStart = sinceStart }

    /// When the run began.
    @inlinable public static var start: Instant { Instant(.zero) }
    /// Later than any moment of a run.
    @inlinable public static var never: Instant { Instant(Interval(nanoseconds: .max)) }

    /// The first moment after this one.
    @inlinable package var next: Instant { self + Interval(nanoseconds: 1) }

    public var description: String { sinceStart.description }

    /// Earlier.
    @inlinable public static func < (a: Instant, b: Instant) -> Bool { a.sinceStart < b.sinceStart }
    /// To the nanosecond.
    @inlinable public static func == (a: Instant, b: Instant) -> Bool { a.sinceStart == b.sinceStart }
    /// The time between them.
    @inlinable public static func - (a: Instant, b: Instant) -> Interval { a.sinceStart - b.sinceStart }

    /// Saturates at ``never``, where an absurd backlog on a link or a core ends up.
    @inlinable public static func + (a: Instant, b: Interval) -> Instant {
        let (sum, overflow) = a.sinceStart.nanoseconds.addingReportingOverflow(b.nanoseconds)
        return overflow ? .never : Instant(Interval(nanoseconds: sum))
    }
}
