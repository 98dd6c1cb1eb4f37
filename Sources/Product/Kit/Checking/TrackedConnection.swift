import SquallCapture
import SquallCore

/// One connection of a capture, and whether it is the protocol's. A class, to be changed where it lies.
final class TrackedConnection {
    struct Ends: Hashable {
        let client: SocketAddress
        let server: SocketAddress

        var reversed: Ends { Ends(client: server, server: client) }
    }

    /// A change, with where the capture has it.
    struct Change {
        let change: StreamChange
        let fromClient: Bool
        let frame: Int
        let time: Instant
    }

    let ends: Ends
    let firstFrame: Int
    var tcp: ReassembledConnection
    /// Nil until it is known to be the protocol's.
    var flow: Flow?
    /// Nil before the client's first bytes, and once there is a flow.
    var recognizer: (any ConnectionRecognizer)?
    /// What is to be judged if the connection turns out to be the protocol's.
    var held: [Change] = []
    var lastSeen: (frame: Int, time: Instant) = (0, .start)
    /// When each side's stream last grew.
    var heard: (client: Instant, server: Instant) = (.start, .start)

    init(_ ends: Ends, _ tcp: ReassembledConnection, firstFrame: Int) {
        self.ends = ends
        self.tcp = tcp
        self.firstFrame = firstFrame
    }

    var doubts: [Docket.Doubt] {
        guard let flow else { return [] }
        return [(flow.source.node, heard.client), (flow.destination.node, heard.server)].map {
            Docket.Doubt(node: $0, client: ends.client, since: $1)
        }
    }
}
