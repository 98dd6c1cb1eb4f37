import SquallCore

/// Why some of a capture's connections could not be followed, or not to their end.
package enum UnjudgedReason: String, CaseIterable, Error, Sendable {
    case midConnection = "mid_connection"
    case gap
    case cutShort = "cut_short"
    case tls
    case tlsNoSecret = "tls_no_secret"
    case tlsWrongSecret = "tls_wrong_secret"
    case tlsUnsupported = "tls_unsupported"
    case tlsCorrupt = "tls_corrupt"
    case http2
    case unreadable
    case tooManyHosts = "too_many_hosts"

    /// The rest of a sentence that starts with some connections.
    package var reason: String {
        switch self {
        case .midConnection: "began before the capture did, or showed only the server's side"
        case .gap: "had bytes that the capture lacks"
        case .cutShort: "had a packet that was cut short"
        case .tls: "had TLS, which needs --keylog"
        case .tlsNoSecret: "had a TLS session whose secrets the key log lacks"
        case .tlsWrongSecret: "had TLS that the key log's secret does not decrypt"
        case .tlsUnsupported: "had TLS before 1.2, or a cipher suite such as CBC that Squall does not decrypt"
        case .tlsCorrupt: "had a TLS record that is malformed or fails its integrity check"
        case .http2: "had HTTP/2"
        case .unreadable: "had a message that is too large, or in an unknown encoding"
        case .tooManyHosts: "went beyond the number of hosts that are followed at once"
        }
    }
}

/// Why a frame of a capture holds no TCP segment.
package enum SkipReason: Error, Hashable, Sendable {
    /// With libpcap's name for it, or else its number.
    case linkType(String)
    case notIP
    case notTCP
    case fragment
    case badHeader

    package var name: String {
        switch self {
        case .linkType: "link_type"
        case .notIP: "not_ip"
        case .notTCP: "not_tcp"
        case .fragment: "fragment"
        case .badHeader: "bad_header"
        }
    }

    /// The rest of a sentence that starts with some frames.
    var reason: String {
        switch self {
        case .linkType(let name): "had the link type \(name), which Squall does not read"
        case .notIP: "had no IP"
        case .notTCP: "had IP but no TCP"
        case .fragment: "had a fragment of an IP packet"
        case .badHeader: "had a header that is malformed or cut short"
        }
    }
}

/// A timestamp that does not follow from those before it. No time is counted for the jump.
package enum ClockStep: String, Sendable {
    case back
    case forward
    /// The frames before and after it agree with each other.
    case stray

    /// The rest of a sentence that starts with some frames.
    var reason: String {
        switch self {
        case .back: "came after a step back of the clock"
        case .forward: "came after a step forward of the clock"
        case .stray: "had a timestamp far from those before and after"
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

    /// How many frames or connections are of one kind.
    package struct Tally<Kind: Equatable & Sendable>: Sendable {
        package let kind: Kind
        package var count: Int
        package let firstFrame: Int

        package init(_ kind: Kind, count: Int, firstFrame: Int) {
            self.kind = kind
            self.count = count
            self.firstFrame = firstFrame
        }

        fileprivate func sentence(_ noun: String, _ predicate: String) -> String {
            "\(count.of(noun)) \(predicate), the first at frame \(firstFrame)"
        }
    }

    package var frames: Int = 0
    /// Those that the snap length cut.
    package var shortFrames: Int = 0
    package var skippedFrames: [Tally<SkipReason>] = []
    package var clockSteps: [Tally<ClockStep>] = []
    /// Those that are the protocol's.
    package var connections: Int = 0
    /// Of connections to the servers that were judged.
    package var blindSpots: [Tally<UnjudgedReason>] = []
    /// Of connections to other servers, which may have nothing to do with the protocol.
    package var otherBlindSpots: [Tally<UnjudgedReason>] = []
    /// Those that were read, and found to be another application's.
    package var foreignConnections: Int = 0
    /// Those that the capture shows a second time, with translated addresses.
    package var translatedCopies: Int = 0
    /// Why the file could not be read to its end.
    package var damage: String?
    /// Only of the violations that are kept as examples, and of their messages.
    package var places: [Key: Place] = [:]

    package init() {}

    /// Those whose absence takes nothing from the verdicts.
    package var skippedConnections: [(reason: String, count: Int, sentence: String)] {
        let unread = otherBlindSpots.map {
            ($0.kind.rawValue, $0.count, $0.sentence("connection", "to other servers " + $0.kind.reason))
        }
        let read = [
            ("foreign", foreignConnections, "showed no sign of the protocol"),
            ("translated_copy", translatedCopies, "repeated another, with translated addresses"),
        ]
        return read.filter { _, count, _ in count > 0 }.map { ($0, $1, "\($1.of("connection")) \($2)") } + unread
    }

    /// A sentence for each kind of thing that was left out or put right, with a word that says which of those it was.
    package var remarks: [(label: String, text: String)] {
        blindSpots.map { ("unjudged", $0.sentence) }
            + skippedConnections.map { ("skipped", $0.sentence) }
            + skippedFrames.map { ("skipped", $0.sentence) } + clockSteps.map { ("clock", $0.sentence) }
    }
}

extension CaptureFacts.Tally<UnjudgedReason> {
    package var sentence: String { sentence("connection", kind.reason) }
}

extension CaptureFacts.Tally<SkipReason> {
    package var sentence: String { sentence("frame", kind.reason) }
}

extension CaptureFacts.Tally<ClockStep> {
    package var sentence: String { sentence("frame", kind.reason) }
}

extension Array {
    /// Counts one more of a kind. Kinds stay in the order in which they first came.
    package mutating func add<Kind>(_ kind: Kind, at frame: Int) where Element == CaptureFacts.Tally<Kind> {
        guard let index = firstIndex(where: { $0.kind == kind }) else {
            return append(Element(kind, count: 1, firstFrame: frame))
        }
        self[index].count += 1
    }
}
