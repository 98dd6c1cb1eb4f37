/// One message of a connection, kept as evidence.
package struct WireMessage: Sendable {
    package enum Kind: String, Sendable {
        case request, response, text, binary, ping, pong, close
        /// Bytes that are no message.
        case bytes
    }

    package let content: Bytes
    package let time: Instant
    package let sender: NodeID
    /// The status of a response, or the code of a close frame, or zero.
    package let code: UInt16
    package let kind: Kind

    package init(_ kind: Kind, code: Int = 0, _ content: consuming Bytes, from sender: NodeID, at time: Instant) {
        self.content = content
        self.time = time
        self.sender = sender
        self.code = UInt16(truncatingIfNeeded: code)
        self.kind = kind
    }

    /// The start of the message, on one line.
    package var text: String {
        // Some protocols send text as binary messages, behind a byte that says so.
        let body = kind == .binary && content.first ?? .max < 0x20 ? content.slice(1..<content.count) : content
        let isOpaque = kind == .bytes || kind == .binary && !body.prefix(240).allSatisfy { (0x20..<0x7f).contains($0) }
        let content = isOpaque ? content : body
        let shown = content.slice(0..<min(content.count, isOpaque ? 32 : 240))
        let line = shown.text.split(whereSeparator: \.isNewline).joined(separator: " ")
        let rest = shown.count < content.count ? "... (\(ByteCount(content.count)))" : ""
        let words = [kind.rawValue, code == 0 ? "" : String(code), (isOpaque ? Array(shown).hex : line) + rest]
        return words.filter { !$0.isEmpty }.joined(separator: " ")
    }
}

/// A party broke a rule.
package struct Violation: Sendable {
    package let rule: Rule
    package let party: Party
    package let time: Instant
    package let message: String
    /// What led to it, oldest first.
    package let wire: [WireMessage]

    package init(rule: Rule, party: Party, time: Instant, message: String, wire: [WireMessage]) {
        self.rule = rule
        self.party = party
        self.time = time
        self.message = message
        self.wire = wire
    }

    /// Who did what, and when.
    package func account(among nodes: NodeDirectory) -> String {
        "at \(time), \(nodes.name(of: party.node)) \(message)"
    }
}
