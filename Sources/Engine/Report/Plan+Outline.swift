import SquallCodecs
import SquallCore
import SquallModel

extension Plan {
    /// The kinds of thing that the scenario does and checks, as `outline` in report.json. It has no values, which
    /// parameters and seeds change.
    package var outline: JSON {
        let actions = steps.filter { !$0.isDrawn }.map { step in
            if case .call(let action, _) = step.operation { action } else { step.fault?.kind.rawValue ?? "stop" }
        }
        let checks = expectations.map { expectation in
            switch expectation.claim {
            case .check(let check): check.metric.name
            case .events(let claim): claim.pattern.type.name
            case .violation(let rule): rule
            }
        }
        return [
            "protocols": JSON(topology.groups.map(\.protocol.name).distinct.sorted()),
            "actions": JSON(actions.distinct.sorted()), "checks": JSON(checks.distinct.sorted()),
        ]
    }
}
