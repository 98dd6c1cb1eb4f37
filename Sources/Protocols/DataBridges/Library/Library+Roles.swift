import SquallCore
import SquallWeb

/// The two libraries, as a scenario calls them.
extension Library {
    static func clientRole(_ registry: FunctionRegistry) -> Role {
        role(
            "client", "The client library, and the application above it", isBackend: false, own: clientActions, registry
        )
    }

    static func backendRole(_ registry: FunctionRegistry) -> Role {
        role(
            "backend", "The server library: it has the secret, serves RPC and calls clients", isBackend: true,
            own: backendActions, registry)
    }

    private static func role(
        _ name: String, _ help: String, isBackend: Bool, own: [Action<Command>], _ registry: FunctionRegistry
    ) -> Role {
        let connect = Action<Command>(
            "connect", "Log in, open the socket and keep it open", undo: "disconnect", isStanding: true,
            isAutomatic: isBackend
        ) { _ in .connect }
        return Role(
            name, help, options: OptionReader.fields { _ = LibraryOptions(&$0, isBackend: isBackend, registry) },
            actions: [connect] + commonActions + own + functionActions(isBackend: isBackend, registry) + lookUps
                + bindingActions,
            events: LibraryEvent.all + SystemEvent.allCases.filter { $0.isRaised(byBackend: isBackend) }.map(\.type),
            // A backend has the secret, and needs no token.
            defects: LibraryDefect.allCases.filter { !isBackend || $0 != .staleToken }.map(\.description)
        ) { settings in
            var reader = OptionReader(settings)
            return Library(LibraryOptions(&reader, isBackend: isBackend, registry))
        }
    }

    // MARK: Arguments

    private static let channel: Key<Bytes> = ChannelArgument.channel
    private static let server: Key<Bytes> = Key("server", .text, "An RPC server's name")
    private static let anyChannel: Key<Bytes?> = Key("channel", .text, "A channel's name")
    private static let anyServer: Key<Bytes?> = Key("server", .text, "An RPC server's name")
    private static let function: Key<Bytes> = Key("function", .text, "The function's name")
    private static let ttl: Key<Interval> = Key(
        "ttl", .interval, default: .seconds(10), "How long the whole response may take")
    private static let callBinding: Key<Bytes?> = Key(
        "id", .text, "Emit callback events with this id: progress for each part, and then done or catch")
    private static let sequence: Key<Bytes> = Key(
        "sequence", .text, default: "", "The application's own number for the message")
    private static let source: Key<Bytes> = Key(
        "source", .text, default: "", "The sender to name in the message; the backend's sysid by default")
    private static let to: Key<Texts?> = Key(
        "to", .recipients(), "The receivers, each by its latest session, even if that session is over")
    private static let session: Key<Bytes?> = Key("session", .text, "A session's id")
    private static let exclude: Key<Texts?> = Key(
        "exclude", .recipients(orSender: true),
        "One node to leave out, by its latest session. It may be the backend itself")
    private static let excludeSession: Key<Bytes?> = Key("exclude_session", .text, "A session to leave out")
    private static let tokenName: Key<Bytes> = Key("target", .text, "The channel or RPC server that was asked about")
    private static let tokenSource: Key<LibraryOptions.TokenSource> = Key(
        "with", .choice(["valid", "forged", "refused", "empty"]), default: .valid, "What kind of token to give")
    private static let token: Key<Bytes?> = Key("token", .text, "Give this token, and sign none").secret
    private static let object: Key<LibraryObject> = Key(
        "object", .choice(LibraryObject.allCases.map(\.rawValue)), "What to bind to")
    private static let anyObject: Key<LibraryObject?> = Key("object", object.field.kind, "Only those bound to this")
    private static let anyID: Key<Bytes?> = Key("id", .text, "Only this binding")
    private static let anyEvent: Key<Bytes?> = Key("event", .text, "Only those of this event")

