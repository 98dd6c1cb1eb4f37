import SquallCore

/// One line of a story, and one row of a sequence chart.
package struct StoryEntry: Equatable, Sendable {
    package enum Kind: String, Sendable {
        case message, event, fault, failure
        /// Says how many entries are left out.
        case omission
    }

    package let kind: Kind
    package let time: Instant?
    /// Empty if it is about no one node.
    package let node: String
    /// Whom a message was for.
    package let receiver: String?
    package var text: String
    /// Where a capture of the run has it, such as `#12`, or else empty.
    package let frame: String
    /// Whether it is the very message or event that a failed expectation is about.
    package var isEvidence: Bool = false

    package init(
        _ kind: Kind, _ text: String, at time: Instant? = nil, on node: String = "", to receiver: String? = nil,
        frame: String = ""
    ) {
        (self.kind, self.text, self.time) = (kind, text, time)
        (self.node, self.receiver, self.frame) = (node, receiver, frame)
    }

    package init(_ violation: Violation, by node: String) {
        self.init(.failure, "breaks \(violation.rule.id): \(violation.message)", at: violation.time, on: node)
    }

    package init(_ verdict: Verdict) { self.init(.failure, "expected \(verdict.expected), but saw \(verdict.seen)") }

    package var who: String { node + (receiver.map { " > " + $0 } ?? "") }

    /// As the terminal shows it.
    package var row: [String] { [time?.description ?? "", frame, who, text] }
}
