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
        init(of bytes: Bytes, from start: Int) {
            var text: Bytes { bytes.slice(start..<bytes.count) }
            var stencil = JSONStencil()
            let input = bytes.span.extracting(droppingFirst: start)
            event = stencil.string(after: #"{"event":""#, in: input)
            channel = stencil.string(after: #","channel":""#, in: input)
            data = stencil.string(after: #","data":""#, in: input)
            hasChannel = channel != nil
            if event == nil || data == nil || !stencil.ends(with: "}", in: input) { self = Layout(spelling: text) }
            guard let event else { return }
            (type, dialect) =
                event.hasEscapes
                ? event.withText(in: text) { MessageType.of(event: $0) }
                : MessageType.of(event: input.extracting(event.content))
        }

        @inline(never) private init(spelling text: Bytes) {
            let isObject = JSONMembers.read(text) { key, value in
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
            if !isObject { event = nil }
        }
    }

    private let text: Bytes
    private let members: Layout

    /// Nil unless the text is an object that names an event.
    init?(parsing bytes: Bytes, from start: Int = 0) {
        members = Layout(of: bytes, from: start)
        guard members.event != nil else { return nil }
        text = bytes.slice(start..<bytes.count)
    }

    /// True even for a channel of null, since some SDKs route on whether the key is there.
    var hasChannel: Bool { members.hasChannel }
    var type: MessageType { members.type }
    /// Nil for an application's event.
    var dialect: Dialect? { members.dialect }
    var event: Bytes { members.event?.text(in: text) ?? Bytes() }
    var channel: Bytes { members.channel?.text(in: text) ?? Bytes() }
    /// A string's content, or the text of any other value: peers differ in which of the two they send.
    var data: Bytes { members.data?.text(in: text) ?? Bytes() }
    var hasStringData: Bool { members.data?.kind == .string }
    var hasUserID: Bool { members.userID != nil }
    /// The data as JSON, or null if it is none.
    var json: JSON { (try? JSON(parsing: data)) ?? .null }

    var request: SocketRequest { SocketRequest(parsing: data) }

    /// Whom it says to have come or gone. One with no info is read where it stands, inside the data's string.
    var member: Member? {
        guard let token = members.data, token.kind == .string else { return Member(parsing: data) }
        let quoted = text.slice(token.range)
        var stencil = JSONStencil()
        guard let id = stencil.plainText(after: #""{\"user_id\":\""#, in: quoted.span), !id.isEmpty,
            stencil.ends(with: #"\",\"user_info\":null}""#, in: quoted.span)
        else { return Member(parsing: data) }
        return Member(anonymous: quoted.slice(id))
    }

    var summary: MessageSummary {
        let isRequest = type == .subscribe || type == .unsubscribe
        return MessageSummary(
            type, channel: isRequest ? request.channel ?? Bytes() : channel,
            name: type == .event ? event : Bytes())
    }

    func place<Entry>(among entries: inout ChannelList<Entry>) -> Int? {
        members.channel?.withText(in: text) { entries.place(of: $0) }
    }

    /// What the application is told of an event on this channel.
    func delivery(of data: consuming Bytes, on channel: Symbol, _ context: inout Context) -> Event {
        let name = members.event?.withText(in: text) { context.symbol($0) }
        let user = members.userID.map { context.symbol($0.text(in: text)) }
        return Event(.message, channel, name ?? .none, user ?? .none, data: data)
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
}