    private static let messageFields: [Field] =
        [channel.field, ChannelArgument.event.field, sequence.field] + Payload.fields
    private static let callFields: [Field] = [function.field, ttl.field, callBinding.field] + Payload.fields
    private static let names: [Field] = [anyServer.field, anyChannel.field]

    private static func message(_ type: MessageType, session: Bytes = Bytes(), _ keys: Settings) -> Command {
        .publish(
            OutgoingEnvelope(
                type: type, subject: keys[ChannelArgument.event], handle: session, target: keys[channel],
                payload: keys.payload, source: keys[source], sequence: keys[sequence]))
    }

    private static func sessions(_ nodes: Key<Texts?>, _ id: Key<Bytes?>, in keys: Settings) -> [Bytes] {
        keys[nodes]?.all ?? keys[id].map { [$0] } ?? []
    }

    private static func call(_ keys: Settings) -> Command {
        func call(_ kind: CallKind, _ target: Bytes) -> Command {
            .call(
                OutgoingEnvelope(type: kind.call, subject: keys[function], target: target, payload: keys.payload),
                ttl: keys[ttl], binding: keys[callBinding])
        }
        if let server = keys[anyServer] { return call(.rpc, server) }
        if let channel = keys[anyChannel] { return call(.query, channel) }
        return .several(sessions(to, session, in: keys).map { call(.clientFunction, $0) })
    }

    // MARK: Actions

    private static func pair(
        _ kind: Subscription.Kind, _ name: Key<Bytes>, _ hold: (String, String), _ release: (String, String)
    ) -> [Action<Command>] {
        [
            Action(hold.0, hold.1, arguments: [name.field], undo: release.0, isStanding: true) {
                .hold(kind, $0[name])
            },
            Action(release.0, release.1, arguments: [name.field], undo: hold.0) { .release(kind, $0[name]) },
        ]
    }

    private static let commonActions: [Action<Command>] =
        [
            Action(
                "disconnect", "Close the socket or stop reconnecting, and drop all channels and RPC servers",
                undo: "connect",
                ends: ["subscribe", "connect_channel", "rpc_connect", "register"]
            ) { _ in
                .disconnect
            },
            Action("rttping", "Measure the round trip to the router") { _ in .ping },
            Action(
                "rpc_connect", "Connect to an RPC server ahead of any call", arguments: [server.field], isStanding: true
            ) { .hold(.link, $0[server]) },
        ]
        + pair(
            .subscription, channel,
            ("subscribe", "Join a channel, now and after each reconnect. A backend may join sys:*"),
            ("unsubscribe", "Leave a channel"))

    private static let clientActions: [Action<Command>] =
        pair(
            .connection, channel, ("connect_channel", "Join a channel to send to it, without receiving from it"),
            ("disconnect_channel", "Leave a channel that connect_channel joined"))
        + [
            Action("publish", "Send an event to a channel that is online", arguments: messageFields) {
                message(.publish, $0)
            },
            Action(
                "call",
                "Call an RPC server, connecting to it if need be. With channel, ask "
                    + "the router for the function channelMemberList or channelMemberInfo",
                arguments: Field.oneOf(names) + callFields, command: call),
            Action(
                "give_token", "Answer an access_token event. The answer is ignored if its session is over",
                arguments: [tokenName.field, session.field, tokenSource.field.excluding([token.field]), token.field]
            ) {
                .authorize(name: $0[tokenName], session: $0[session], $0[tokenSource], token: $0[token])
            },
        ]

