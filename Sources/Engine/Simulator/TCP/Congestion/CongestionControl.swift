import SquallCore

/// What an acknowledgement says of the path.
package struct Feedback {
    package let time: Instant
    /// How many packets it shows to have arrived, that no earlier one did.
    package let packets: Int
    /// Nil if a retransmission leaves it in doubt.
    package let roundTrip: Interval?
    package let leastRoundTrip: Interval
    /// The sequence numbers that are still unacknowledged.
    package let outstanding: Range<Int>
}

/// The choices in which congestion controls differ. Windows count packets.
///
/// Slow start, finding losses and repairing them are the same for all. A connection is given its control when its window
/// first has to change, so most never have one.
package protocol CongestionControl: AnyObject {
    /// Whether slow start should end here, though nothing has been lost.
    func endsSlowStart(at window: Int, _ feedback: Feedback) -> Bool

    /// In congestion avoidance: by how many packets a full window grows for each that arrives.
    func growth(of window: Int, _ feedback: Feedback) -> Double

    /// The window to come down to.
    func threshold(afterLossAt window: Int) -> Int

    /// Nothing that was learnt of the path need hold any more.
    func didTimeOut()

    /// The sender has had nothing in flight for this long.
    func didIdle(for interval: Interval, at now: Instant)
}
