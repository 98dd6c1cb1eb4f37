import SquallCore

/// The nodes and the stretch of time that a metric is taken over.
struct Scope: Equatable {
    /// Nil for the whole scenario.
    let who: NodeSet?
    private let isEveryone: Bool
    var window: Range<Instant> = .start..<Instant.never

    init(who: NodeSet? = nil) {
        self.who = who
        isEveryone = who == nil
    }

    @inline(__always) func includes(_ node: NodeID) -> Bool { isEveryone || who?.contains(node) == true }

    @inline(__always) func includes(_ node: NodeID, at time: Instant) -> Bool {
        window.contains(time) && includes(node)
    }
}

/// The running figures of one scope.
struct Tally {
    struct Count {
        private(set) var total: Int = 0
        private(set) var peak: Int = 0
        private var second: Int = 0
        private var inSecond: Int = 0

        /// Times must not go backwards.
        @inline(__always) mutating func add(_ amount: Int, at time: Instant) {
            if time.sinceStart.wholeSeconds != second { (second, inSecond) = (time.sinceStart.wholeSeconds, 0) }
            inSecond += amount
            total += amount
            peak = max(peak, inSecond)
        }
    }

    let scope: Scope
    /// By the raw value of the counter.
    var counts: InlineArray<17, Count> = InlineArray(repeating: Count())
    var latency: Histogram = Histogram()
    var recovery: Histogram = Histogram()
    var callLatency: Histogram = Histogram()
    var longestQueue: Int = 0
    var connected: Int = 0
    /// Only where a metric needs it.
    var presence: Presence?
}
