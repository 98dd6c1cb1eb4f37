import SquallCore

/// A deadline with at most one live entry in the wheel. Moving it later or cancelling it costs the wheel nothing.
struct Alarm {
    enum Wake {
        case due
        /// The deadline moved on, and needs a new entry.
        case later
        case stale
    }

    private(set) var deadline: Instant = .never
    private var entry: Instant = .never

    /// Returns true if the wheel needs an entry for the new deadline.
    mutating func set(_ deadline: Instant) -> Bool {
        self.deadline = deadline
        guard deadline < entry else { return false }
        entry = deadline
        return true
    }

    mutating func cancel() { deadline = .never }

    mutating func wake(at now: Instant) -> Wake {
        guard now == entry else { return .stale }
        entry = .never
        return deadline <= now ? .due : set(deadline) ? .later : .stale
    }

    /// Spends an alarm that came due. It may have been moved while its owner was busy or frozen.
    mutating func claim(at now: Instant) -> Bool {
        guard deadline <= now else { return false }
        cancel()
        return true
    }
}
