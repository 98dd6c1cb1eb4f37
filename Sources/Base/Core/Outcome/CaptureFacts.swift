/// Why some of a capture's connections could not be followed, or not to their end.
package enum BlindSpot: String, CaseIterable, Sendable {
    case midConnection = "mid_connection"
    case gap
    case cutShort = "cut_short"
    case tls
    case unreadable
    case tooManyHosts = "too_many_hosts"

    /// The rest of a sentence that starts with some connections.
    package var reason: String {
        switch self {
        case .midConnection: "began before the capture did, or showed only the server's side"
        case .gap: "had bytes that the capture lacks"
        case .cutShort: "had a packet that was cut short"
        case .tls: "had TLS"
        case .unreadable: "had a message that is too large, or in an unknown encoding"
        case .tooManyHosts: "went beyond the number of hosts that are followed at once"
        }
    }
}

/// What there is to say of a capture that was judged, beyond the verdicts.
package struct CaptureFacts: Sendable {
    /// Where a message or a violation is in the capture, and the address of its party.
    package struct Place: Sendable {
        package let frame: Int
        package let address: String

        package init(frame: Int, address: String) { (self.frame, self.address) = (frame, address) }
    }

    package struct Key: Hashable, Sendable {
        let time: Instant
        let node: NodeID

        package init(_ time: Instant, _ node: NodeID) { (self.time, self.node) = (time, node) }
    }

    package var frames: Int = 0
    /// Those that the snap length cut.
    package var shortFrames: Int = 0
    /// Those that are the protocol's.
    package var connections: Int = 0
    package var blindSpots: [(spot: BlindSpot, connections: Int, firstFrame: Int)] = []
    /// Why the file could not be read to its end.
    package var damage: String?
    /// Only of the violations that are kept as examples, and of their messages.
    package var places: [Key: Place] = [:]

    package init() {}

    package var blindLines: [String] {
        blindSpots.map { "\($0.connections.of("connection")) \($0.spot.reason), the first at frame \($0.firstFrame)" }
    }
}