    private static let backendActions: [Action<Command>] =
        pair(
            .registration, server, ("register", "Register for an RPC server, and take a share of its calls"),
            ("unregister", "Stop taking an RPC server's calls"))
        + [
            Action(
                "publish", "Send an event to any channel",
                arguments: messageFields + [
                    source.field, exclude.field.excluding([excludeSession.field]), excludeSession.field,
                ]
            ) {
                let excluded = sessions(exclude, excludeSession, in: $0)
                guard excluded.count <= 1 else {
                    return .refused(
                        LibraryError(.invalidTarget, in: .publish, "a publish can leave out only one session"))
                }
                return message(.serverPublish, session: excluded.first ?? Bytes(), $0)
            },
            Action(
                "sendmsg", "Send an event to single subscribers of a channel",
                arguments: messageFields + [source.field] + Field.oneOf([to.field, session.field])
            ) { keys in
                .several(sessions(to, session, in: keys).map { message(.sendmsg, session: $0, keys) })
            },
            Action(
                "call",
                "Call an RPC server, connecting to it if need be, or the clients that to or session names. "
                    + "With channel, ask the router for the function channelMemberList or channelMemberInfo",
                arguments: Field.oneOf(names + [to.field, session.field]) + callFields,
                command: call
            ),
        ]

    private static func functionActions(isBackend: Bool, _ registry: FunctionRegistry) -> [Action<Command>] {
        let naming = (isBackend ? [server.field] : []) + [function.field]
        @Sendable func name(_ keys: Settings) -> FunctionName {
            FunctionName(server: isBackend ? keys[server] : Bytes(), name: keys[function])
        }
        return [
            Action(
                "regfn", "Add a function, or replace the one of that name", arguments: naming + registry.fields,
                undo: "unregfn", isStanding: true
            ) {
                .registerFunction(name($0), registry.isDeclared(by: $0) ? registry.function($0) : nil)
            },
            Action("unregfn", "Remove a function", arguments: naming) { .unregisterFunction(name($0)) },
            Action("resetqueue", "Drop the calls that are being served, and have the router fail them") { _ in
                .resetQueue
            },
        ]
    }

    private static let lookUps: [Action<Command>] = [
        (LookUp.connectionState, "Reply with state, isconnected, sessionid, rttms and reconnect_attempt", []),
        (.list, "Reply with the channels, each with its name, type and isonline", []),
        (.isOnline, "Reply whether a channel or RPC server is online", Field.oneOf(names)),
        (
            .name, "Reply with the name of a channel or RPC server, or with nothing if it is not held",
            Field.oneOf(names)
        ),
    ].map { question, help, fields in
        Action(question.rawValue, help, arguments: fields) {
            .lookUp(question, channel: $0[anyChannel], server: $0[anyServer])
        }
    }

    private static let bindingActions: [Action<Command>] = [false, true].flatMap { isOfAll -> [Action<Command>] in
        func applying(to wanted: LibraryObject) -> Condition {
            Condition("with object: \(wanted)") { $0.settings[anyObject] ?? wanted == wanted }
        }
        let suffix = isOfAll ? "_all" : ""
        let names = [
            anyChannel.field.excluding([anyServer.field]).only(applying(to: .channel)),
            anyServer.field.only(applying(to: .rpc)),
        ]
        return [
            Action(
                "bind" + suffix,
                isOfAll
                    ? "Emit a callback event for every event of an object"
                    : "Emit a callback event for each event of one name, as the library spells it",
                arguments: [ChannelArgument.bindingID.field, object.field] + names
                    + (isOfAll ? [] : [ChannelArgument.event.field]),
                undo: "unbind" + suffix, isStanding: true
            ) {
                let scope = BindingScope(object: $0[object], name: $0[anyChannel] ?? $0[anyServer])
                return .bind(Binding(id: $0[ChannelArgument.bindingID], scope: scope, event: $0[anyEvent]))
            },
            Action(
                "unbind" + suffix, "Remove the bindings of bind\(suffix) that fit all the keys given",
                arguments: [anyID.field, anyObject.field] + names + (isOfAll ? [] : [anyEvent.field])
            ) {
                .unbind(
                    BindingFilter(
                        id: $0[anyID], object: $0[anyObject], name: $0[anyChannel] ?? $0[anyServer],
                        event: $0[anyEvent], isOfAll: isOfAll))
            },
        ]
    }
}
