import SquallCore

/// How long the cores of one scope have been at work.
struct BusyTime {
    /// Whole nanoseconds, so that cores that never rest come to exactly 100%.
    private var earlier: Int128 = 0
    private var since: Instant = .start
    private var busyCores: Int = 0

    var isZero: Bool { earlier == 0 && busyCores == 0 }

    /// Times must not go backwards.
    mutating func add(cores change: Int, at time: Instant) {
        earlier = nanoseconds(at: time)
        since = time
        busyCores += change
    }

    /// The share of the period for which so many cores were at work. Nil for a period of no length.
    func share(of cores: Int, from start: Instant, to end: Instant) -> Double? {
        let capacity = Int128(cores) * Int128((end - start).nanoseconds)
        return capacity > 0 ? Double(nanoseconds(at: end)) / Double(capacity) : nil
    }

    private func nanoseconds(at time: Instant) -> Int128 {
        earlier + Int128(busyCores) * Int128((time - since).nanoseconds)
    }
}
