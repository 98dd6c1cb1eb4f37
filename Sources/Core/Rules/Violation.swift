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

/// How one rule fared in a run.
package struct RuleResult: Sendable {
    package enum Verdict: String, Sendable {
        case held, broken
        /// Broken only where the scenario says that it must be.
        case expected = "broken as expected"
        case idle = "not exercised"
        /// A capture does not show enough.
        case unjudged = "not judged"
    }

    package struct Tally: Sendable {
        package var exercised: Int = 0
        /// Violations that the scenario did not ask for, and those that it did.
        package var violations: Int = 0
        package var expected: Int = 0
        package fileprivate(set) var isUnjudged: Bool = false

        package init() {}

        package var verdict: Verdict {
            violations > 0 ? .broken : expected > 0 ? .expected : exercised > 0 ? .held : isUnjudged ? .unjudged : .idle
        }

        package static func += (total: inout Tally, other: Tally) {
            total.exercised += other.exercised
            total.violations += other.violations
            total.expected += other.expected
            total.isUnjudged = total.isUnjudged || other.isUnjudged
        }
    }

    package let rule: Rule
    package var all: Tally = Tally()
    /// The part of that which fell to real peers.
    package var real: Tally = Tally()
    /// The first few violations that the scenario did not ask for.
    package var examples: [Violation] = []
    /// Why it was not judged.
    package private(set) var excuse: String?

    package static var exampleLimit: Int { 3 }

    package init(_ rule: Rule) { self.rule = rule }

    package init(_ rule: Rule, notJudged excuse: String) {
        (self.rule, self.excuse, all.isUnjudged) = (rule, excuse, true)
    }

    package var fails: Bool { rule.level == .must && all.violations > 0 }
}
