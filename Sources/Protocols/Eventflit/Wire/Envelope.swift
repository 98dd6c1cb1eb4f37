import SquallCore
import SquallWire

/// A WebSocket message that arrived: a JSON object with an event's name, and maybe a channel, data and a sender.
///
/// It keeps the text and where each member stands in it, so reading one copies nothing.
struct Envelope {
    private let text: Bytes
    private var members: (event: JSONToken?, channel: JSONToken?, data: JSONToken?, userID: JSONToken?)
    private(set) var type: MessageType = .event
    /// Nil for an application's event.
    private(set) var dialect: Dialect?

    /// Nil unless the text is an object that names an event.
    init?(parsing text: Bytes) {
        self.text = text
        members = (nil, nil, nil, nil)
        do {
            try JSONMembers.forEach(in: text) { key, value in
                if key.equals("event", in: text) {
                    if value.kind == .string { members.event = value }
                } else if key.equals("channel", in: text) {
                    if value.kind == .string { members.channel = value }
                } else if key.equals("data", in: text) {
                    members.data = value
                } else if key.equals("user_id", in: text), value.kind != .null {
                    members.userID = value
                }
            }
        } catch {
            return nil
        }
        guard let event = members.event else { return nil }
        (type, dialect) = event.withText(in: text) { MessageType.of(event: $0) }
    }

    var event: Bytes { members.event?.text(in: text) ?? Bytes() }
    var channel: Bytes { members.channel?.text(in: text) ?? Bytes() }
    /// A string's content, or the text of any other value: peers differ in which of the two they send.
    var data: Bytes { members.data?.text(in: text) ?? Bytes() }
    /// The data as JSON, or null if it is none.
    var json: JSON { (try? JSON(parsing: data)) ?? .null }

    var summary: MessageSummary {
        let isRequest = type == .subscribe || type == .unsubscribe
        return MessageSummary(
            type, channel: isRequest ? json["channel"]?.string ?? Bytes() : channel,
            name: type == .event ? event : Bytes())
    }

    @inline(__always) func isOn(_ channel: borrowing Bytes) -> Bool {
        members.channel?.withText(in: text) { $0.equals(channel.span) } ?? false
    }

    /// What the application is told of an event on this channel.
    func delivery(on channel: Symbol, _ context: inout Context) -> Event {
        Event(.message, channel, symbol(members.event, &context), symbol(members.userID, &context), data: data)
    }

    @inline(__always) private func symbol(_ member: JSONToken?, _ context: inout Context) -> Symbol {
        member?.withText(in: text) { context.symbol($0) } ?? .none
    }
}
