import SquallCore

/// Eventflit, and the Pusher Channels protocol 7 that it is a dialect of.
public enum Eventflit {
    public static let description: ProtocolDescription = ProtocolDescription(
        "eventflit", roles: [Server.role, Client.role, Backend.role])

    /// WebSocket, the HTTP API and the backend's auth endpoint all use this port.
    static let port: UInt16 = 80
}

/// The arguments that actions share.
enum Argument {
    static let channel: Key<String> = Key("channel", .text, "The channel's name")
    static let event: Key<String> = Key("event", .text, "The event's name")
}

/// What a `publish` step hands to an SDK.
struct Publication {
    static let fields: [Field] = [Argument.channel.field, Argument.event.field] + Payload.fields

    let channel: Bytes
    let name: Bytes
    let data: Bytes

    init(_ arguments: Settings) {
        channel = Bytes(arguments[Argument.channel])
        name = Bytes(arguments[Argument.event])
        data = Bytes(arguments[Payload.data])
    }
}
