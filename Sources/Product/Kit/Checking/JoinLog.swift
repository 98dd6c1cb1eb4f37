import SquallCapture
import SquallCore

/// The places where one capture may end and another begin, as in a file from `mergecap -a`.
///
/// A break in the timestamps is taken for such a place until a connection is seen to go on across it. What was said
/// between two captures is unknown, so an answer that the first still waits for is not overdue in the second.
struct JoinLog {
    private struct Join {
        let frame: Int
        /// Of the connections that were open, and that no earlier join covers.
        let doubts: [Docket.Doubt]
        /// How many connections had been judged by then.
        let connections: Int
    }

    private var joins: [Join] = []
    /// For the client of each connection that was open, the first join since its last packet.
    private var silentSince: [SocketAddress: Int] = [:]

    var doubts: [Docket.Doubt] { joins.flatMap(\.doubts) }

    /// The frame of the first join that has connections on both sides.
    func firstFrame(amongConnections total: Int) -> Int? {
        joins.first { (1..<max(total, 1)).contains($0.connections) }?.frame
    }

    /// `time` is that of the last segment before the break, and `open` has the connections that were open then.
    mutating func addBreak(at frame: Int, after time: Instant, open: [Docket.Doubt], connections: Int) {
        let fresh = open.filter { silentSince[$0.client] == nil }
        guard !fresh.isEmpty || connections != joins.last?.connections else { return }
        for doubt in fresh { silentSince[doubt.client] = joins.count }
        let doubts = fresh.map { Docket.Doubt(node: $0.node, client: $0.client, since: time) }
        joins.append(Join(frame: frame, doubts: doubts, connections: connections))
    }

    mutating func see(_ segment: CapturedSegment) {
        guard !silentSince.isEmpty else { return }
        if segment.isOpening {
            // The addresses now belong to another connection.
            silentSince[segment.source] = nil
        } else if let index = silentSince[segment.source] ?? silentSince[segment.destination] {
            joins.removeSubrange(index...)
            silentSince = silentSince.filter { $0.value < index }
        }
    }
}
