import Foundation
import Testing

struct CompareTests {
    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(SweepTests.scenario, to: "a.yaml")
    }

    private func compare(_ words: String) throws -> Workspace.Result { try space.squall(line: "compare " + words) }

    @Test func aRealChangeFailsPastItsToleranceAndNoiseNever() throws {
        for (out, options) in [("old", ""), ("luck", "--seed 100"), ("slow", "--set viewer.link.latency=40ms")] {
            try space.squall(line: "sweep a.yaml --vary viewers=3,4 --seeds 8 \(options) --out \(out)")
        }
        #expect(try compare("old old/report.json --tolerance 0%").output.hasPrefix("PASS  nothing changed"))
        let luck = try compare("old luck --tolerance 0%")
        #expect(luck.status == 0 && luck.output.contains("within noise") && !luck.output.contains("eyond noise"))

        // On paired seeds the 5 ms are exact, though the jitter is twice that.
        let slow = try compare("old slow")
        #expect(slow.status == 0 && slow.output.contains(/viewers=4 +latency.mean .* \+5ms \(\+1\d/), "\(slow.output)")
        for (tolerance, status) in [
            ("5%", 1), ("latency.mean=5%", 1), ("latency.mean=20%", 0), ("latency.mean=4.9ms", 1),
            ("latency.mean=5.1ms", 0), ("delivered=0", 0), ("latency.mean=0", 1), ("0", 1),
            ("50% --tolerance latency.p50=1%", 1),
        ] as [(String, Int32)] {
            #expect(try compare("old slow --tolerance " + tolerance).status == status, "\(tolerance)")
        }
        #expect(try compare("slow old --tolerance latency.mean=5%").status == 1)
        #expect(try space.text("Reports/latest/comparison.md").contains("| `viewers=4` | `latency.mean` | 4"))
    }

    @Test(arguments: ["run", "sweep"]) func resultsOfDifferentModelsAreSaidToBe(command: String) throws {
        try space.run(["cp", "-R", "Tests/Compatibility/1/.".inProject, "."])
        try space.squall(command, "scenario.yaml", "--out", "new")
        let (result, warning) = (try compare(command + " new"), "different models of the simulator (1 before, ")
        #expect(result.status == 0 && result.output.contains(warning))
        for file in ["comparison.md", "comparison.html"] {
            #expect(try space.text("Reports/latest/" + file).contains(warning), "\(file)")
        }
        for same in [command, "new"] { #expect(try !compare("\(same) \(same)").output.contains("models")) }
    }

    @Test func runsAreComparedByScenario() throws {
        try space.write(SweepTests.scenario, to: "b.yaml")
        for (out, words) in [
            ("old", "a.yaml b.yaml"), ("more", "a.yaml b.yaml --set viewers=6"), ("fewer", "a.yaml"),
            ("failing", "a.yaml b.yaml --set limit=1ms"),
        ] {
            try space.squall(line: "run \(words) --out \(out)")
        }
        let more = try compare("old more --tolerance delivered=100%")
        #expect(more.status == 0 && more.output.hasPrefix("Untested"))
        #expect(more.output.contains(/b +delivered +12 +24 +\+12 \(\+100%\)/))
        #expect(try compare("old more --tolerance delivered=99%").status == 1)
        #expect(try [compare("old fewer"), compare("fewer old")].map(\.status) == [1, 0])
        #expect(try [compare("old failing"), compare("failing old")].map(\.status) == [1, 0])
        #expect(try compare("old failing").output.contains(/b +passed before, and failed now/))
    }

    @Test func searchesAreComparedByTheirLimits() throws {
        for (out, cost) in [("old", "1ms"), ("new", "2ms")] {
            try space.squall(
                line: "sweep a.yaml --search viewers=1..15 --seeds 1 --set viewer.link=lan --set limit=10500us"
                    + " --set hub.cpu.per_send=\(cost) --out \(out)")
        }
        let result = try compare("old new --tolerance viewers=10%")
        #expect(result.status == 1 && result.output.contains(/viewers +10 +5 +-5 \(-50%\)/), "\(result.output)")
    }

    @Test(arguments: ["run", "sweep"]) func aNewFailureCountsBesideAnOldOne(command: String) throws {
        let scenario = SweepTests.scenario.replacing(
            "  - latency.max <= $limit", with: "  - latency.max <= 1ms\n  - connected < 5")
        try space.write(String(scenario.split(separator: "sweep:")[0]), to: "b.yaml")
        for (out, viewers) in [("old", 3), ("same", 4), ("new", 5)] {
            try space.squall(line: "\(command) b.yaml --set viewers=\(viewers) --out \(out)")
        }
        #expect(try compare("old same").status == 0)
        let result = try compare("old new")
        #expect(result.status == 1 && result.output.contains("now also fails connected < 5"), "\(result.output)")
    }

    @Test func aSearchThatNowBreaksARuleFails() throws {
        for (out, defects) in [("old", "[]"), ("new", "[reuse_socket_id]")] {
            try space.write(
                SweepTests.scenario.replacing("role: server", with: "role: server, defects: \(defects)"), to: "b.yaml")
            try space.squall(line: "sweep b.yaml --search viewers=1..4 --seeds 2 --out \(out)")
        }
        let result = try compare("old new")
        #expect(result.status == 1 && result.output.contains("passed before, and failed now"), "\(result.output)")
    }

    @Test func pointsAreMatchedByTheirValues() throws {
        for (out, options) in [("a", "limit=20s"), ("b", "limit=20000ms"), ("c", "limit=9s"), ("d", "limit=20s,1ms")] {
            try space.squall(line: "sweep a.yaml --seeds 1 --vary \(options) --out \(out)")
        }
        #expect(try compare("a b").output.hasPrefix("PASS  nothing changed"))
        #expect(try compare("a c").errors.contains("no scenario or point in common"))
        #expect(try compare("a d").output.contains("is new, and failed"))
    }

    @Test(arguments: ["run", "sweep --vary viewers=2 --seeds 1"])
    func onlyOneScenarioIsComparedWithItself(command: String) throws {
        let plain = SweepTests.scenario
        let crashing = plain.replacing("do: publish, channel: news, event: tick, data: $label $n", with: "do: restart")
        let unrelated = crashing.replacing("latency.max <= $limit", with: "connected > 0")
        let foreign = """
            protocol: migratorydata
            duration: 1s
            params: {viewers: 3}
            nodes: {hub: {role: server}, viewer: {role: client, count: $viewers}}
            """
        let extended = plain.replacing("expect:", with: "  - {at: 7s, who: api, do: restart}\nexpect:\n  - missed == 0")
        for (text, file, reason) in [
            (plain, "a.yaml", nil), (extended, "a.yaml", nil), (crashing, "a.yaml", nil), (plain, "moved/a.yaml", nil),
            (plain + "name: Retitled", "a.yaml", nil), (plain + "name: a", "renamed.yaml", nil),
            (plain, "b.yaml", "files and names"), (crashing, "other/a.yaml", "files and steps"),
            (unrelated, "a.yaml", "steps and expectations"), (foreign, "a.yaml", "protocols"),
            (
                plain.replacing("viewer:", with: "app:").replacing("who: viewer", with: "who: app").replacing(
                    "viewer.", with: "app."), "other/a.yaml", "files and nodes"
            ),
        ] as [(String, String, String?)] {
            let isFirst = text == plain && file == "a.yaml"
            try space.write(text, to: file)
            try space.squall(line: "\(command) \(file) --out \(isFirst ? "old" : "new")")
            guard !isFirst else { continue }
            let result = try compare("old new")
            #expect((result.status == 2) == (reason != nil), "\(file): \(result.errors)")
            if let reason { #expect(result.errors.contains("are different scenarios: their \(reason) differ")) }
        }
    }

    @Test func scenariosThatShareAFileNameAreMatchedByTheirPaths() throws {
        try space.write(SweepTests.scenario.replacing("viewers: 3", with: "viewers: 5"), to: "other/a.yaml")
        try space.squall(line: "run a.yaml other/a.yaml --out old")
        try space.squall(line: "run other/a.yaml a.yaml --out new")
        #expect(try compare("old new --tolerance 0%").output.hasPrefix("PASS  nothing changed"))
    }

    @Test func searchesAlongDifferentAxesHaveNothingInCommon() throws {
        try space.squall(line: "sweep a.yaml --search viewers=1,2 --seeds 1 --out viewers")
        try space.squall(line: "sweep a.yaml --search limit=9s,8s --seeds 1 --out limit")
        try space.squall(line: "run a.yaml --out ran")
        #expect(try [compare("viewers limit"), compare("viewers ran")].map(\.status) == [2, 2])
    }

    @Test func aMetricThatTheEarlierReleaseLackedIsNoChange() throws {
        try space.squall(line: "run a.yaml --out new")
        let report = try space.text("new/report.json")
        let older = report.replacing(/\n *"latency\.p90": .*/, with: "").replacing(/,\s*"outline": \{[^}]*\}/, with: "")
        try space.write(older, to: "older.json")
        let result = try compare("older.json new --tolerance 0%")
        #expect(result.status == 0 && result.output.contains(/Not compared.*\n.*\n +latency.p90/), "\(result.output)")
        #expect(try compare("older.json new --tolerance latency.p90=5%").errors.contains("did not measure"))

        // It knew of the metric, and had no samples.
        try space.write(report.replacing(/\n *"latency\.p90": \d.*/, with: ""), to: "idle.json")
        #expect(try compare("idle.json new --tolerance 0%").status == 1)
    }

    @Test func badInputIsNamed() throws {
        try space.squall(line: "sweep a.yaml --seeds 1 --shard 1/2 --out half")
        try space.squall(line: "run a.yaml --out ran")
        try space.squall(line: "sweep a.yaml --seeds 1 --out swept")
        try space.squall(line: "explore a.yaml --seeds 1 --out explored")
        try space.write(#"{"version": 2, "squall": "9"}"#, to: "newer.json")
        let report = try space.text("ran/report.json")
        try space.write(String(report.prefix(500)), to: "cut.json")
        try space.write(report.replacing(#""missed": 0"#, with: #""missed": "n/a""#), to: "edited.json")
        try space.write("{\n\n<<<<<<< HEAD\n", to: "conflict.json")
        for (words, message) in [
            ("ran cut.json", "it is cut short"), ("ran edited.json", "its figures are damaged"),
            ("ran conflict.json", "line 3 is not JSON"),
            ("ran", "two results"), ("ran none", "cannot read 'none'"), ("ran a.yaml", "Squall did not write it"),
            ("ran newer.json", "it has version 2"), ("ran swept", "no scenario or point in common"),
            ("ran explored", "holds no runs and no sweep"), ("ran ran --tolerance 5", "takes a share"),
            ("ran ran --tolerance -5%", "takes a share"), ("ran ran --tolerance missed=5ms", "in its unit"),
            ("swept half", "'half' is shard 1/2; merge the shards first"),
            ("ran ran --tolerance recovery.p99=5%", "neither result has a value of 'recovery.p99'"),
            ("swept swept --tolerance recovery.p99=5%", "neither result has a value of 'recovery.p99'"),
            ("ran ran --tolerance mised=1", "did you mean 'missed'?"),
        ] {
            let result = try compare(words)
            #expect(result.status == 2 && result.errors.contains(message), "\(words): \(result.errors)")
        }
    }
}
