import SquallCore
import SquallModel

/// Picks out, in a replay, the message or the events that a failed expectation is about.
struct Evidence {
    private let message: Publication?
    private let event: EventKind?
    /// The message's, once it has been published.
    private var data: Bytes?

    init(for lead: Verdict.Lead?) {
        message = lead?.message
        event = lead?.event
    }

    var publisher: NodeID? { message?.sender }

    /// Returns whether the note is that of the message's publish.
    mutating func add(_ note: Note, from node: NodeID, _ symbols: borrowing SymbolTable) -> Bool {
        guard let message, node == message.sender, case .published(_, let name, let data, message.due, _, _) = note,
            case let content = Fingerprint(data.span),
            [content, Fingerprint(message: name, data: content, symbols)].contains(message.content)
        else { return false }
        if !data.isEmpty { self.data = data }
        return true
    }

    func includes(_ event: Event) -> Bool { event.kind == self.event || event.data == data }

    /// Data that travels escaped, compressed or encrypted is not found.
    func includes(_ sighting: MessageFinder.Sighting) -> Bool {
        guard let data else { return false }
        // Data as short as a counter is in many messages by chance, so it must be a whole string or a whole message.
        let isDistinct = data.count >= 8
        return sighting.content == data || sighting.content.split(at: isDistinct ? data : "\"\(data)\"") != nil
    }
}
