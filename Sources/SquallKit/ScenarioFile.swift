import SquallCore
import SquallRunner
import SquallScenario

/// A scenario to run from a test, as in `@Test(arguments: try ScenarioFile.all(in: "Scenarios"))`.
public struct ScenarioFile: Sendable {
    /// Absolute, or from the current folder, which under `swift test` is the package's.
    public let path: String
    private let protocols: [ProtocolDescription]

    /// The file is not read until it is run.
    public init(_ path: String, protocols: [ProtocolDescription] = Squall.protocols) {
        (self.path, self.protocols) = (path, protocols)
    }

    /// Those that `squall run` finds in a folder and below it. Throws if there are none.
    public static func all(in folder: String, protocols: [ProtocolDescription] = Squall.protocols) throws
        -> [ScenarioFile]
    {
        do {
            let scenarios = try ScenarioLoader(protocols: protocols, read: Disk.read).load(allAt: [folder])
            return scenarios.map { ScenarioFile($0.path, protocols: protocols) }
        } catch let error as UsageError {
            throw SquallError([error.description])
        }
    }

    /// Runs it as `squall run` does with `--seed` and `--set`, but writes nothing. Throws ``SquallError`` unless it passes.
    public func run(seed: UInt64? = nil, parameters: [String: String] = [:]) throws {
        var loader = ScenarioLoader(protocols: protocols, read: Disk.read)
        (loader.seed, loader.parameters) = (seed, parameters)
        let scenario = try loader.load(path)
        guard let plan = scenario.plan else {
            throw SquallError(scenario.diagnostics.map { "\($0.position): \($0.message)" })
        }
        let objections = parameters.keys.sorted().compactMap { name in
            scenario.objection(toSetting: name).map { "\(path): cannot set '\(name)': \($0)" }
        }
        guard objections.isEmpty else { throw SquallError(objections) }

        let outcome = plan.secrets.masking(Run.outcome(of: plan) { _ in })
        (scenario.diagnostics + outcome.warnings).printWarnings()
        guard !outcome.passed else { return }
        throw SquallError(
            (outcome.interruption.map { [$0.message] } ?? [])
                + outcome.rules.filter(\.fails).flatMap(\.examples).map { $0.problem(among: plan.topology.directory) }
                + outcome.verdicts.filter { !$0.passed }.map { "\($0.position): \($0.message)" })
    }
}

extension ScenarioFile: Identifiable, CustomStringConvertible {
    public var id: String { path }
    public var description: String { path }
}
