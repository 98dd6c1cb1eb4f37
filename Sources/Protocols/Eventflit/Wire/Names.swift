import SquallCore

/// What a channel's name says of it.
enum ChannelKind {
    case `public`, `private`, presence
    /// Reaches one signed-in user.
    case user

    static let rule: String = "a channel's name is 1 to 164 letters, digits and _-=@,.;"

    /// Nil for a name that the protocol does not allow. Some servers allow a higher `limit`.
    init?(of name: Bytes, limit: Int = 164) {
        let isUser = name.span.starts(with: "#server-to-user-")
        guard (1...limit).contains(name.count),
            name.slice((isUser ? 1 : 0)..<name.count).allSatisfy({
                $0.isLetter || $0.isDigit || $0.isOne(of: "_-=@,.;")
            })
        else { return nil }
        self = isUser ? .user : Self(byPrefixOf: name)
    }

    init(byPrefixOf name: Bytes) {
        self = name.span.starts(with: "presence-") ? .presence : name.span.starts(with: "private-") ? .private : .public
    }

    /// Whether a subscription is signed, which is also where client events are allowed.
    var isSigned: Bool { self == .private || self == .presence }

    static func userChannel(of user: Bytes) -> Bytes { "#server-to-user-\(user)" }
}

/// The kinds of channel that only Pusher has. To Eventflit, their prefixes mean nothing.
extension Dialect {
    func encrypts(_ channel: Bytes) -> Bool { self == .pusher && channel.span.starts(with: "private-encrypted-") }

    func caches(_ channel: Bytes) -> Bool {
        let name = channel.span
        guard self == .pusher else { return false }
        if name.starts(with: "cache-") || name.starts(with: "presence-cache-") { return true }
        return name.starts(with: "private-cache-") || name.starts(with: "private-encrypted-cache-")
    }
}

enum EventName {
    static let rule: String = "an event's name is 1 to 200 characters, without the protocol's own prefixes"

    static func isValid(_ name: Bytes) -> Bool {
        (1...200).contains(name.characterCount) && MessageType.of(event: name.span).type == .event
    }

    static func isClientEvent(_ name: Bytes) -> Bool { isValid(name) && name.span.starts(with: "client-") }
}

extension Bytes {
    /// In UTF-8, each character has one byte that does not continue another.
    var characterCount: Int { count { $0 & 0xc0 != 0x80 } }

    /// Two runs of digits with a dot between them. Server SDKs sign for no other socket id.
    var isSocketID: Bool {
        guard let (first, second) = split(at: ".") else { return false }
        return !first.isEmpty && !second.isEmpty && first.allSatisfy(\.isDigit) && second.allSatisfy(\.isDigit)
    }

    /// What follows the prefix, if this starts with it.
    func removing(prefix: Bytes) -> Bytes? {
        count >= prefix.count && span.extracting(first: prefix.count).equals(prefix.span)
            ? slice(prefix.count..<count) : nil
    }
}
