import SquallCore

/// All that one scope has had of one gauge.
struct GaugeSum {
    /// A sum that may also grow with time, so that nothing need be sampled while a node is idle.
    struct Line {
        private var base: Double = 0
        private var rate: Double = 0

        mutating func add(_ amount: Double, rate change: Double, at time: Instant) {
            base += amount - change * time.sinceStart.seconds
            rate += change
        }

        func value(at time: Instant) -> Double { max(0, base + rate * time.sinceStart.seconds) }
    }

    private var total: Line = Line()
    private var byNode: NumberMap<Line> = NumberMap()
    private var samples: Int = 0
    private var highest: Double = 0

    @inline(__always) mutating func add(_ amount: Double, rate: Double, from node: NodeID?, at time: Instant) {
        total.add(amount, rate: rate, at: time)
        (samples, highest) = (samples + 1, max(highest, amount))
        guard let node else { return }
        byNode.update(node.index, default: Line()) { $0.add(amount, rate: rate, at: time) }
    }

    /// Nil for a statistic of no samples.
    func value(_ fold: Measure.Fold, deliveries: Int, at time: Instant) -> Double? {
        switch fold {
        case .total, .level: total.value(at: time)
        case .mean: samples == 0 ? nil : total.value(at: time) / Double(samples)
        case .max: samples == 0 ? nil : highest
        case .perDelivery: deliveries == 0 ? nil : total.value(at: time) / Double(deliveries)
        case .busiestNode: byNode.entries.map { $0.value.value(at: time) }.max() ?? 0
        }
    }
}
