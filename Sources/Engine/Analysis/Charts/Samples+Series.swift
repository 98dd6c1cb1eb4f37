import SquallCore

extension Samples {
    /// All series of a run have the same intervals, which are round: 1, 10 and 100 ms; 1, 2, 10 and 20 s; 1, 2, 10 and
    /// 20 minutes; and hours.
    static func ofSeries(join: @escaping (_ earlier: Sample, _ later: Sample) -> Sample = { $1 }) -> Samples {
        Samples(every: .milliseconds(1), growth: [10, 10, 10, 2, 5, 2, 3, 2, 5, 2, 3], limit: 240, join: join)
    }

    /// The utilisation in each interval, from that between the start of the run and each sample.
    func utilization(until end: Instant, soFar: (Sample) -> Double) -> [Double?] {
        let times = all.indices.map { min(interval * ($0 + 1), end.sinceStart).seconds }
        let busy = zip(all, times).map { soFar($0) * $1 }
        return all.indices.map { index in
            let (start, before) = index == 0 ? (0, 0) : (times[index - 1], busy[index - 1])
            return times[index] > start ? min(max((busy[index] - before) / (times[index] - start), 0), 1) : nil
        }
    }
}
