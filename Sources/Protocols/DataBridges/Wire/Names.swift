import SquallCore

/// What the name of a channel or of an RPC server says of it.
enum NameKind {
    case `public`, `private`, presence, system
    /// `sys:*`, which gives a backend the traffic of all system channels.
    case wildcard

    static let wildcardName: Bytes = "sys:*"
    static var lengthLimit: Int { 64 }
    static let rule: String = "a name is 1 to 64 letters, digits and .:_-, with only pvt, prs or sys before a colon"

    /// Nil for a name that the protocol does not allow.
    init?(of name: Bytes) {
        guard !name.span.equalsIgnoringCase("sys:*") else {
            self = .wildcard
            return
        }
        guard (1...Self.lengthLimit).contains(name.count),
            name.allSatisfy({ $0.isLetter || $0.isDigit || $0.isOne(of: ".:_-") })
        else { return nil }
        switch name.span.firstIndex(of: UInt8(ascii: ":")).map({ name.slice(0..<$0) }) {
        case nil: self = .public
        case let prefix? where prefix.span.equalsIgnoringCase("pvt"): self = .private
        case let prefix? where prefix.span.equalsIgnoringCase("prs"): self = .presence
        case let prefix? where prefix.span.equalsIgnoringCase("sys"): self = .system
        default: return nil
        }
    }

    var needsToken: Bool { self != .public }
    /// Whether its members are announced, and its messages name their sender.
    var hasMembers: Bool { self == .presence || self == .system }
}
