import SquallCore
import SquallModel
import SquallRealPeers
import SquallRunner

/// The real servers that `--target` names, for a command that makes many runs against them, one after another.
struct Targets {
    private let arguments: Arguments
    private let file: String
    private let deadServers: DeadServers = DeadServers()

    /// Checks the options before anything runs.
    init(_ arguments: Arguments, for loaded: LoadedExperiment) throws(UsageError) {
        self.arguments = arguments
        file = loaded.scenario.path
        _ = try wiring(for: loaded.experiment.largest)
    }

    /// A grid may vary a group's count, and so the numbers of the nodes.
    func wiring(for plan: Plan) throws(UsageError) -> Wiring {
        try WiringOptions.wiring(arguments, for: plan, file: file)
    }

    /// Takes real time, and ends early at Ctrl-C.
    func outcome(of plan: Plan, listeners: [any RunListener]) throws -> Outcome {
        var plan = plan
        let wiring = try wiring(for: plan)
        wiring.markRealPeers(in: &plan.topology)
        deadServers.awaitRestarts(of: wiring)
        let outcome = Run.outcome(of: plan, listeners: listeners, bridge: try Bridge.open(wiring, plan.topology)) { _ in
        }
        _ = deadServers.attribute(outcome.interruption, in: plan.name)
        return outcome
    }
}
