import SquallCore

/// Hybrid slow start (Ha and Rhee, 2008), with Linux's constants: two signs that the path is full, which come before a loss.
struct HyStart {
    private struct Observation {
        let round: Round
        let start: Instant
        /// The last of the acknowledgements that have come in close succession since the start.
        var endOfTrain: Instant
        var leastRoundTrip: Interval = .longest
        var samples: Int = 0
    }

    private static var leastWindow: Int { 16 }
    private static var leastSamples: Int { 8 }
    private static var longestGapInTrain: Interval { .milliseconds(2) }

    private var observation: Observation?

    mutating func findsPathFull(at window: Int, _ feedback: Feedback) -> Bool {
        guard let roundTrip = feedback.roundTrip else { return false }
        let now = feedback.time
        var current =
            observation.flatMap { $0.round.isOver(at: feedback.outstanding.lowerBound) ? nil : $0 }
            ?? Observation(round: Round(endingAfter: feedback.outstanding.upperBound), start: now, endOfTrain: now)
        defer { observation = current }
        guard window >= Self.leastWindow else { return false }

        if now - current.endOfTrain <= Self.longestGapInTrain { current.endOfTrain = now }
        current.leastRoundTrip = min(current.leastRoundTrip, roundTrip)
        current.samples += 1
        // A train that lasts half a round trip will fill the path in the next. Linux allows 1 ms for late acknowledgements.
        let isTrainLong = current.endOfTrain - current.start > (feedback.leastRoundTrip + .milliseconds(1)) / 2
        let tolerance = min(max(feedback.leastRoundTrip / 8, .milliseconds(4)), .milliseconds(16))
        let isQueueing = current.leastRoundTrip > feedback.leastRoundTrip + tolerance
        return isTrainLong || isQueueing && current.samples > Self.leastSamples
    }
}
