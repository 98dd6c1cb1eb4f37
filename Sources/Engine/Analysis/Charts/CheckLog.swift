import SquallCore
import SquallModel

/// How the figure of each check stood as the run went on. It reads the tallies that the checks keep anyway.
struct CheckLog {
    struct Subject: Hashable {
        let metric: Metric
        let tally: Int
    }

    private let checks: [Subject]
    /// Each only once, since checks at many moments share one.
    private let subjects: [Subject]
    /// In the order of `subjects`.
    private var readings: Samples<[Double?]> = .ofSeries()

    init(_ checks: [Subject]) {
        self.checks = checks
        subjects = checks.distinct
    }

    mutating func catchUp(to time: Instant, reading meter: borrowing Meter) {
        readings.catchUp(to: time) { [subjects] in Self.read(subjects, of: meter, at: $0) }
    }

    /// Returns the history of each check.
    mutating func finish(at end: Instant, reading meter: borrowing Meter) -> [[Double?]] {
        readings.finish(at: end) { [subjects] in Self.read(subjects, of: meter, at: $0) }
        let histories = subjects.indices.map { index -> [Double?] in
            let (metric, tally) = (subjects[index].metric, subjects[index].tally)
            let scope = meter.tallies[tally].scope
            switch metric {
            case .total(.missed): return DeliverySeries(of: scope, in: meter, over: readings).missedSoFar
            case .deliveryRatio: return DeliverySeries(of: scope, in: meter, over: readings).ratioSoFar
            case .level(.unrecovered) where meter.tallies[tally].looksBack:
                return levels(in: meter.outageHistory(in: tally))
            default: return Self.isCheapToRead(metric) ? readings.all.map { $0[index] } : []
            }
        }
        let bySubject = Dictionary(uniqueKeysWithValues: zip(subjects, histories))
        return checks.compactMap { bySubject[$0] }
    }

    /// An outage may come to light late, so the readings of its time may lack it.
    private func levels(in history: [(time: Instant, count: Int)]) -> [Double?] {
        readings.all.indices.map { index in
            let end = Instant(readings.interval * (index + 1))
            return Double(history[history.partitionPoint { $0.time >= end } - 1].count)
        }
    }

    private static func read(_ subjects: [Subject], of meter: borrowing Meter, at time: Instant) -> [Double?] {
        subjects.map { isCheapToRead($0.metric) ? meter.value(of: $0.metric, in: $0.tally, at: time) : nil }
    }

    /// The others visit every node or subscription.
    private static func isCheapToRead(_ metric: Metric) -> Bool {
        switch metric {
        case .total(.missed), .peak(.missed), .deliveryRatio: false
        case .statistic(.recovery, _), .statistic(.detection, _): false
        default: true
        }
    }
}
