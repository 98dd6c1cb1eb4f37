import SquallCore

/// The cores of a processor. Work is booked only once it can start, so a booked core is busy until its bookings end.
struct Cores {
    private let count: Int
    /// When each busy core will be free.
    private var ends: TimerHeap<Void> = TimerHeap()
    private(set) var busyCount: Int = 0

    init(count: Int) { self.count = count }

    var hasIdle: Bool { busyCount < count }
    var nextEnd: Instant { ends.nextDue }

    mutating func freeFinished(at now: Instant) {
        while ends.nextDue <= now { _ = freeFirst() }
    }

    /// Gives the work to the core that is free first, and returns when it will be done. Free work needs no core.
    mutating func book(_ work: Interval, at now: Instant) -> Instant {
        guard work > .zero else { return now }
        let end = (hasIdle ? now : freeFirst()) + work
        ends.add((), at: end)
        busyCount += 1
        return end
    }

    private mutating func freeFirst() -> Instant {
        busyCount -= 1
        return ends.removeFirst().place.time
    }
}
