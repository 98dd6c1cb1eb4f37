import SquallCore
import SquallModel

/// The nodes and the stretch of time that a metric is taken over.
struct Scope: Hashable {
    /// Nil for the whole scenario.
    let who: NodeSet?
    var window: Range<Instant> = .start..<Instant.never

    init(who: NodeSet? = nil) { self.who = who }

    func includes(_ node: NodeID) -> Bool { who?.contains(node) ?? true }
}

/// The running figures of one scope.
struct Tally {
    struct Count {
        private var earlier: Int = 0
        private var earlierPeak: Int = 0
        private var second: Int = 0
        private var inSecond: Int = 0

        var total: Int { earlier &+ inSecond }
        var peak: Int { max(earlierPeak, inSecond) }

        /// Seconds must not go backwards.
        @inline(__always) mutating func add(_ amount: Int, inSecond now: Int) {
            if now != second { (earlier, earlierPeak, second, inSecond) = (total, peak, now, 0) }
            inSecond &+= amount
        }
    }

    let scope: Scope
    /// The index of the ``Population`` of the scope's nodes.
    let population: Int
    /// The scope in plain values, which settle nearly every record: reading the scope itself copies its arrays.
    private let window: Range<Instant>
    private let span: Range<Int>
    private let hasHoles: Bool
    private let isEverything: Bool
    /// By the raw value of the counter.
    var counts: InlineArray<17, Count> = InlineArray(repeating: Count())
    var latency: Histogram = Histogram()
    var recovery: Histogram = Histogram()
    var detection: Histogram = Histogram()
    var callLatency: Histogram = Histogram()
    var longestQueue: Int = 0
    /// Those of its nodes together. Nil unless a metric needs `busyTime`.
    var cores: Int?
    /// Nil until the number of busy cores first changes after the window has opened.
    var busyTime: BusyTime?
    /// By the gauges' keys.
    var sums: NumberMap<GaugeSum> = NumberMap()
    /// Deliveries of messages that nobody was seen to publish.
    var unmatched: Int = 0
    /// Whether a check looks back on its population's outages.
    var looksBack: Bool = false
    var examples: Examples = Examples()

    init(scope: Scope, population: Int) {
        self.population = population
        (self.scope, window) = (scope, scope.window)
        span = scope.who.map { ($0.first?.index ?? 0)..<($0.last?.index ?? -1) + 1 } ?? 0..<Int.max
        hasHoles = scope.who?.count ?? span.count < span.count
        isEverything = scope == Scope()
    }

    /// For one that began in the window.
    mutating func add(_ ending: Service.Ending, of node: NodeID) {
        let example = Examples.Example(node: node, start: ending.period.lowerBound, end: ending.period.upperBound)
        if ending.isOfOutage {
            if ending.length > recovery.longest { examples.longestOutage = example }
            recovery.add(ending.length)
        }
        if ending.isOfUnawareness {
            if ending.length > detection.longest { examples.longestUnawareness = example }
            detection.add(ending.length)
        }
    }

    func isOpen(at time: Instant) -> Bool { window.contains(time) }

    /// The moment of the window that is nearest to this one.
    func clamp(_ time: Instant) -> Instant { min(max(time, window.lowerBound), window.upperBound) }

    /// Mutating only so that it is read where it lies.
    @inline(__always) mutating func includes(_ node: NodeID, at time: Instant) -> Bool {
        isEverything || span.contains(node.index) && window.contains(time) && (!hasHoles || isMember(node))
    }

    @inline(never) private mutating func isMember(_ node: NodeID) -> Bool { scope.includes(node) }
}
