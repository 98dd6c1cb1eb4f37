import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import SquallScenario
import TestSupport
import Testing

/// The server suites' scenarios in which several sockets join and leave at one instant.
struct ConcurrentPresenceTests {
    @Test(arguments: [
        ("Eventflit/Server/presence-concurrent-joins", "ghost_members", "eventflit.presence.announced"),
        ("Eventflit/Server/presence-concurrent-sockets", "presence_per_socket", "eventflit.presence.one-join-per-user"),
        ("Eventflit/Server/presence-leave-crosses-join", "ghost_members", "eventflit.presence.announced"),
        ("DataBridges/Router/presence-concurrent", "silent_joins", "databridges.presence.announced"),
        ("DataBridges/Router/presence-concurrent", "ghost_members", "databridges.presence.paired"),
    ])
    func aScenarioPassesInAnyOrderAndCatchesADefect(file: String, defect: String, rule: String) throws {
        func outcome(_ parameters: [String: String], seed: UInt64) throws -> Outcome {
            var loader = ScenarioLoader(protocols: Squall.protocols, read: Disk.read)
            loader.parameters = parameters
            loader.seed = seed
            return try #require(try loader.load("\(scenariosFolder)/Conformance/\(file).yaml").plan).outcome
        }
        // Loss changes the order in which the server gets what was sent at one instant.
        for seed in 1...UInt64(10) {
            let shuffled = try outcome(["probe.link.latency": "20ms", "probe.link.loss": "5%"], seed: seed)
            #expect(shuffled.passed && shuffled.broken == [], "seed \(seed)")
        }
        #expect(try outcome(["defect": defect], seed: 1).broken.contains(rule))
    }
}
