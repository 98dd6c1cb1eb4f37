import SquallCore
import SquallWire

/// One WebSocket message: a JSON object with an event's name, and maybe a channel, data and a sender.
struct Envelope {
    private(set) var event: Bytes = Bytes()
    private(set) var channel: Bytes = Bytes()
    /// A string's content, or the text of any other value: peers differ in which of the two they send.
    private(set) var data: Bytes = Bytes()
    private(set) var userID: Bytes = Bytes()
    private(set) var type: MessageType = .event
    /// Nil for an application's event.
    private(set) var dialect: Dialect?
    private var isDataQuoted: Bool = true

    /// One of the protocol's own messages. Servers send `data` inside a string, except in errors; clients do not.
    init(_ type: MessageType, in dialect: Dialect, channel: Bytes = Bytes(), data: JSON = [:], quoted: Bool) {
        event = type.name(in: dialect)
        self.channel = channel
        self.data = data.encoded()
        self.type = type
        self.dialect = dialect
        isDataQuoted = quoted
    }

    init(event: Bytes, channel: Bytes, data: Bytes, userID: Bytes = Bytes(), quoted: Bool = true) {
        self.event = event
        self.channel = channel
        self.data = data
        self.userID = userID
        isDataQuoted = quoted
    }

    /// Nil unless the text is an object that names an event.
    init?(parsing text: Bytes) {
        do {
            try JSONMembers.forEach(in: text) { key, value in
                if key.equals("event", in: text) {
                    if value.kind == .string { event = value.text(in: text) }
                } else if key.equals("channel", in: text) {
                    if value.kind == .string { channel = value.text(in: text) }
                } else if key.equals("data", in: text) {
                    data = value.text(in: text)
                    isDataQuoted = value.kind == .string
                } else if key.equals("user_id", in: text), value.kind != .null {
                    userID = value.text(in: text)
                }
            }
        } catch {
            return nil
        }
        guard !event.isEmpty else { return nil }
        (type, dialect) = MessageType.of(event: event)
    }

    /// The data as JSON, or null if it is none.
    var json: JSON { (try? JSON(parsing: data)) ?? .null }

    var summary: MessageSummary {
        let isRequest = type == .subscribe || type == .unsubscribe
        return MessageSummary(
            type, channel: isRequest ? json["channel"]?.string ?? Bytes() : channel,
            name: type == .event ? event : Bytes())
    }

    func encoded() -> Bytes {
        var output: [UInt8] = []
        output.reserveCapacity(64 + event.count + channel.count + data.count)
        func add(_ key: String, _ value: Bytes) {
            output.append(text: key)
            output.append(jsonString: value.span)
        }
        add(#"{"event":"#, event)
        // Some SDKs route on whether the key is there at all.
        if !channel.isEmpty { add(#","channel":"#, channel) }
        if !userID.isEmpty { add(#","user_id":"#, userID) }
        if isDataQuoted {
            add(#","data":"#, data)
        } else {
            output.append(text: #","data":"#)
            output.append(contentsOf: data)
        }
        output.append(UInt8(ascii: "}"))
        return Bytes(output)
    }
}
