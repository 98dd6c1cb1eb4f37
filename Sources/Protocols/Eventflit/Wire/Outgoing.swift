import SquallCodecs
import SquallCore

/// A WebSocket message to send.
struct Outgoing {
    let text: Bytes
    /// The channel of an application's event that a server passes on, if the metrics follow it hop by hop.
    var trackedChannel: Symbol?

    /// One of the protocol's own messages. Servers send `data` inside a string, except in errors; clients do not.
    init(_ type: MessageType, in dialect: Dialect, channel: Bytes = Bytes(), data: JSON = [:], quoted: Bool) {
        self.init(type, in: dialect, channel: channel, text: data.encoded(), quoted: quoted)
    }

    /// The same, with its data spelt out.
    init(_ type: MessageType, in dialect: Dialect, channel: Bytes = Bytes(), text: Bytes, quoted: Bool) {
        self.init(event: type.name(in: dialect), channel: channel, data: text, quoted: quoted)
    }

    /// Unless it is `quoted`, `data` must be JSON.
    init(event: Bytes, channel: Bytes, data: Bytes, userID: Bytes = Bytes(), quoted: Bool = true) {
        var output = Bytes(capacity: 80 + event.count + channel.count + data.count)
        func add(_ key: Bytes, _ value: Bytes) {
            output.append(key)
            output.append(jsonString: value.span)
        }
        add(#"{"event":"#, event)
        // Some SDKs route on whether the key is there at all.
        if !channel.isEmpty { add(#","channel":"#, channel) }
        if !userID.isEmpty { add(#","user_id":"#, userID) }
        output.append(#","data":"#)
        if quoted { output.append(jsonString: data.span) } else { output.append(data) }
        output.append(UInt8(ascii: "}"))
        text = output
    }

    /// As its receiver will sum it up.
    var summary: MessageSummary { Envelope(parsing: text)?.summary ?? MessageSummary(MessageType.unknown) }
}
