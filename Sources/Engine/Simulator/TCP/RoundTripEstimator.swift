import SquallCore

/// The round trip and the retransmission timeout: RFC 6298, as Linux varies it.
///
/// The timeout lies a margin above the smoothed round trip. That margin is at least 200 ms, rises at once with the
/// deviation, and falls only once a round.
struct RoundTripEstimator {
    static var leastMargin: Interval { .milliseconds(200) }
    private static var longestTimeout: Interval { .seconds(120) }

    // All in microseconds.
    private var mean: Int32 = -1
    private var least: Int32 = .max
    /// Four times the mean deviation.
    private var deviation: Int32 = 0
    private var greatestDeviationOfRound: Int32 = 0
    private var margin: Int32 = 0
    private var round: Round = Round(endingAfter: 0)
    private var backOffs: UInt8 = 0

    var smoothed: Interval { .microseconds(Int(mean)) }
    var minimum: Interval { .microseconds(Int(least)) }

    var timeout: Interval {
        let base = mean < 0 ? .seconds(1) : KernelClock.roundedUp(.microseconds(Int(mean) &+ Int(margin)))
        return backOffs == 0 ? min(base, Self.longestTimeout) : min(base * (1 << Int(backOffs)), Self.longestTimeout)
    }

    /// `outstanding` is what is still unacknowledged. A sample also ends the back-off.
    mutating func add(_ roundTrip: Interval, outstanding: Range<Int>) {
        let sample = Self.microseconds(in: min(roundTrip, Self.longestTimeout))
        let floor = Self.microseconds(in: Self.leastMargin)
        least = min(least, sample)
        backOffs = 0
        guard mean >= 0 else {
            mean = sample
            deviation = 2 * sample
            margin = max(deviation, floor)
            greatestDeviationOfRound = margin
            round = Round(endingAfter: outstanding.upperBound)
            return
        }
        let error = sample &- mean
        let surprise = abs(error) &- deviation >> 2
        mean &+= error / 8
        // A round trip that shrinks is little reason to wait longer.
        deviation &+= error < 0 && surprise > 0 ? surprise >> 3 : surprise
        greatestDeviationOfRound = max(greatestDeviationOfRound, deviation)
        margin = max(margin, deviation)
        guard round.isOver(at: outstanding.lowerBound) else { return }
        margin &-= (margin &- greatestDeviationOfRound) >> 2
        greatestDeviationOfRound = floor
        round = Round(endingAfter: outstanding.upperBound)
    }

    mutating func backOff() { if timeout < Self.longestTimeout { backOffs += 1 } }

    mutating func endBackOff() { backOffs = 0 }

    private static func microseconds(in interval: Interval) -> Int32 {
        Int32(truncatingIfNeeded: interval.nanoseconds / 1000)
    }
}
