import SquallCore

extension Client {
    static let subscriptionSucceeded: EventType = EventType(
        "subscription_succeeded", "The server acknowledged a subscription",
        fields: [EventField("channel", .first), EventField("data", .data)])

    private static let actions: [Action<Command>] = [
        Action("connect", "Open the connection and keep it open", undo: "disconnect", isStanding: true) { _ in .connect
        },
        Action("disconnect", "Close the connection, or stop reconnecting", undo: "connect") { _ in .disconnect },
        Action(
            "subscribe", "Join a channel, now and after each reconnect", arguments: [Argument.channel.field],
            undo: "unsubscribe", isStanding: true
        ) { .subscribe(Bytes($0[Argument.channel])) },
        Action("unsubscribe", "Leave a channel", arguments: [Argument.channel.field], undo: "subscribe") {
            .unsubscribe(Bytes($0[Argument.channel]))
        },
        Action("publish", "Send a client event to a channel's other subscribers", arguments: Publication.fields) {
            .publish(Publication($0))
        },
    ]

    static let role: Role = Role(
        "client", options: ClientOptions.fields, actions: actions,
        events: [.state(State.self), .message, subscriptionSucceeded, .memberAdded, .memberRemoved]
            + EventType.messages(MessageType.self)
    ) { Client($0) }
}
