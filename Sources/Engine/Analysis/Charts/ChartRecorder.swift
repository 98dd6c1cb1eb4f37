import SquallCore
import SquallModel

/// Keeps what charts need. Runs that nobody will look at, such as those of a search, have none.
struct ChartRecorder {
    var series: SeriesLog
    private var spans: SpanLog
    private let faultSteps: [Int]

    /// `tally` is the whole run's.
    init(_ plan: Plan, tally: Int) {
        series = SeriesLog(plan.topology, tally: tally)
        spans = SpanLog(plan.steps)
        faultSteps = plan.steps.indices.filter { plan.steps[$0].fault != nil }
    }

    mutating func add(_ fault: FaultRecord, on node: NodeID, at time: Instant) {
        spans.add(fault, on: node, at: time)
    }

    mutating func finish(at end: Instant, reading meter: inout Meter) -> ChartData {
        let histograms = meter.outages.recoveriesByStep
        let courses = faultSteps.map { FaultTimeline(spans: spans.spans[$0], recovery: histograms[$0]) }
        return ChartData(series: series.finish(at: end, reading: &meter), faults: courses)
    }
}
