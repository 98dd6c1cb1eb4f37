import SquallCodecs
import SquallCore

/// A WebSocket message that arrived: a JSON object with an event's name, and maybe a channel, data and a sender.
///
/// It keeps the text and where each member stands in it, so reading one copies nothing.
struct Envelope {
    /// All but the text, as plain values.
    private struct Layout {
        var event: JSONToken?
        var channel: JSONToken?
        var data: JSONToken?
        var userID: JSONToken?
        var hasChannel: Bool = false
        var type: MessageType = .event
        var dialect: Dialect?

        /// It has no event unless the text is an object that names one.
        @inline(never) init(of text: Bytes) {
            var stencil = JSONStencil()
            if let event = stencil.string(after: #"{"event":""#, in: text.span),
                let channel = stencil.string(after: #","channel":""#, in: text.span),
                let data = stencil.string(after: #","data":""#, in: text.span), stencil.ends(with: "}", in: text.span)
            {
                (self.event, self.channel, self.data, hasChannel) = (event, channel, data, true)
            } else {
                read(text)
            }
            if let event { (type, dialect) = event.withText(in: text) { MessageType.of(event: $0) } }
        }

        @inline(never) private mutating func read(_ text: Bytes) {
            var members = JSONMembers()
            do {
                while let (key, value) = try members.next(in: text.span) {
                    if key.equals("event", in: text) {
                        if value.kind == .string { event = value }
                    } else if key.equals("channel", in: text) {
                        hasChannel = true
                        if value.kind == .string { channel = value }
                    } else if key.equals("data", in: text) {
                        data = value
                    } else if key.equals("user_id", in: text), value.kind != .null {
                        userID = value
                    }
                }
            } catch {
                event = nil
            }
        }
    }

    private let text: Bytes
    private let members: Layout

    /// Nil unless the text is an object that names an event.
    @inline(__always) init?(parsing text: Bytes) {
        let members = Layout(of: text)
        guard members.event != nil else { return nil }
        (self.text, self.members) = (text, members)
    }

    /// True even for a channel of null, since some SDKs route on whether the key is there.
    var hasChannel: Bool { members.hasChannel }
    var type: MessageType { members.type }
    /// Nil for an application's event.
    var dialect: Dialect? { members.dialect }
    var event: Bytes { members.event?.text(in: text) ?? Bytes() }
    var channel: Bytes { members.channel?.text(in: text) ?? Bytes() }
    /// A string's content, or the text of any other value: peers differ in which of the two they send.
    @inline(__always) var data: Bytes { members.data?.text(in: text) ?? Bytes() }
    var hasStringData: Bool { members.data?.kind == .string }
    var hasUserID: Bool { members.userID != nil }
    /// The data as JSON, or null if it is none.
    var json: JSON { (try? JSON(parsing: data)) ?? .null }

    var summary: MessageSummary {
        let isRequest = type == .subscribe || type == .unsubscribe
        return MessageSummary(
            type, channel: isRequest ? json["channel"]?.string ?? Bytes() : channel,
            name: type == .event ? event : Bytes())
    }

    @inline(__always) func isOn(_ channel: Bytes) -> Bool {
        members.channel?.withText(in: text) { $0.equals(channel.span) } ?? false
    }

    /// What the application is told of an event on this channel.
    @inline(__always) func delivery(on channel: Symbol, _ context: inout Context) -> Event {
        Event(.message, channel, symbol(members.event, &context), symbol(members.userID, &context), data: data)
    }

    /// What it is told of a member's coming or going.
    func change(of member: Member, on channel: Symbol, _ context: inout Context) -> Event {
        guard type == .memberAdded else {
            return Event(EventType.memberRemoved.kind, channel, context.symbol(member.id))
        }
        return Event(EventType.memberAdded.kind, channel, context.symbol(member.id), data: member.info)
    }

    /// What it is told of an error.
    func error(_ context: inout Context) -> Event {
        let error = json
        return context.error(code: error["code"]?.text.text ?? "null", error["message"]?.text.text ?? "")
    }

    @inline(__always) private func symbol(_ member: JSONToken?, _ context: inout Context) -> Symbol {
        member?.withText(in: text) { context.symbol($0) } ?? .none
    }
}

extension Interval {
    /// The `activity_timeout` of a greeting, which is at least a second.
    static func advertised(_ seconds: Int?) -> Interval? { seconds.map { Interval(seconds: Double(max($0, 1))) } }
}
