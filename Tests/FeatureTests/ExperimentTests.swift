import SquallKit
import SquallRunner
import SquallScenario
import SquallSweep
import TestSupport
import Testing

/// A sweep can be set up with no command line.
struct ExperimentTests {
    private func experiment(over counts: String) throws -> Experiment {
        let text = """
            protocol: eventflit
            duration: 1s
            params: {clients: 1}
            sweep: {vary: {clients: \(counts)}, seeds: 2}
            nodes:
              hub: {role: server}
              app: {role: client, count: $clients}
            """
        let read = { (_: String) in Array(text.utf8) }
        let loader = ScenarioLoader(protocols: Squall.protocols, read: read)
        let scenario = try loader.load("test.yaml")
        let source = Experiment.Source(path: scenario.path, loader: loader, read: read)
        return try Experiment(source, #require(scenario.plan, "\(scenario.diagnostics)"), over: scenario.grid) { $0 }
    }

    @Test func itReadsEveryPoint() throws {
        let experiment = try experiment(over: "[2, 7, 3]")
        #expect(experiment.largest.topology.directory.count == 8)
        #expect(try experiment.fingerprint != self.experiment(over: "[2, 7, 4]").fingerprint)
        #expect(throws: UsageError.self) { try experiment.emptySweep(id: "a", command: "", showing: ["none"]) }
    }

    @Test func aPointThatDoesNotLoadIsNamed() {
        let error = #expect(throws: Experiment.InvalidPoint.self) { try experiment(over: "[2, many]") }
        #expect(error?.description == "the scenario has errors with clients=many")
        #expect(error?.errors.count == 1)
    }
}
