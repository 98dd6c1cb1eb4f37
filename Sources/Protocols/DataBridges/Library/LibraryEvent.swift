import SquallCore

/// The libraries' callbacks, beyond their system events.
enum LibraryEvent {
    static let error: EventType = EventType.error.adding(EventField("source", .third), EventField("function", .fourth))
    static let session: EventType = EventType(
        "session", "The router gave a new session", fields: [EventField("id", .first)])
    static let rttpong: EventType = EventType(
        "rttpong", "An rttping came back", fields: [EventField("ms", .data, .number)])
    static let tokenWanted: EventType = EventType(
        "access_token", "The application is asked for a trust token",
        fields: [EventField("name", .first), EventField("session", .second), EventField("action", .third)])
    static let reply: EventType = EventType.reply.adding(EventField("function", .first), EventField("server", .second))
    static let part: EventType = EventType(
        "part", "A part of a response arrived, and more will follow", fields: reply.fields)
    static let called: EventType = EventType(
        "called",
        "One of the library's functions was called. session is "
            + "the caller's, and id is set if the response is tracked",
        fields: [
            EventField("function", .first), EventField("server", .second), EventField("session", .third),
            EventField("id", .fourth),
            EventField("data", .data),
        ])
    static let callback: EventType = EventType(
        "callback", "A binding was called. data holds payload and metadata",
        fields: [EventField("id", .first), EventField("name", .second), EventField("data", .data)])

    static let all: [EventType] =
        [
            EventType.state(Library.State.self).adding(
                EventField("code", .third), EventField("attempt", .fourth, .number)),
            session, rttpong, tokenWanted, EventType.message.adding(EventField("sequence", .fourth)),
            EventType.memberAdded.adding(EventField("session", .third)),
            EventType.memberRemoved.adding(EventField("session", .third), EventField("data", .data)), reply, part,
            called, callback, error,
        ] + EventType.messages(MessageType.self)
}

/// The objects that an application binds to.
enum LibraryObject: String, CaseIterable, SettingValue {
    case connection, channel, rpc, cf
}

typealias SystemEvent = DataBridges.SystemEvent

/// Scenarios know each without `dbridges:`, and with `_` for each dot.
extension SystemEvent {
    static let reservedPrefix: StaticString = "dbridges:"
    private static let types: [EventType] = allCases.map { $0.describe() }

    var type: EventType { Self.allCases.firstIndex(of: self).map { Self.types[$0] } ?? describe() }
    var object: LibraryObject { path.hasPrefix("rpc.") ? .rpc : path.hasPrefix("cf.") ? .cf : .channel }
    /// Whether it tells of something that went wrong, and so has an error's fields.
    var isBadNews: Bool { [".fail", ".tracker", ".exceeded"].contains(where: rawValue.hasSuffix) }

    /// Whether a client or a backend raises it.
    func isRaised(byBackend isBackend: Bool) -> Bool {
        switch self {
        case .connected, .connectFailed, .reconnected, .reconnectFailed, .disconnected, .disconnectFailed, .cfTracker,
            .cfQueueExceeded:
            !isBackend
        case .registered, .registerFailed, .unregistered, .unregisterFailed, .rpcTracker, .rpcQueueExceeded: isBackend
        default: true
        }
    }

    private var path: Substring { rawValue.split(separator: ":").last ?? "" }

    private func describe() -> EventType {
        let about = object == .cf ? [] : [EventField(object == .rpc ? "server" : "channel", .second)]
        let detail = EventField(self == .rpcTracker || self == .cfTracker ? "id" : "message", .data)
        return EventType(
            String(path.map { $0 == "." ? "_" : $0 }), "The library's \(rawValue)",
            fields: about + (isBadNews ? [EventField("code", .first), EventField("source", .third), detail] : []))
    }
}
