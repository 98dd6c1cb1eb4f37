import SquallCore
import SquallModel

/// The worst or the first of what a tally has counted, so that the story of a failed check can be about it.
struct Examples {
    struct Example {
        let node: NodeID
        let start: Instant
        let end: Instant
        /// Of a message.
        var content: Fingerprint?
    }

    var slowestDelivery: Example?
    var slowestCall: Example?
    var longestOutage: Example?
    var longestUnawareness: Example?
    /// Of each counter of something that went wrong.
    var first: [Metric.Counter: Example] = [:]

    subscript(metric: Metric) -> Example? {
        switch metric {
        case .statistic(.latency, _): slowestDelivery
        case .statistic(.callLatency, _): slowestCall
        case .statistic(.recovery, _), .level(.unrecovered): longestOutage
        case .statistic(.detection, _): longestUnawareness
        case .total(.callsOK): first[.callsFailed]
        case .total(.publishedAcked): first[.publishedFailed]
        case .total(let counter), .peak(let counter): first[counter]
        default: nil
        }
    }
}
