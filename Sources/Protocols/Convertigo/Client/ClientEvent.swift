import SquallCodecs
import SquallCore

/// The SDK's handlers. All run in one queue, in the order of their causes.
enum ClientEvent {
    /// Where a reply came from.
    enum Source: String, CaseIterable {
        case server, cache, local
        /// A live request, run again.
        case live
    }

    static let reply: EventType = EventType.reply.adding(
        EventField("requestable", .first), EventField("tag", .second),
        EventField("source", .third, .choice(Source.allCases.map(\.rawValue))), EventField("cache_key", .fourth),
        EventField("json", .data) { (try? ReplyFormat.xml.read($0))?.encoded() ?? $0 })
    static let error: EventType = EventType.error.adding(EventField("requestable", .second), EventField("tag", .third))
    static let changes: EventType = EventType(
        "changes", "A change listener was told of a batch of writes. data holds isExternal and changes",
        fields: [EventField("database", .first), EventField("listener", .second), EventField("data", .data)])

    static let all: [EventType] =
        [
            reply, error, Progress.event, changes, Logger.logged, Logger.failed, Cache.stored, View.indexed,
            Stored.event, Stored.opened, Stored.destroyed,
        ] + EventType.messages(Route.Kind.self)
}

extension Context {
    mutating func emit(_ error: CallError, requestable: Bytes = Bytes(), tag: Bytes = Bytes()) {
        emit(Event(.error, symbol(text: error.code), symbol(requestable), symbol(tag), data: error.message))
    }
}
