import CTracing
import Glibc
import SquallCore

/// A node's own time. It follows the simulator's, and runs ahead of that by a microsecond for each system call and each
/// reading of the clock, so that a program that waits in a loop gets somewhere.
struct GuestClock {
    static var tick: Interval { .microseconds(1) }
    /// What the monotonic clock says at the start of a run.
    private static var uptimeAtStart: Interval { .seconds(1000) }

    private let page: SharedPage

    init(_ page: SharedPage) {
        self.page = page
        page.fields.pointee.monotonic_offset = Int64(Self.uptimeAtStart.nanoseconds)
    }

    var now: Instant {
        get { Instant(Interval(nanoseconds: Int(page.fields.pointee.now))) }
        nonmutating set { page.fields.pointee.now = Int64(newValue.sinceStart.nanoseconds) }
    }

    /// The date at the start of the run, as the node's wall clock has it now.
    var epoch: Interval {
        get { Interval(nanoseconds: Int(page.fields.pointee.wall_offset)) }
        nonmutating set { page.fields.pointee.wall_offset = Int64(newValue.nanoseconds) }
    }

    func advance() { now = now + Self.tick }

    /// After so many readings with no system call, a thread yields.
    func allow(readings: Int) { page.fields.pointee.readings_left = Int64(readings) }

    func reading(of clock: Int32) -> Interval { now.sinceStart + offset(of: clock) }

    func instant(at reading: Interval, on clock: Int32) -> Instant { Instant(reading - offset(of: clock)) }

    private func offset(of clock: Int32) -> Interval {
        let isWall = [CLOCK_REALTIME, CLOCK_REALTIME_COARSE, CLOCK_REALTIME_ALARM, CLOCK_TAI].contains(clock)
        return isWall ? epoch : Self.uptimeAtStart
    }
}

/// `timespec` and `timeval`, which differ only in the unit of their second field.
struct GuestTime: BitwiseCopyable {
    enum Unit: Int {
        case nanoseconds = 1
        case microseconds = 1000
    }

    private var seconds: Int
    private var fraction: Int

    init(_ interval: Interval, in unit: Unit = .nanoseconds) {
        let (seconds, rest) = max(interval.nanoseconds, 0).quotientAndRemainder(dividingBy: 1_000_000_000)
        self.seconds = seconds
        fraction = rest / unit.rawValue
    }

    /// Some programs wait for ever by asking for the longest time that there is. That is cut to a century and a half.
    func interval(in unit: Unit = .nanoseconds) throws(CallFailure) -> Interval {
        guard seconds >= 0, (0...1_000_000_000 / unit.rawValue).contains(fraction) else { throw .error(EINVAL) }
        return .seconds(min(seconds, 1 << 32)) + Interval(nanoseconds: fraction * unit.rawValue)
    }
}
