import SquallCore
import SquallModel

/// A fault, an event or a message that stories may tell of. It is put into words only if one of them asks.
final class Happening {
    /// The number of a packet in one of the run's captures.
    enum Frame {
        case tcp(Int)
        case radio(Int)

        var text: String {
            switch self {
            case .tcp(let number): "#\(number)"
            case .radio(let number): "radio #\(number)"
            }
        }
    }

    private static var longestText: Int { 160 }

    let time: Instant
    let node: NodeID
    private let kind: StoryEntry.Kind
    private let receiver: NodeID?
    private let frame: Frame?
    private let describe: () -> String
    private lazy var wholeText: String = describe()
    private lazy var text: String =
        wholeText.utf8.count > Self.longestText && wholeText.count > Self.longestText
        ? wholeText.prefix(Self.longestText - 3) + "..." : wholeText

    init(
        _ kind: StoryEntry.Kind, at time: Instant, on node: NodeID, to receiver: NodeID? = nil, in frame: Frame? = nil,
        describe: @escaping () -> String
    ) {
        self.kind = kind
        self.time = time
        self.node = node
        self.receiver = receiver
        self.frame = frame
        self.describe = describe
    }

    func hasSameNodes(as other: Happening) -> Bool { node == other.node && receiver == other.receiver }

    /// Whether all of it would read as the earlier one does.
    func repeats(_ earlier: Happening) -> Bool { wholeText == earlier.text }

    func told(among nodes: NodeDirectory) -> StoryEntry {
        StoryEntry(
            kind, text, at: time, on: nodes.name(of: node), to: receiver.map(nodes.name), frame: frame?.text ?? "")
    }
}

/// A message on the wire or in the air.
struct Sighting {
    let happening: Happening
    let receiver: NodeID
    /// Unmasked.
    let content: Bytes

    init(
        _ content: Bytes, from sender: NodeID, to receiver: NodeID, at time: Instant, in frame: Happening.Frame?,
        _ describe: @escaping () -> String
    ) {
        happening = Happening(.message, at: time, on: sender, to: receiver, in: frame, describe: describe)
        self.receiver = receiver
        self.content = content
    }
}
