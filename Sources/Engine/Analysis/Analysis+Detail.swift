import SquallCore
import SquallModel

extension Analysis {
    /// How much of an outcome is wanted. Each has all that the one before has, and none changes what happens.
    package enum Detail: Comparable, Sendable {
        /// For a run that only its listeners care about.
        case nothing
        /// What the rules and expectations found.
        case verdicts
        /// Metrics and the digest.
        case figures
        /// For a run that someone will look at.
        case chartData

        /// Whether metrics are kept, which checks need even if nobody else does.
        package func measures(_ plan: Plan) -> Bool {
            self > .verdicts || plan.expectations.contains { if case .check = $0.claim { true } else { false } }
        }
    }
}
