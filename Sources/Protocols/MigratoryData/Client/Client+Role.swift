import SquallCore

/// The SDK's methods, as a scenario calls them.
extension Client {
    enum Command {
        case connect, disconnect, pause, resume, listSubjects
        case subscribe([Bytes], history: Int)
        case unsubscribe([Bytes])
        /// It has no id yet. Without a closure of its own, it gets its number for one.
        case publish(Publication, hasOwnClosure: Bool)
        case configure(Settings)
        case setHeader(name: Bytes, value: Bytes)
    }

    static let role: Role = Role(
        "client", "The SDK, and the application above it", options: ClientOptions.fields, actions: actions + setters,
        events: ClientEvent.all, defects: ClientDefect.descriptions
    ) { Client($0) }

    private static let subject: Key<Bytes> = Key(
        "subject", .text, "A path such as /stocks/NYSE/IBM, with no empty segment and at most 1,024 bytes")
    private static let subjects: Key<Texts> = Key("subject", .texts, "One subject, or a list")
    private static let history: Key<Int> = Key(
        "history", .count(atLeast: 0, atMost: 1 << 31), default: 0,
        "The most cached messages to get first, in place of the snapshot"
    ).only(ClusterConfiguration.someServerGuarantees)
    private static let qos: Key<QoS> = Key(
        "qos", default: .guaranteed,
        "Whether the message is cached, and sent again after a failover. A "
            + "standard cluster does neither, so there guaranteed gets a warning"
    ).warning {
        guard $0.settings[qos] == .guaranteed, !ClusterConfiguration.someServerGuarantees.holds($0) else { return nil }
        return "is treated as standard, since no server has delivery: guaranteed"
    }
    private static let retained: Key<Bool> = Key(
        "retained", .flag, default: true, "Whether the message becomes the subject's snapshot")
    private static let compressed: Key<Bool> = Key(
        "compressed", .flag, default: false, "Whether to compress the message with zlib, if that makes it smaller")
    private static let closure: Key<Bytes?> = Key(
        "closure", .text,
        "The info of the publish's status event; its number by default. With \"\" "
            + "there is no status, and the publish counts as neither acknowledged nor failed")
    private static let replySubject: Key<Bytes> = Key(
        "reply_subject", .text, default: "",
        "A subject for replies. It goes with the message, and the publisher subscribes to it")
    private static let name: Key<Bytes> = Key("header", .text, "The header's name")
    private static let value: Key<Bytes> = Key("value", .text, "The header's value")

    private static let actions: [Action<Command>] = [
        Action(
            "connect", "Connect to one of the servers, and fail over from then on", undo: "disconnect", isStanding: true
        ) { _ in .connect },
        Action("disconnect", "Close the connection, and drop all subscriptions", undo: "connect", ends: ["subscribe"]) {
            _ in .disconnect
        },
        Action("pause", "Close the connection, but keep the subscriptions and their positions", undo: "resume") { _ in
            .pause
        },
        Action("resume", "Dial at once, and recover what was missed", undo: "pause") { _ in .resume },
        Action(
            "subscribe",
            "Subscribe, now or once connected, and get the snapshot. A subject that "
                + "the client has already is left as it is, and a denied one is dropped",
            arguments: [subjects.field, history.field],
            undo: "unsubscribe", isStanding: true
        ) { .subscribe($0[subjects].all, history: $0[history]) },
        Action("unsubscribe", "End subscriptions", arguments: [subjects.field], undo: "subscribe") {
            .unsubscribe($0[subjects].all)
        },
        Action("get_subjects", "Reply with the subscribed subjects") { _ in .listSubjects },
        Action(
            "publish", "Publish a message",
            arguments: [subject.field] + Payload.fields + [
                qos.field, retained.field, compressed.field, closure.field, replySubject.field,
            ]
        ) {
            .publish(
                Publication(
                    subject: $0[subject], qos: $0[qos], isRetained: $0[retained], isCompressed: $0[compressed],
                    closure: $0[closure] ?? Bytes(), replySubject: $0[replySubject], content: $0.payload),
                hasOwnClosure: $0[closure] != nil)
        },
        Action(
            "set_http_header", "Add a header to later requests", arguments: [name.field, value.field], isStanding: true
        ) {
            .setHeader(name: $0[name], value: $0[value])
        },
    ]

    /// Each takes the option of its name.
    private static let setters: [Action<Command>] =
        ClientOptions.settable.map { field in
            let name = field.name == ClientOptions.patience.field.name ? field.name : "set_" + field.name
            return Action(name, "Change the option \(field.name)", arguments: [field.required], isStanding: true) {
                .configure($0)
            }
        }
}
