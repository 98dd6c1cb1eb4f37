import SquallCore
import SquallModel

/// Picks out, in a replay, the message or the events that a failed expectation is about.
struct Evidence {
    private let message: Publication?
    private let event: EventKind?
    /// The message's, once it has been published.
    private var data: Bytes?
    /// What a message on the wire holds if it carries that data.
    private var needle: Bytes?

    init(for lead: Verdict.Lead?) {
        message = lead?.message
        event = lead?.event
    }

    var publisher: NodeID? { message?.sender }

    func isSought(by other: Evidence) -> Bool {
        event == other.event && publisher == other.publisher && message?.due == other.message?.due
            && message?.content == other.message?.content
    }

    /// Returns whether the note is that of the message's publish.
    mutating func add(_ note: Note, from node: NodeID, _ symbols: borrowing SymbolTable) -> Bool {
        guard let message, node == message.sender, case .published(_, let name, let data, message.due, _, _) = note,
            case let content = Fingerprint(data.span),
            [content, Fingerprint(message: name, data: content, symbols)].contains(message.content)
        else { return false }
        guard !data.isEmpty else { return true }
        self.data = data
        // Data as short as a counter is in many messages by chance, so it must be a whole string or a whole message.
        needle = data.count >= 8 ? data : "\"\(data)\""
        return true
    }

    func includes(_ event: Event) -> Bool { event.kind == self.event || event.data == data }

    /// Data that travels escaped, compressed or encrypted is not found.
    func includes(_ sighting: Sighting) -> Bool {
        guard let needle else { return false }
        return sighting.content == data || sighting.content.split(at: needle) != nil
    }
}
