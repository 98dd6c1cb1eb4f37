import SquallCore

/// The coarse clock of Linux's timers, which fire up to an eighth late.
///
/// A timer wheel keeps a distant deadline in a wide slot, and runs it when that slot ends. Over a long back-off the
/// delays add up to seconds.
struct KernelClock {
    /// With HZ=250, as in Debian.
    private static var tick: Int { Interval.milliseconds(4).nanoseconds }

    /// Where the slots begin. Machines have booted at different times, and so do not retry in step.
    private let phase: UInt16

    init(phase: Int) { self.phase = UInt16(truncatingIfNeeded: phase) }

    /// For TCP's timestamps.
    static func milliseconds(at now: Instant) -> UInt32 { UInt32(truncatingIfNeeded: now.sinceStart.wholeMilliseconds) }

    static func roundedUp(_ interval: Interval) -> Interval { Interval(nanoseconds: ticks(in: interval) &* tick) }

    /// When a timer fires that is set now.
    func expiry(after wait: Interval, at now: Instant) -> Instant {
        let ticks = Self.ticks(in: wait)
        // Each level has 63 slots, eight times as wide as those of the one before.
        var width = 1
        while ticks >= 63 &* width { width &*= 8 }
        let due = now.sinceStart.nanoseconds / Self.tick &+ ticks &+ Int(phase)
        return Instant(Interval(nanoseconds: ((due | (width &- 1)) &+ 1 &- Int(phase)) &* Self.tick))
    }

    private static func ticks(in interval: Interval) -> Int { (interval.nanoseconds &+ tick &- 1) / tick }
}

extension Segment {
    /// How long ago the segment left that this one answers, to the millisecond.
    func ageOfEcho(at now: Instant) -> Interval { .milliseconds(Int(KernelClock.milliseconds(at: now) &- echo)) }

    func echoes(before time: Instant) -> Bool { Int32(bitPattern: echo &- KernelClock.milliseconds(at: time)) < 0 }
}
