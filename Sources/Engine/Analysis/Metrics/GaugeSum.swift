import SquallCore

/// All that one scope has had of one gauge.
struct GaugeSum {
    /// A sum that may also grow with time, so that nothing need be sampled while a node is idle.
    struct Line {
        private var base: Double = 0
        private var rate: Double = 0

        init() {}

        /// One that steps up by the amount at that time, and grows at the rate from then on.
        init(_ amount: Double, rate: Double, at time: Instant) {
            base = rate == 0 ? amount : amount - rate * time.sinceStart.seconds
            self.rate = rate
        }

        static func += (line: inout Line, change: Line) {
            line.base += change.base
            line.rate += change.rate
        }

        func value(at time: Instant) -> Double { max(0, base + rate * time.sinceStart.seconds) }
    }

    private var total: Line = Line()
    private var byNode: NodeLines = NodeLines()
    private var samples: Int = 0
    private var highest: Double = 0

    @inline(__always) mutating func add(_ amount: Double, rate: Double, from node: NodeID?, at time: Instant) {
        let change = Line(amount, rate: rate, at: time)
        total += change
        (samples, highest) = (samples + 1, max(highest, amount))
        if let node { byNode.add(change, to: node.index) }
    }

    /// Nil for a statistic of no samples.
    func value(_ fold: Measure.Fold, deliveries: Int, at time: Instant) -> Double? {
        switch fold {
        case .total, .level: total.value(at: time)
        case .mean: samples == 0 ? nil : total.value(at: time) / Double(samples)
        case .max: samples == 0 ? nil : highest
        case .perDelivery: deliveries == 0 ? nil : total.value(at: time) / Double(deliveries)
        case .busiestNode: byNode.highest(at: time)
        }
    }
}

/// A line for each node. In a crowd each is out of the cache, so changes are made in batches, whose waits overlap.
private struct NodeLines {
    /// From the node `first` on.
    private var lines: [GaugeSum.Line] = []
    private var first: Int = 0
    private var pending: [(node: Int, change: GaugeSum.Line)] = []

    mutating func add(_ change: GaugeSum.Line, to node: Int) {
        pending.append((node, change))
        if pending.count == 64 { applyPending() }
    }

    func highest(at time: Instant) -> Double {
        var current = self
        current.applyPending()
        return current.lines.reduce(0) { max($0, $1.value(at: time)) }
    }

    private mutating func applyPending() {
        for (node, _) in pending where !lines.indices.contains(node - first) { makeRoom(for: node) }
        for (node, change) in pending { lines[node - first] += change }
        pending.removeAll(keepingCapacity: true)
    }

    private mutating func makeRoom(for node: Int) {
        if lines.isEmpty { first = node }
        if node < first {
            // Room at the front doubles too, since nodes may come in falling order.
            let added = first - max(0, node - lines.count)
            lines.insert(contentsOf: repeatElement(GaugeSum.Line(), count: added), at: 0)
            first -= added
        } else {
            lines += repeatElement(GaugeSum.Line(), count: node - first + 1 - lines.count)
        }
    }
}
