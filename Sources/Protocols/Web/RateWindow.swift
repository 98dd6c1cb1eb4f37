import SquallCore

/// Counts messages in each whole second.
package struct RateWindow {
    private var second: Int32 = 0
    private var count: Int32 = 0

    package init() {}

    /// Counts one more, and returns how many this second has had.
    package mutating func add(at now: Instant) -> Int {
        let current = Int32(truncatingIfNeeded: now.sinceStart.wholeSeconds)
        (second, count) = (current, second == current ? count + 1 : 1)
        return Int(count)
    }
}
