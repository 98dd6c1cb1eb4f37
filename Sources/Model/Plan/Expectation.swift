import SquallCore

/// One entry of `expect:`.
package struct Expectation: Sendable {
    package enum Claim: Sendable {
        case check(Check)
        case events(EventClaim)
        /// The rule with this id must be broken.
        case violation(rule: String)
    }

    package enum Period: Sendable {
        case wholeRun
        case at(Instant)
        case between(Range<Instant>)

        /// The moments whose events count.
        package var window: Range<Instant> {
            switch self {
            case .wholeRun: .start..<Instant.never
            case .at(let time): .start..<time.next
            case .between(let window): window
            }
        }

        /// A run that ends before this has not shown what the expectation is about.
        package var start: Instant {
            switch self {
            case .wholeRun: .start
            case .at(let time): time
            case .between(let window): window.lowerBound
            }
        }
    }

    package let position: SourcePosition
    package let claim: Claim
    /// Nil for the whole scenario.
    package let who: NodeSet?
    package let period: Period
    /// The expectation in words, with parameters filled in.
    package let text: String

    package init(position: SourcePosition, claim: Claim, who: NodeSet?, period: Period, text: String) {
        self.position = position
        self.claim = claim
        self.who = who
        self.period = period
        self.text = text
    }

    package var eventKind: EventKind? { if case .events(let claim) = claim { claim.pattern.type.kind } else { nil } }
}

/// What each node, or a share of the nodes, must have seen.
package struct EventClaim: Sendable {
    package enum Demand: Sendable {
        case count(Bound)
        /// Exactly these values of the field, in order.
        case sequence(FieldPath, [Bytes])
    }

    package let pattern: EventPattern
    package let demand: Demand
    package let share: Bound?

    package init(_ pattern: EventPattern, _ demand: Demand, share: Bound?) {
        self.pattern = pattern
        self.demand = demand
        self.share = share
    }
}

/// `METRIC OP VALUE`
package struct Check: Sendable {
    package enum Operand: Sendable {
        /// In the metric's unit.
        case constant(Double)
        case metric(Metric)
    }

    package let metric: Metric
    package let comparison: Comparison
    package let operand: Operand

    package init(_ metric: Metric, _ comparison: Comparison, _ operand: Operand) {
        self.metric = metric
        self.comparison = comparison
        self.operand = operand
    }

    package var metrics: [Metric] { if case .metric(let other) = operand { [metric, other] } else { [metric] } }
}
