import SquallCodecs
import SquallCore
import SquallModel

extension Check {
    /// What it demands, and of what part of the run.
    fileprivate func json(limit: Double?, in expectation: Expectation) -> JSON {
        let period: [Instant]? =
            switch expectation.period {
            case .wholeRun: nil
            case .at(let time): [time, time]
            case .between(let window): [window.lowerBound, window.upperBound]
            }
        return JSON(members: [
            "metric": JSON(metric.name), "operator": JSON(comparison.rawValue), "limit": JSON(reading: limit),
            "all_nodes": .bool(expectation.who == nil),
            "period": period.map { .array($0.map { JSON($0.sinceStart.seconds) }) },
        ])
    }
}

extension Verdict.Figures {
    /// As an expectation's `check` in report.json.
    var json: JSON {
        check.json(limit: limit, in: expectation).setting("value", to: JSON(reading: value))
            .setting("history", to: JSON(column: history))
    }
}

extension Plan {
    /// Those against a constant, as `checks` of a sweep's point. One that holds a secret is left out.
    package var checks: [JSON] {
        expectations.compactMap { expectation in
            guard case .check(let check) = expectation.claim, case .constant(let limit) = check.operand,
                secrets.masking(expectation.text) == expectation.text
            else { return nil }
            return check.json(limit: limit, in: expectation).setting("expected", to: JSON(expectation.text))
        }
    }
}
