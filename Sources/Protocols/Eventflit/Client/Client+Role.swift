import SquallCore
import SquallWeb

/// The SDK's methods, as a scenario calls them.
extension Client {
    enum Command {
        case connect, disconnect, signIn
        case subscribe(Bytes, Grant?)
        case unsubscribe(Bytes)
        case publish(channel: Bytes, name: Bytes, data: Bytes)
        /// The authorizer's answer. No grant is a refusal.
        case authorize(channel: Bytes, socketID: Bytes?, Grant?)
        case lookUp(channel: Bytes, LookUp)
        case bind(Binding)
        case unbind(id: Bytes)
        case unbindAll(channel: Bytes?)
        case push(PushClient.Command)
    }

    enum LookUp {
        case members, me
        case member(Bytes)
    }

    static let role: Role = Role(
        "client", "The Swift SDK, and the application above it", options: ClientOptions.fields,
        actions: channelActions + presenceActions + bindingActions + pushActions, events: ClientEvent.all,
        defects: ClientDefect.descriptions
    ) { Client($0) }

    private static let auth: Key<Bytes?> = Key(
        "auth", .text, "A signature that the application got by itself, which is good for one request"
    ).secret
    private static let channelData: Key<Bytes?> = Key(
        "channel_data", .content, "The user data that the signature was made for"
    )
    .only(.with(auth.field))
    private static let member: Key<Bytes> = Key("member", .text, "A user's id")
    private static let boundChannel: Key<Bytes?> = Key(
        "channel", .text, "The channel to bind on. Without it, the binding is global")
    private static let boundEvent: Key<Bytes?> = Key(
        "event", .text, "The event's name. Without it, every event matches")
    private static let token: Key<Bytes?> = Key("token", .hex, "The device token; one from the node's name by default")
        .secret
    private static let interest: Key<Bytes> = Key("interest", .text, "The interest's name")

    private static func grant(in arguments: Settings) -> Grant? {
        let data = arguments[channelData].flatMap { $0.isEmpty ? nil : $0 }
        return arguments[auth].map { Grant(auth: $0, data: data) }
    }

    private static let channelActions: [Action<Command>] = [
        Action("connect", "Open the connection and keep it open", undo: "disconnect", isStanding: true) { _ in .connect
        },
        Action("disconnect", "Close the connection, or stop reconnecting", undo: "connect") { _ in .disconnect },
        Action(
            "subscribe", "Join a channel, now and after each reconnect",
            arguments: [ChannelArgument.channel.field, auth.field, channelData.field], undo: "unsubscribe",
            isStanding: true
        ) { .subscribe($0[ChannelArgument.channel], grant(in: $0)) },
        Action("unsubscribe", "Leave a channel", arguments: [ChannelArgument.channel.field], undo: "subscribe") {
            .unsubscribe($0[ChannelArgument.channel])
        },
        Action(
            "publish",
            "Send a client event to a channel's other subscribers. Its name starts with "
                + "client-, and it waits until the private or presence subscription has succeeded",
            arguments: [ChannelArgument.channel.field, ChannelArgument.event.field] + Payload.fields
        ) { .publish(channel: $0[ChannelArgument.channel], name: $0[ChannelArgument.event], data: $0.payload) },
        Action(
            "authorize", "Answer an authorize event; without auth, refuse",
            arguments: [ChannelArgument.channel.field, Argument.socketID.field, auth.field, channelData.field]
        ) { .authorize(channel: $0[ChannelArgument.channel], socketID: $0[Argument.socketID], grant(in: $0)) },
        Action("sign_in", "Sign in as the user, now and after each reconnect", isStanding: true) { _ in .signIn },
    ]

    private static let presenceActions: [Action<Command>] = [
        Action(
            "members", "Reply with a presence channel's members, in the order of their ids",
            arguments: [ChannelArgument.channel.field]
        ) {
            .lookUp(channel: $0[ChannelArgument.channel], .members)
        },
        Action("me", "Reply with the client's own member, or null", arguments: [ChannelArgument.channel.field]) {
            .lookUp(channel: $0[ChannelArgument.channel], .me)
        },
        Action(
            "find_member", "Reply with one member, or null", arguments: [ChannelArgument.channel.field, member.field]
        ) {
            .lookUp(channel: $0[ChannelArgument.channel], .member($0[member]))
        },
    ]

    private static let bindingActions: [Action<Command>] = [
        Action(
            "bind", "Emit a callback event for each matching event",
            arguments: [ChannelArgument.bindingID.field, boundChannel.field, boundEvent.field],
            undo: "unbind", isStanding: true
        ) { .bind(Binding(id: $0[ChannelArgument.bindingID], scope: $0[boundChannel], event: $0[boundEvent])) },
        Action("unbind", "Remove a binding", arguments: [ChannelArgument.bindingID.field]) {
            .unbind(id: $0[ChannelArgument.bindingID])
        },
        Action("unbind_all", "Remove a channel's bindings, or the global ones", arguments: [boundChannel.field]) {
            .unbindAll(channel: $0[boundChannel])
        },
    ]

    private static let pushActions: [Action<Command>] = [
        Action("register", "Register the device for push notifications", arguments: [token.field], isStanding: true) {
            .push(.register(token: $0[token]))
        },
        Action(
            "subscribe_interest", "Ask for an interest's notifications", arguments: [interest.field],
            undo: "unsubscribe_interest"
        ) { .push(.change(.add($0[interest]))) },
        Action("unsubscribe_interest", "Drop an interest", arguments: [interest.field], undo: "subscribe_interest") {
            .push(.change(.remove($0[interest])))
        },
        Action("set_interests", "Replace all interests", arguments: [Argument.interests.field]) {
            .push(.change(.replace($0[Argument.interests].all)))
        },
    ]
}
