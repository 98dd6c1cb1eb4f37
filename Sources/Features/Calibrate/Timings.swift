import SquallCore
import SquallModel

/// How long things took in one run, against a real server or a simulated one.
package struct Timings {
    /// Of deliveries, or of calls in a run that has no deliveries.
    package let latency: Histogram
    /// From a client's attempt to its session.
    let connecting: Histogram
    /// Whether Squall could not keep the pace, so that the times are too short.
    package let hasLagged: Bool

    init(_ outcome: Outcome, _ timer: ConnectTimer) {
        latency = outcome.histograms[.latency] ?? outcome.histograms[.callLatency] ?? Histogram()
        connecting = timer.times
        hasLagged = outcome.hasLagged
    }
}

extension Histogram {
    /// A stall of the machine moves the percentiles above these, and says nothing of the server.
    private static var comparedPerMille: [Int] { [100, 300, 500, 700, 900] }
    /// Real latencies are not measured finely enough for a share of less than this many seconds to mean much.
    private static var finestScale: Double { 0.001 }

    /// How far some of its percentiles are from the real ones, as shares of those. With no samples it is far too slow.
    func errors(against real: Histogram) -> [Double] {
        guard !real.isEmpty else { return [] }
        return Self.comparedPerMille.map { perMille in
            let wanted = real.percentile(perMille: perMille)
            let seen = isEmpty ? Interval.longest.seconds : percentile(perMille: perMille)
            return (seen - wanted) / max(wanted, Self.finestScale)
        }
    }
}
