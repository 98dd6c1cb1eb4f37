import SquallCore
import SquallModel

/// Makes time series by reading the meter now and then, so that no record costs any more for them.
struct SeriesLog {
    /// The meter at the end of an interval.
    private struct Reading {
        /// In the order of `metrics`.
        let values: [Double]
        let histograms: [Histogram]
        let utilization: Double
        /// Of the interval alone.
        var longestQueue: Int
    }

    private static let distributions: [Metric.Distribution] = [.latency, .callLatency]

    /// The totals and the levels.
    private let metrics: [Metric]
    private let tally: Int
    private var readings: Samples<Reading> = .ofSeries { earlier, later in
        var joined = later
        joined.longestQueue = max(earlier.longestQueue, later.longestQueue)
        return joined
    }

    init(_ topology: Topology, tally: Int) {
        self.tally = tally
        metrics = topology.metrics.filter { metric in
            switch metric {
            case .total(let counter): counter != .missed
            case .level(let level): level == .connected
            case .own(let measure): measure.fold == .total || measure.fold == .level
            case .peak, .statistic, .deliveryRatio, .longestQueue, .cpuUtilization: false
            }
        }
    }

    var nextDue: Instant { readings.nextDue }

    /// Call it before the meter is given anything of that time.
    mutating func catchUp(to time: Instant, reading meter: inout Meter) {
        readings.catchUp(to: time) { [metrics, tally] in Self.read(metrics, in: tally, of: &meter, at: $0) }
    }

    mutating func finish(at end: Instant, reading meter: inout Meter) -> Series {
        readings.finish(at: end) { [metrics, tally] in Self.read(metrics, in: tally, of: &meter, at: $0) }
        let all = readings.all
        let counted = metrics.enumerated().map { index, metric in
            let values = all.map { $0.values[index] }
            return Series.Column(metric, metric.isLevel ? values : zip(values, [0] + values).map { $0 - $1 })
        }
        let missed = Series.Column(.total(.missed), DeliverySeries(of: Scope(), in: meter, over: readings).missed)
        let queues = Series.Column(.longestQueue, all.map { Double($0.longestQueue) })
        var columns = counted + [missed, queues] + percentiles
        if meter.whyUnknown(.cpuUtilization, in: tally) == nil {
            columns.append(Series.Column(.cpuUtilization, readings.utilization(until: end, soFar: \.utilization)))
        }
        return Series(interval: readings.interval, columns: columns)
    }

    private static func read(_ metrics: [Metric], in tally: Int, of meter: inout Meter, at time: Instant) -> Reading {
        Reading(
            values: metrics.map { meter.value(of: $0, in: tally, at: time) ?? 0 },
            histograms: distributions.map { meter.histogram(of: $0, in: tally) },
            utilization: meter.value(of: .cpuUtilization, in: tally, at: time) ?? 0,
            longestQueue: meter.takeLongestRecentQueue())
    }

    private var percentiles: [Series.Column] {
        Self.distributions.enumerated().flatMap { index, distribution -> [Series.Column] in
            let totals = readings.all.map { $0.histograms[index] }
            guard totals.last?.isEmpty == false else { return [] }
            let parts = zip(totals, [Histogram()] + totals).map { $0.since($1) }
            return [Metric.Statistic.p50, .p99].map { statistic in
                Series.Column(.statistic(distribution, statistic), parts.map { $0.value(of: statistic) })
            }
        }
    }
}
