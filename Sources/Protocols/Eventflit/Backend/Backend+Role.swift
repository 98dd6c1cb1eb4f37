import SquallCodecs
import SquallCore
import SquallWeb

/// The server SDK's methods, as a scenario calls them.
extension Backend {
    enum Command {
        /// The body of a request to `/events`, or with several events, to `/batch_events`.
        case publish(Bytes, isBatch: Bool)
        /// A request to the HTTP API that publishes nothing.
        case query(method: Bytes, path: Bytes, Form)
        case authenticate(socketID: Bytes, channel: Bytes, Member)
        case notify(JSON)
    }

    static let authenticated: EventType = EventType(
        "authenticated", "An authenticate step made a signature",
        fields: [
            EventField("channel", .first), EventField("socket_id", .second), EventField("auth", .third),
            EventField("channel_data", .data),
        ])
    static let webhook: EventType = EventType(
        "webhook", "A server sent a webhook. data is the whole event",
        fields: [
            EventField("name", .first, .choice(Webhooks.Name.allCases.map(\.rawValue))), EventField("channel", .second),
            EventField("member", .third), EventField("data", .data),
        ])

    static let role: Role = Role(
        "backend", "The application's own server: it signs for clients, uses the HTTP API and takes webhooks",
        stance: .listens, options: BackendOptions.fields, actions: publishing + querying,
        events: [.reply, authenticated, webhook] + EventType.messages(MessageType.self)
    ) { Backend($0) }

    private static let channels: Key<Texts> = Key("channel", .texts, "One channel, or a list")
    private static let info: Key<Texts?> = Key("info", .texts, "Attributes to ask for, such as user_count")
    private static let events: Key<Bytes> = Key("events", .content, "A list of {channel, name, data}").refusing {
        let isList = (try? JSON(parsing: $0[events]))?.elements?.allSatisfy { $0.members != nil } == true
        return isList ? nil : "is not a list of mappings; write [{channel: c, name: e, data: text}]"
    }
    private static let prefix: Key<Bytes?> = Key("prefix", .text, "Only channels whose names start so")
    private static let user: Key<Bytes> = Key("user_id", .text, "A signed-in user")
    private static let socketID: Key<Bytes> = Key("socket_id", .text, "The connection to sign for")
    private static let memberID: Key<Bytes?> = Key("user_id", .text, "The user").only(isOfPresence)
    private static let memberInfo: Key<Bytes?> = Key("user_info", .content, "What other members learn of the user")
        .only(isOfPresence)
    private static let isOfPresence: Condition = Condition("on a presence channel") {
        ChannelKind(byPrefixOf: $0.settings[ChannelArgument.channel]) == .presence
    }

    private static let publishing: [Action<Command>] = [
        Action(
            "publish", "Send an event through the HTTP API, to all subscribers but the one that socket_id names",
            arguments: [channels.field, ChannelArgument.event.field, Argument.socketID.field, info.field]
                + Payload.fields
        ) { publish(on: $0[channels].all, $0) },
        Action("publish_batch", "Send several events in one request", arguments: [events.field]) { arguments in
            // The API takes each event's data as a string.
            let batch = ((try? JSON(parsing: arguments[events]))?.elements ?? []).map { event in
                JSON.object((event.members ?? []).map { JSON.Member($0.key, .string($0.value.text)) })
            }
            return .publish((["batch": .array(batch)] as JSON).encoded(), isBatch: true)
        },
        Action(
            "send_to_user", "Send an event to a signed-in user",
            arguments: [user.field, ChannelArgument.event.field] + Payload.fields
        ) { publish(on: [ChannelKind.userChannel(of: $0[user])], $0) },
        Action(
            "notify", "Send a push notification. data is the APNs payload, or the text of an alert",
            arguments: [Argument.interests.field, Payload.data.field]
        ) { arguments in
            let payload = (try? JSON(parsing: arguments.payload)) ?? ["aps": ["alert": .string(arguments.payload)]]
            return .notify(["interests": .array(arguments[Argument.interests].all.map(JSON.string)), "apns": payload])
        },
        Action(
            "authenticate",
            "Make a signature for a client that provides its own auth, and emit it as an authenticated event",
            arguments: [socketID.field, ChannelArgument.channel.field, memberID.field, memberInfo.field]
        ) {
            .authenticate(
                socketID: $0[socketID], channel: $0[ChannelArgument.channel],
                Member(id: $0[memberID] ?? $0[socketID], info: $0[memberInfo]))
        },
    ]

    private static let querying: [Action<Command>] = [
        Action("get_channels", "Ask which channels are occupied", arguments: [prefix.field, info.field]) {
            get("/channels", $0)
        },
        Action("get_channel", "Ask about one channel", arguments: [ChannelArgument.channel.field, info.field]) {
            get("/channels/\($0[ChannelArgument.channel].percentEncoded)", $0)
        },
        Action("get_users", "Ask who is on a presence channel", arguments: [ChannelArgument.channel.field]) {
            get("/channels/\($0[ChannelArgument.channel].percentEncoded)/users", $0)
        },
        Action("terminate_connections", "Close a signed-in user's sockets", arguments: [user.field]) {
            .query(method: "POST", path: "/users/\($0[user].percentEncoded)/terminate_connections", Form([:]))
        },
    ]

    private static func attributes(_ arguments: Settings) -> Bytes? {
        arguments[info].map { Bytes($0.all.map(\.text).joined(separator: ",")) }
    }

    private static func publish(on channels: [Bytes], _ arguments: Settings) -> Command {
        let data = arguments.payload
        var body = Bytes(capacity: 128 + data.count)
        func add(_ lead: Bytes, _ value: Bytes) {
            body.append(lead)
            body.append(jsonString: value.span)
        }
        add(#"{"name":"#, arguments[ChannelArgument.event])
        body.append(#","channels":["#)
        for (index, channel) in channels.enumerated() { add(index == 0 ? "" : ",", channel) }
        add(#"],"data":"#, data)
        if let socketID = arguments[Argument.socketID] { add(#","socket_id":"#, socketID) }
        if let info = attributes(arguments) { add(#","info":"#, info) }
        body.append("}")
        return .publish(body, isBatch: false)
    }

    private static func get(_ path: Bytes, _ arguments: Settings) -> Command {
        var query = Form([:])
        if let prefix = arguments[prefix] { query.fields.append(("filter_by_prefix", prefix)) }
        if let info = attributes(arguments) { query.fields.append(("info", info)) }
        return .query(method: "GET", path: path, query)
    }
}
