import SquallCore

/// The congestion window: RFC 5681, with NewReno's recovery (RFC 6582) and limited transmit (RFC 3042).
struct NewReno {
    private static var segment: Int { Segment.maximumSize }
    private static var initialWindow: Int { 10 * segment }

    private var window: Int = initialWindow
    private var threshold: Int = .max
    /// All that had been sent when loss was last detected.
    private var recoveryPoint: Int = 0
    private var duplicates: Int32 = 0
    private(set) var isRecovering: Bool = false

    /// How many bytes may be in flight.
    var allowance: Int { window + (isRecovering || duplicates > 2 ? 0 : Int(duplicates) * Self.segment) }

    /// Returns true if the acknowledgement is partial, so that the next segment is lost too.
    mutating func acknowledged(_ count: Int, upTo sequence: Int, inFlight before: Int) -> Bool {
        duplicates = 0
        if isRecovering && sequence < recoveryPoint {
            window = max(window - count, 0) + (count >= Self.segment ? Self.segment : 0)
            return true
        }
        if isRecovering {
            isRecovering = false
            window = min(threshold, max(before - count, Self.segment) + Self.segment)
        } else if before * 2 >= window {
            // A window that the application leaves unused has proved nothing, so it does not grow.
            let gain = min(count, Self.segment)
            window += window < threshold ? gain : max(gain * Self.segment / window, 1)
        }
        return false
    }

    /// Returns true on the third duplicate, when the first unacknowledged segment is to go again.
    mutating func duplicate(of sequence: Int, sentUpTo end: Int) -> Bool {
        if isRecovering {
            window += Self.segment
            return false
        }
        duplicates += 1
        guard duplicates == 3, sequence > recoveryPoint else { return false }
        // What limited transmit sent beyond the window does not count.
        halve(inFlight: min(end - sequence, window), sentUpTo: end)
        window = threshold + 3 * Self.segment
        isRecovering = true
        return true
    }

    mutating func timedOut(inFlight: Int, sentUpTo end: Int, isFirst: Bool) {
        // In recovery the threshold is already halved, and the flight is inflated.
        if isFirst && !isRecovering { halve(inFlight: inFlight, sentUpTo: end) }
        (window, recoveryPoint, duplicates, isRecovering) = (Self.segment, end, 0, false)
    }

    mutating func restartAfterIdle() { window = min(window, Self.initialWindow) }

    private mutating func halve(inFlight: Int, sentUpTo end: Int) {
        threshold = max(inFlight / 2, 2 * Self.segment)
        recoveryPoint = end
    }
}
