import SquallCore

/// The two spellings of the protocol. They differ in the prefixes of its own events, and Pusher has more features.
enum Dialect: String, CaseIterable, SettingValue {
    case eventflit, pusher

    var authPath: Bytes { "/\(rawValue)/auth" }
    var userAuthPath: Bytes { "/\(rawValue)/user-auth" }
    /// The start of the names of its HTTP headers.
    var headerPrefix: Bytes { self == .pusher ? "X-Pusher-" : "X-Eventflit-" }
}

/// Every kind of message, over WebSocket and over HTTP. Scenarios know them as the `type` of `sent` and `received`.
enum MessageType: String, CaseIterable {
    case connectionEstablished = "connection_established"
    case error, ping, pong, subscribe, unsubscribe, signin
    case signinSuccess = "signin_success"
    case cacheMiss = "cache_miss"
    case subscriptionSucceeded = "subscription_succeeded"
    /// How some servers refuse a subscription. It is no part of the protocol.
    case subscriptionError = "subscription_error"
    case subscriptionCount = "subscription_count"
    case memberAdded = "member_added"
    case memberRemoved = "member_removed"
    case watchlistEvents = "watchlist_events"
    /// An application's event, from a backend or from a client.
    case event
    /// An event with one of the protocol's prefixes that is not known here.
    case unknown
    case publish, query, auth, webhook, push
    case publishAck = "publish_ack"
    case queryReply = "query_reply"
    case authReply = "auth_reply"
    case webhookAck = "webhook_ack"
    case pushReply = "push_reply"

    private static let publicTypes: [MessageType] = [
        .connectionEstablished, .subscribe, .error, .ping, .pong, .unsubscribe, .signin, .signinSuccess, .cacheMiss,
        .subscriptionError,
    ]
    private static let internalTypes: [MessageType] = [
        .subscriptionSucceeded, .memberAdded, .memberRemoved, .subscriptionCount, .watchlistEvents, .subscriptionError,
    ]

    /// The protocol's own events, as each dialect spells them.
    private static let spellings: [(name: Bytes, type: MessageType, dialect: Dialect)] = Dialect.allCases.flatMap {
        dialect in
        internalTypes.map { ("\(dialect.rawValue)_internal:\($0.rawValue)", $0, dialect) }
            + publicTypes.map { ("\(dialect.rawValue):\($0.rawValue)", $0, dialect) }
    }

    /// The type of the message with this event name, and the dialect if the name shows it.
    static func of(event name: Span<UInt8>) -> (type: MessageType, dialect: Dialect?) {
        name.starts(with: "eventflit") || name.starts(with: "pusher") ? of(prefixed: name) : (.event, nil)
    }

    private static func of(prefixed name: Span<UInt8>) -> (type: MessageType, dialect: Dialect?) {
        let isEventflit = name.starts(with: "eventflit:") || name.starts(with: "eventflit_internal:")
        guard isEventflit || name.starts(with: "pusher:") || name.starts(with: "pusher_internal:") else {
            return (.event, nil)
        }
        let (spellings, dialect): (_, Dialect) = (spellings, isEventflit ? .eventflit : .pusher)
        for index in spellings.indices where spellings[index].name.count == name.count {
            let spelling = spellings[index].name
            if name.equals(spelling.span) { return (spellings[index].type, dialect) }
        }
        return (.unknown, dialect)
    }

    /// Empty for a type that is not one of the protocol's own events.
    func name(in dialect: Dialect) -> Bytes {
        let spellings = Self.spellings
        let index = spellings.indices.first { spellings[$0].type == self && spellings[$0].dialect == dialect }
        return index.map { spellings[$0].name } ?? Bytes()
    }

    /// Whether it is about the connection, and so has no channel.
    var isOfConnection: Bool {
        switch self {
        case .connectionEstablished, .error, .ping, .pong, .signinSuccess: true
        default: false
        }
    }
}
