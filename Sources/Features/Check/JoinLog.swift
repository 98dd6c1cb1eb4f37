import SquallCore

/// The places where one capture may end and another begin, as in a file from `mergecap -a`.
///
/// A break in the timestamps is taken for such a place until a connection is seen to go on across it. What was said
/// between two captures is unknown, so an answer that the first still waits for is not overdue in the second.
struct JoinLog {
    private struct Join {
        let frame: Int
        /// Of the last segment before it.
        let time: Instant
        /// How many connections had been judged by then.
        let connections: Int
    }

    private var joins: [Join] = []

    /// The frame of the first join that has connections on both sides.
    func firstFrame(amongConnections total: Int) -> Int? {
        joins.first { (1..<max(total, 1)).contains($0.connections) }?.frame
    }

    /// When the capture that holds this frame seems to have ended, if another follows it.
    func endOfCapture(holding frame: Int) -> Instant? {
        joins.dropFirst(joins.partitionPoint { $0.frame > frame }).first?.time
    }

    mutating func addBreak(at frame: Int, after time: Instant, connections: Int) {
        joins.append(Join(frame: frame, time: time, connections: connections))
    }

    /// A connection whose last packet was in this frame has gone on.
    mutating func removeJoins(after frame: Int) {
        while let last = joins.last, last.frame > frame { joins.removeLast() }
    }
}
