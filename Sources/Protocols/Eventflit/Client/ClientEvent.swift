import SquallCore

/// The SDK's callbacks, beyond those that all protocols have.
enum ClientEvent {
    static let established: EventType = EventType(
        "connection_established", "The server greeted a new socket", fields: [EventField("socket_id", .data)])
    static let subscribed: EventType = EventType(
        "subscription_succeeded",
        "The server acknowledged a subscription. On a presence channel, members is their number",
        fields: [EventField("channel", .first), EventField("members", .second, .number), EventField("data", .data)])
    static let subscriptionFailed: EventType = EventType(
        "subscription_error", "A subscription could not be authorized, or its name was refused. An error event follows",
        fields: EventType.error.fields)
    static let authorize: EventType = EventType(
        "authorize", "The authorizer is asked for a signature",
        fields: [EventField("channel", .first), EventField("socket_id", .data)])
    static let callback: EventType = EventType(
        "callback", "A binding was called. The data of a global binding is the whole message, and errors reach it too",
        fields: [
            EventField("id", .first), EventField("name", .second),
            EventField("form", .third, .choice(["json", "text"])),
            EventField("data", .data),
        ])
    static let debugLog: EventType = EventType(
        "debug_log", "A line of the SDK's log", fields: [EventField("message", .data)])
    static let cacheMiss: EventType = EventType(
        "cache_miss", "A cache channel holds no event", fields: [EventField("channel", .first)])
    static let subscriptionCount: EventType = EventType(
        "subscription_count", "A channel's number of sockets changed",
        fields: [EventField("channel", .first), EventField("count", .data, .number)])
    static let signedIn: EventType = EventType(
        "signed_in", "The server accepted the sign-in. data describes the user",
        fields: [EventField("member", .first), EventField("data", .data)])
    static let watchlist: EventType = EventType(
        "watchlist", "A user on the watchlist came or went. name is online or offline",
        fields: [EventField("name", .first, .choice(["online", "offline"])), EventField("member", .second)])
    static let registered: EventType = EventType(
        "registered", "The push gateway accepted the device's token", fields: [EventField("client_id", .data)])
    static let registrationFailed: EventType = EventType(
        "registration_failed", "The push gateway did not accept the device's token",
        fields: [EventField("code", .first, .number), EventField("message", .data)])
    static let interestAdded: EventType = EventType(
        "interest_subscribed", "The gateway subscribed the device to an interest", fields: [EventField("name", .first)])
    static let interestRemoved: EventType = EventType(
        "interest_unsubscribed", "The gateway dropped an interest", fields: [EventField("name", .first)])
    static let notification: EventType = EventType(
        "notification", "A push notification reached the device", fields: [EventField("data", .data)])

    static let all: [EventType] =
        [
            .state(Client.State.self), established, subscribed, subscriptionFailed, .message, .memberAdded,
            .memberRemoved, .reply, authorize, callback, debugLog, cacheMiss, subscriptionCount, signedIn, watchlist,
            registered, registrationFailed, interestAdded, interestRemoved, notification,
        ] + EventType.messages(MessageType.self)
}
