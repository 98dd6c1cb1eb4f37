import SquallCore

/// How one expectation fared.
package struct Verdict: Sendable {
    /// Where to look for the cause of a failure: at this node, up to this time.
    package struct Lead: Sendable {
        package let node: NodeID
        /// Of what came before this, only the faults matter.
        package let start: Instant
        package let time: Instant
        /// The one that was slowest, or never came.
        package var message: Publication?
        /// The kind that was expected.
        package var event: EventKind?

        package init(_ node: NodeID, from start: Instant = .start, to time: Instant) {
            self.node = node
            self.start = start
            self.time = time
        }
    }

    /// What a check compared, for the page to draw.
    package struct Figures: Sendable {
        /// The two sides of the comparison. Each is nil for a statistic of no samples.
        package let value: Double?
        package let limit: Double?
        package let check: Check
        package let expectation: Expectation
        /// How the value stood at the end of each interval of the run's ``Series``. Empty where that is not known.
        package var history: [Double?] = []

        package init(value: Double?, limit: Double?, of check: Check, in expectation: Expectation) {
            self.value = value
            self.limit = limit
            self.check = check
            self.expectation = expectation
        }
    }

    package let position: SourcePosition
    package let expected: String
    package let seen: String
    package let passed: Bool
    package let lead: Lead?
    /// Nil unless it is of a check on metrics that the run can know.
    package var figures: Figures?

    package init(_ expectation: Expectation, seen: String, passed: Bool, lead: Lead? = nil) {
        position = expectation.position
        expected = expectation.text
        self.seen = seen
        self.passed = passed
        self.lead = passed ? nil : lead
    }
}

/// One publish, in terms by which a replay of its run can find it.
package struct Publication: Sendable {
    package let sender: NodeID
    package let due: Instant
    /// Of its name and data, or of its data alone.
    package let content: Fingerprint

    package init(by sender: NodeID, due: Instant, content: Fingerprint) {
        self.sender = sender
        self.due = due
        self.content = content
    }
}
