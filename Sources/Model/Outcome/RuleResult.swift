import SquallCore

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
