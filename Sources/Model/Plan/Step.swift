import SquallCore

/// One entry of the timeline. A class, since it is large and is looked up for each node that takes it.
package final class Step: Sendable {
    package enum Start: Sendable {
        case at(Instant)
        indirect case when(Trigger)
    }

    package enum Operation: Sendable {
        /// An action of the SDK, as each group that has it understands it.
        case call(action: String, byGroup: [Int: Call])
        indirect case fault(Deferred<Fault>)
        /// Ends the run.
        case stop
    }

    package struct Call: Sendable {
        /// The action's index in the role.
        package let action: Int
        package let arguments: Deferred<Settings>
        /// The arguments that name other nodes, which are drawn each time.
        package let recipients: [(field: Field, nodes: Deferred<Selector>)]

        package init(action: Int, arguments: Deferred<Settings>, recipients: [(Field, Deferred<Selector>)] = []) {
            self.recipients = recipients
            self.action = action
            self.arguments = arguments
        }
    }

    /// Names the step in reports, and its random stream.
    package let name: String
    package let position: SourcePosition
    package let who: Deferred<Selector>
    package let operation: Operation
    package let timing: Timing
    /// Whether `chaos` drew it, so that it is no mistake if it hits nothing.
    package let isDrawn: Bool

    package init(
        name: String, position: SourcePosition, who: Deferred<Selector>, operation: Operation, timing: Timing,
        isDrawn: Bool = false
    ) {
        self.isDrawn = isDrawn
        self.name = name
        self.position = position
        self.who = who
        self.operation = operation
        self.timing = timing
    }

    package var hasRecipients: Bool {
        if case .call(_, let calls) = operation { calls.values.contains { !$0.recipients.isEmpty } } else { false }
    }

    /// As it was checked, if its arguments vary.
    package var fault: Fault? { if case .fault(let fault) = operation { fault.sample } else { nil } }
    package var trigger: Trigger? { if case .when(let trigger) = timing.start { trigger } else { nil } }
}

package struct Timing: Sendable {
    package enum Pace: Sendable {
        case once
        case every(Interval)
        /// `mean` is the gap at the highest rate.
        case poisson(mean: Interval, ramp: Ramp?)
    }

    /// A rate that changes evenly over a period, as shares of its highest.
    package struct Ramp: Sendable {
        private let period: Range<Instant>
        private let shares: (first: Double, last: Double)

        package init(from first: Double, to last: Double, over period: Range<Instant>) {
            (self.period, shares) = (period, (first, last))
        }

        package func share(at time: Instant) -> Double {
            let progress = (time - period.lowerBound).seconds / (period.upperBound - period.lowerBound).seconds
            return shares.first + (shares.last - shares.first) * progress
        }
    }

    package var start: Step.Start = .at(.start)
    /// The time over which the nodes' turns are spread.
    package var spread: Interval = .zero
    package var pace: Pace = .once
    package var times: Int = .max
    /// How many calls a node makes at each repetition.
    package var burst: Int = 1
    /// The first moment at which no repetition begins.
    package var until: Instant = .never
    /// How long until the step is undone.
    package var hold: Deferred<Interval>?

    package init() {}
}

package struct Trigger: Sendable {
    package let nodes: NodeSet
    /// Whether only the node that saw the event acts, as opposed to the step's whole `who`.
    package let isReflex: Bool
    package let pattern: EventPattern
    /// Fires only on each node's nth match, counting from 1.
    package let nth: Int?
    package let delay: Deferred<Interval>
    /// Events outside it do not match.
    package var window: Range<Instant> = .start..<Instant.never

    package init(nodes: NodeSet, isReflex: Bool, pattern: EventPattern, nth: Int?, delay: Deferred<Interval>) {
        self.nodes = nodes
        self.isReflex = isReflex
        self.pattern = pattern
        self.nth = nth
        self.delay = delay
    }
}
