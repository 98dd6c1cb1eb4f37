import SquallCore

/// What a channel's name says of it.
enum ChannelKind {
    case `public`, `private`, presence

    /// Nil for a name that the protocol does not allow.
    init?(of name: Bytes) {
        guard (1...164).contains(name.count), name.allSatisfy({ $0.isLetter || $0.isDigit || $0.isOne(of: "_-=@,.;") })
        else { return nil }
        self = name.span.starts(with: "presence-") ? .presence : name.span.starts(with: "private-") ? .private : .public
    }

    static let rule: String = "a channel's name is 1 to 164 letters, digits and _-=@,.;"
}

enum EventName {
    static let rule: String = "an event's name is 1 to 200 bytes, without the protocol's own prefixes"

    static func isValid(_ name: Bytes) -> Bool {
        (1...200).contains(name.count) && MessageType.of(event: name.span).type == .event
    }

    static func isClientEvent(_ name: Bytes) -> Bool { isValid(name) && name.span.starts(with: "client-") }
}
