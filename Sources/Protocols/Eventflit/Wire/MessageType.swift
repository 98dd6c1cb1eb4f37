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

    /// The protocol's own events, as each dialect spells them.
    private static let spellings: [(name: Bytes, type: MessageType, dialect: Dialect)] = Dialect.allCases.flatMap {
        dialect in
        publicTypes.map { ("\(dialect.rawValue):\($0.rawValue)", $0, dialect) }
            + internalTypes.map { ("\(dialect.rawValue)_internal:\($0.rawValue)", $0, dialect) }
    }

    /// The type of the message with this event name, and the dialect if the name shows it.
    static func of(event name: Span<UInt8>) -> (type: MessageType, dialect: Dialect?) {
        let isEventflit = name.starts(with: "eventflit:") || name.starts(with: "eventflit_internal:")
        guard isEventflit || name.starts(with: "pusher:") || name.starts(with: "pusher_internal:") else {
            return (.event, nil)
        }
        return (spellings.first { name.equals($0.name.span) }?.type ?? .unknown, isEventflit ? .eventflit : .pusher)
    }

    /// Empty for a type that is not one of the protocol's own events.
    func name(in dialect: Dialect) -> Bytes {
        Self.spellings.first { $0.type == self && $0.dialect == dialect }?.name ?? Bytes()
    }
}
