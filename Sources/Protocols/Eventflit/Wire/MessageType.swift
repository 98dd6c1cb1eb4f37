import SquallCore

/// The two spellings of the protocol, which differ only in the prefixes of its own events.
enum Dialect: String, CaseIterable, SettingValue {
    case eventflit, pusher

    var authPath: Bytes { "/\(rawValue)/auth" }
}

/// Every kind of message, over WebSocket and over HTTP. Scenarios know them as the `type` of `sent` and `received`.
enum MessageType: String, CaseIterable {
    case connectionEstablished = "connection_established"
    case error, ping, pong, subscribe, unsubscribe
    case subscriptionSucceeded = "subscription_succeeded"
    case memberAdded = "member_added"
    case memberRemoved = "member_removed"
    /// An application's event, from a backend or from a client.
    case event
    /// An event with one of the protocol's prefixes that is not known here.
    case unknown
    case publish
    case publishAck = "publish_ack"
    case auth
    case authReply = "auth_reply"

    private static let publicTypes: [MessageType] = [
        .connectionEstablished, .error, .ping, .pong, .subscribe, .unsubscribe,
    ]
    private static let internalTypes: [MessageType] = [.subscriptionSucceeded, .memberAdded, .memberRemoved]

    private static let byName: [Bytes: MessageType] = Dictionary(
        uniqueKeysWithValues: Dialect.allCases.flatMap { dialect in
            (publicTypes + internalTypes).map { ($0.name(in: dialect), $0) }
        })

    /// The type of the message with this event name, and the dialect if the name shows it.
    static func of(event name: Bytes) -> (type: MessageType, dialect: Dialect?) {
        let span = name.span
        if span.starts(with: "eventflit:") || span.starts(with: "eventflit_internal:") {
            return (byName[name] ?? .unknown, .eventflit)
        }
        if span.starts(with: "pusher:") || span.starts(with: "pusher_internal:") {
            return (byName[name] ?? .unknown, .pusher)
        }
        return (.event, nil)
    }

    func name(in dialect: Dialect) -> Bytes {
        Bytes(dialect.rawValue + (Self.internalTypes.contains(self) ? "_internal:" : ":") + rawValue)
    }
}
