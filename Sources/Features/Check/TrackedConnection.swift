import SquallCore

/// One connection of a capture, and whether it is the protocol's. A class, to be changed where it lies.
final class TrackedConnection {
    struct Ends: Hashable {
        let client: SocketAddress
        let server: SocketAddress

        var reversed: Ends { Ends(client: server, server: client) }

        /// The same in both directions.
        var key: Int { client.fingerprint.key &+ server.fingerprint.key }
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
    var streams: UnwrappedConnection
    /// Nil until it is known to be the protocol's.
    var flow: Flow?
    /// Nil before the client's first bytes, and once there is a flow.
    var recognizer: (any ConnectionRecognizer)?
    /// What is to be judged if the connection turns out to be the protocol's.
    var held: [Change] = []
    /// When the next side will have settled if no packet comes, or never.
    var nextSettlement: Instant = .never
    /// When the table next looks whether a side has settled, or never.
    var nextLook: Instant = .never
    var lastSeen: (frame: Int, time: Instant) = (0, .start)
    /// When each side's stream last grew.
    var heard: (client: Instant, server: Instant) = (.start, .start)

    init(_ ends: Ends, _ streams: UnwrappedConnection, firstFrame: Int) {
        self.ends = ends
        self.streams = streams
        self.firstFrame = firstFrame
    }

    /// A tunnel's target, and not its proxy, tells servers apart.
    var server: SocketAddress { streams.target ?? ends.server }

    var doubts: [ViolationIndex.Doubt] { [true, false].compactMap(doubt) }

    func doubt(aboutClient isClient: Bool) -> ViolationIndex.Doubt? {
        flow.map { flow in
            ViolationIndex.Doubt(
                node: (isClient ? flow.source : flow.destination).node, client: ends.client,
                since: isClient ? heard.client : heard.server)
        }
    }
}
