import SquallCore
import SquallModel
import Synchronization

/// The real servers that have died in a suite, so that later scenarios are not blamed for finding them gone.
package final class DeadServers: Sendable {
    private struct Death {
        /// The id of the scenario in which it died.
        let scenario: String
        let time: ContinuousClock.Instant = .now
    }

    /// How long a supervisor may take to start a server again.
    private static var restartTime: Duration { .seconds(3) }

    /// By address.
    private let deaths: Mutex<[String: Death]> = Mutex([:])

    package init() {}

    /// Call it before each run.
    package func awaitRestarts(of wiring: Wiring) {
        for (address, death) in deaths.withLock({ $0 }) {
            let remaining = death.time + Self.restartTime - .now
            if remaining > .zero { wiring.awaitTarget(at: address, within: Interval(seconds: remaining / .seconds(1))) }
        }
    }

    /// Takes what ended a scenario's run, and returns what to report of it.
    package func attribute(_ interruption: Outcome.Interruption?, in scenario: String) -> Outcome.Interruption? {
        deaths.withLock { deaths in
            if case .died(_, let address, _) = interruption { deaths[address] = Death(scenario: scenario) }
            guard case .unreachable(let node, let address, _) = interruption, let death = deaths[address] else {
                return interruption
            }
            return .skipped(node: node, address: address, culprit: death.scenario)
        }
    }
}
