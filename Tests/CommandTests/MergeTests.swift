import Foundation
import SquallCore
import Testing

struct MergeTests {
    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(SweepTests.scenario, to: "a.yaml")
    }

    /// Returns the statuses of the shards.
    @discardableResult private func expectMergedShardsToBeTheWhole(of words: String, status: Int32) throws -> [Int32] {
        #expect(try space.squall(line: words + " --out whole").status == status)
        let statuses = try (1...3).map { try space.squall(line: words + " --shard \($0)/3 --out s\($0)").status }
        let merged = try space.squall(line: "merge s3 s1 s2 --out merged")
        #expect(merged.status == status, "\(merged.errors)")
        let difference = try space.run(["diff", "-r", "-x", ".squall-files", "whole", "merged"])
        #expect(difference.status == 0, "\(difference.output.prefix(2000))")
        return statuses
    }

    @Test(
        arguments: [
            ("--seeds 4", 0), ("--vary limit=1ms,9s --seeds 1", 1),
            ("--vary viewers=1,2 --search limit=100ms..10ms:10ms --seeds 2", 0),
            ("--vary viewers=1,2 --search limit=10ms..100ms:10ms --seeds 2", 0),
        ] as [(String, Int32)])
    func aSweep(options: String, status: Int32) throws {
        try expectMergedShardsToBeTheWhole(of: "sweep a.yaml " + options, status: status)
    }

    @Test func runsWithTheirFilesAndKnownFailures() throws {
        let report = try String(
            contentsOfFile: "Scenarios/FieldReports/double-subscribe.yaml".inProject, encoding: .utf8)
        try space.write(report.replacing("defect: none", with: "defect: double_subscribe"), to: "b.yaml")
        try space.write(SweepTests.scenario.replacing("20s", with: "1ms") + #"name: "<a>\n]]> &""#, to: "c.yaml")
        try space.write(SweepTests.scenario, to: "d.yaml")
        let words = "run a.yaml b.yaml c.yaml d.yaml --pcap --trace --known-failures known.txt"
        // The rule holds in two shards, which by themselves take its entry for stale.
        try space.write("c\neventflit.client.subscribes-once", to: "known.txt")
        #expect(try expectMergedShardsToBeTheWhole(of: words, status: 0) == [1, 0, 1])
        try space.write("d\neventflit.connect.greeting\na", to: "known.txt")
        try expectMergedShardsToBeTheWhole(of: words, status: 1)
    }

    @Test func explorationsWithTheirFindingsAndTraces() throws {
        try space.write("0 CONN 0 1 up\n", to: "contacts.txt")
        // The two expectations fail in different seeds, and their findings have the same stem.
        try space.write(
            """
            protocol: bridgefy
            duration: 20s
            world: {contacts: contacts.txt, radio: ideal}
            nodes: {phone: {role: phone, count: 2}}
            timeline: [{who: phone, do: start}, {at: 1s, rate: 6/m, who: phone.0, do: send, data: x}]
            chaos: {faults: [skew], rate: 1/d}
            expect: [published > 2, published < 2]
            """, to: "mesh.yaml")
        try expectMergedShardsToBeTheWhole(of: "explore mesh.yaml --seeds 9 --shrink 10m --jobs 1", status: 1)
        #expect(try space.text("merged/report.json").contains("shrunk/mesh-published-2-2.yaml"))
    }

    @Test func aMissingRepeatedOrForeignShardIsRefusedByName() throws {
        let words = "sweep a.yaml --set viewers=1 --seeds 1"
        for (out, options) in [
            ("s1", "--shard 1/3"), ("s2", "--shard 2/3"), ("s3", "--shard 3/3"), ("again", "--shard 2/3"),
            ("half", "--shard 2/2"), ("seeded", "--shard 2/3 --seed 5"), ("whole", ""), ("reused", "--shard 2/3"),
            ("reused", ""),
        ] {
            try space.squall(line: "\(words) \(options) --out \(out)")
        }
        try space.squall(line: "run a.yaml --shard 2/3 --out ran")
        try space.write(SweepTests.scenario.replacing("8s", with: "9s"), to: "a.yaml")
        try space.squall(line: words + " --shard 2/3 --out edited")
        try space.write(
            space.text("s2/shard.json").replacing("\"version\": 1", with: "\"version\": 2"), to: "newer/shard.json")
        try space.run(["sh", "-c", "cp -r s2 changed; echo >>changed/report.json"])
        for (folders, message) in [
            ("s1 s3", "shard 2/3 is missing"), ("s1 s2 again s3", "shard 2/3 is given twice, as 's2' and 'again'"),
            ("half s1 s3", "'half' does not belong with 's1': it is shard 2/2, not one of 3; shard 2/3 is missing"),
            ("seeded s1 s3", "'seeded' does not belong with 's1': it ran sweep --seed=5"),
            ("s1 ran s3", "'ran' does not belong with 's1': it ran run a.yaml"),
            ("s1 edited s3", "'edited' does not belong with 's1': the files that it read had other contents"),
            ("s1 whole s3", "'whole' is no finished shard"), ("s1 reused s3", "'reused' is no finished shard"),
            ("s1 changed s3", "the report in 'changed' is not the one"),
            ("s1 newer s3", "'newer/shard.json': it has version 2"), ("", "name the folders"),
            ("s1 s2 s3 --out ./s2/", "would replace the shard in 's2'"),
        ] {
            let result = try space.squall(line: "merge " + folders)
            #expect(result.status == 2 && result.errors.contains(message), "\(result.errors)")
        }
        #expect(try space.run(["ls", "Reports"]).status != 0)
    }

    @Test(arguments: ["junit.xml", "a/trace.jsonl"]) func aChangedFileIsRefusedBeforeAnyIsCopied(file: String) throws {
        try space.squall(line: "run a.yaml --pcap --trace --shard 1/1 --out s")
        try space.write(space.text("s/" + file) + "\n", to: "s/" + file)
        #expect(try space.squall(line: "merge s").errors.contains("'s/\(file)' is missing or has changed"))
        #expect(try space.run(["ls", "Reports"]).status != 0)
    }

    @Test func shardsOfAnotherBuildAreRefused() throws {
        // A copy is the same build, and one with a byte more is not.
        try space.run(["sh", "-c", #"cp "$0" copy; cp "$0" other; echo >>other"#, Workspace.program])
        for (program, shard, out) in [
            (Workspace.program, "1/2", "s1"), ("./copy", "2/2", "s2"), ("./other", "2/2", "s3"),
        ] {
            try space.run([program, "run", "a.yaml", "--shard", shard, "--out", out])
        }
        #expect(try space.squall(line: "merge s1 s2").status == 0)
        let refused = try space.squall(line: "merge s1 s3")
        #expect(refused.status == 2 && refused.errors.contains("another build of Squall made it"))
    }

    @Test func shardsOfTheFirstReleaseMergeAmongThemselves() throws {
        try space.run(["cp", "-R", "Tests/Compatibility/1/.".inProject, "."])
        #expect(try space.squall(line: "merge shards/1 shards/2").status == 0)
        #expect(try space.report().runs.map(\.scenario) == ["scenario"])
        try space.squall(line: "run scenario.yaml --shard 2/2 --out new")
        #expect(try space.squall(line: "merge shards/1 new").errors.contains(/model \d+ of the simulator, not 1/))
    }

    @Test func aMergedSweepKeepsTheModelOfItsShards() throws {
        try space.squall(line: "sweep a.yaml --seeds 1 --shard 1/1 --out s")
        let (report, receipt) = (try space.text("s/report.json"), try space.text("s/shard.json"))
        let older = report.replacing(/"model": \d+,\n/, with: "")
        let seals = [report, older].map { Fingerprint(Bytes($0).span).hex }
        try space.write(older, to: "s/report.json")
        try space.write(receipt.replacing(seals[0], with: seals[1]), to: "s/shard.json")
        #expect(try space.squall(line: "merge s --out merged").status == 0)
        #expect(try space.text("merged/report.json").contains(#""model": 1,"#))
    }

    @Test func aFileOutsideItsShardIsNotCopied() throws {
        try space.squall(line: "run a.yaml --trace --shard 1/1 --out s")
        try space.run(["mv", "s/a/trace.jsonl", "outside"])
        try space.run(["ln", "-s", "../../outside", "s/a/trace.jsonl"])
        #expect(try space.squall(line: "merge s").errors.contains("'s/a/trace.jsonl': it lies outside its shard"))
    }
}
