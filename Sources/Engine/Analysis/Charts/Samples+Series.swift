import SquallCore

extension Samples {
    /// All series of a run have the same intervals, which are round: 1, 10 and 100 ms; 1, 2, 10 and 20 s; 1, 2, 10 and
    /// 20 minutes; and hours.
    static func ofSeries(join: @escaping (_ earlier: Sample, _ later: Sample) -> Sample = { $1 }) -> Samples {
        Samples(every: .milliseconds(1), growth: [10, 10, 10, 2, 5, 2, 3, 2, 5, 2, 3], limit: 240, join: join)
    }
}
