import Foundation
import Testing

/// MigratoryData's promise, on a hundred seeds for each case.
@Suite(.needsOptimisedBuild, .serialized)
struct FailoverTests {
    /// Runs the file with each seed, and with what `more` adds for that seed.
    func expectToPass(_ file: String, _ options: String..., more: (Int) -> String = { _ in "" }) throws {
        let space = try Workspace()
        for seed in 1...100 {
            try space.write("include: ['\(file.inProject)']\nseed: \(seed)\n" + more(seed), to: "seeds/\(seed).yaml")
        }
        try space.run([Workspace.program, "run", "seeds", "--jobs", "2"] + options)
        let runs = try space.report().runs
        #expect(Set(runs.map(\.digest)).count == 100)
        #expect(runs.filter { $0.status != "passed" }.map { "\($0.scenario): \($0.failures.map(\.message))" } == [])
    }

    @Test func theAcceptanceScenarioPasses() throws { try expectToPass("Tests/Acceptance/migratorydata-failover.yaml") }

    @Test(arguments: [3, 5], ["crash", "freeze", "offline", "partition, from: hub"])
    func oneFaultAtATimeBreaksNoRuleAndLosesNothing(members: Int, fault: String) throws {
        try expectToPass(
            "Scenarios/MigratoryData/Parts/market.yaml", "--set", "members=\(members)", "--set", "traders=12"
        ) { seed in
            // From too short for an election to long enough for every client to notice.
            """
            duration: 2m
            timeline: [{at: \(8000 + seed * 7919 % 40_000)ms, who: 1 of hub, do: \(fault), for: \([100, 2500, 4000, 10_000, 45_000][seed % 5])ms}]
            expect:
              - missed == 0
              - published.acked > 400
              - {who: trader, event: status, where: {code: DATA_RESYNC}, count: 0}
              - {at: 2m, check: connected == 15}
            """
        }
    }
}
