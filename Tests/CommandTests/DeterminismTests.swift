import Foundation
import Testing

struct DeterminismTests {
    let lossy = "Tests/Acceptance/eventflit-broadcast.yaml".inProject

    /// Tests/Interop/test_tutorial.py, which has a debug build at hand, compares that with this one.
    @Test(.needsOptimisedBuild) func everyWayOfRunningGivesTheSameBytes() throws {
        let space = try Workspace()
        let files =
            [lossy]
            + [
                "Tests/Acceptance/eventflit-presence.yaml", "Scenarios/server-restart.yaml",
                "Scenarios/DataBridges/device-fleet.yaml", "Scenarios/DataBridges/member-churn.yaml",
                "Scenarios/MigratoryData/transports.yaml", "Scenarios/Bridgefy/march.yaml",
                "Scenarios/Convertigo/field-crew.yaml", "Scenarios/Convertigo/live-view.yaml",
            ].map(\.inProject)
        let ways = ["1", "2"]
        for jobs in ways {
            try space.run([Workspace.program, "run", "--pcap", "--trace", "--jobs", jobs, "--out", jobs] + files)
        }
        let runs = try space.report(in: "1").runs
        try #require(runs.count == 9)
        for file in ["report.json", "junit.xml", "index.html", "march/radio.pcap"]
            + runs.flatMap({ ["\($0.scenario)/capture.pcap", "\($0.scenario)/trace.jsonl"] })
        {
            #expect(Set(try ways.map { try space.read("\($0)/\(file)") }).count == 1, "\(file)")
        }

        try space.run([Workspace.program, "run"] + files)
        #expect(try space.report().runs.map(\.digest) == runs.map(\.digest))
    }

    @Test func anotherSeedGivesAnotherDigest() throws {
        let space = try Workspace()
        for seed in ["1", "2"] { try space.run([Workspace.program, "run", lossy, "--seed", seed, "--out", seed]) }
        #expect(try space.report(in: "1").runs[0].digest != space.report(in: "2").runs[0].digest)
    }

    /// This pins the digest and the formats.
    @Test func theSampleReportIsWhatTheDemoGives() throws {
        let space = try Workspace()
        try space.write(
            try String(contentsOfFile: "Scenarios/server-restart.yaml".inProject, encoding: .utf8),
            to: "Scenarios/server-restart.yaml")
        try space.run([Workspace.program, "run", "Scenarios/server-restart.yaml"])
        for file in ["report.json", "junit.xml", "summary.md", "series.csv", "histograms.csv"] {
            let sample = try String(contentsOfFile: "Reports/sample/\(file)".inProject, encoding: .utf8)
            #expect(try space.text("Reports/latest/\(file)") == sample, "if the change is meant, run make sample")
        }
    }
}
