import SquallCore

/// Counts messages in each whole second.
package struct RateWindow {
    private var second: Int = 0
    private var count: Int = 0

    package init() {}

    /// Counts one more, and returns how many this second has had.
    package mutating func add(at now: Instant) -> Int {
        let current = now.sinceStart.wholeSeconds
        (second, count) = (current, second == current ? count + 1 : 1)
        return count
    }
}
