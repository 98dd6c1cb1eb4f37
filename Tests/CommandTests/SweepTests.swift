import Foundation
import Testing

struct SweepTests {
    /// The server takes 1 ms for each copy of a message, so the last of N viewers waits N ms.
    static let scenario = """
        protocol: eventflit
        duration: 8s
        params: {viewers: 3, label: news, limit: 20s}
        nodes:
          hub: {role: server, cpu: {per_send: 1ms}}
          api: {role: backend}
          viewer: {role: client, count: $viewers, link: lte}
        timeline:
          - {who: viewer, do: connect}
          - {at: 2s, who: viewer, do: subscribe, channel: news}
          - {at: 4s, every: 500ms, times: 4, who: api, do: publish, channel: news, event: tick, data: $label $n}
        expect:
          - latency.max <= $limit
        sweep:
          vary: {viewers: [2, 4], viewer.link.loss: "0%..20%:20%"}
          seeds: 3

        """

    private struct Report: Decodable {
        struct Sweep: Decodable {
            let points: [Point]
        }

        struct Point: Decodable {
            struct Figures: Decodable { let mean, margin: Double? }

            let metrics: [String: Figures]
            let pooled: [String: [String: Double?]]
        }

        let sweep: Sweep
    }

    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(Self.scenario, to: "a.yaml")
    }

    private func rows(in out: String = "Reports/latest") throws -> [[String: String]] {
        let lines = try space.text(out + "/sweep.csv").split(separator: "\n").map { $0.components(separatedBy: ",") }
        return lines.dropFirst().map { Dictionary(uniqueKeysWithValues: zip(lines[0], $0)) }
    }

    private func sweep() throws -> Report.Sweep {
        let decoder = JSONDecoder()
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        decoder.nonConformingFloatDecodingStrategy = .convertFromString(
            positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
        return try decoder.decode(Report.self, from: space.read("Reports/latest/report.json")).sweep
    }

    @Test func eachRowIsTheRunThatItsValuesAndSeedGive() throws {
        #expect(try space.squall("sweep", "a.yaml", "--seed", "7").status == 0)
        let rows = try rows()
        #expect(rows.map { $0["seed"] } == Array(repeating: ["7", "8", "9"], count: 4).flatMap(\.self))
        #expect(rows.map { $0["viewers"] } == ["2", "4"].flatMap { Array(repeating: $0, count: 6) })

        let written = Self.scenario.replacing("link: lte", with: "link: {base: lte, loss: 20%}")
        try space.write(written.replacing("viewers: 3", with: "viewers: 4"), to: "b.yaml")
        for words in [
            "b.yaml", "a.yaml --set viewers=4 --set viewer.link.loss=20%",
            "a.yaml --set viewer.count=4 --set links.lte.loss=20%",
        ] {
            try space.squall(line: "run \(words) --seed 9")
            let run = try space.report().runs[0]
            #expect(
                run.digest == rows[11]["digest"]
                    && run.metrics["latency.p50"] == rows[11]["latency.p50"].flatMap { Double($0) })
        }
    }

    @Test func meansAreOverSeedsAndPercentilesOverAllSamples() throws {
        try space.squall(line: "sweep a.yaml --vary viewer.link.loss=30% --set viewers=8")
        let (point, rows) = (try sweep().points[0], try rows())
        func column(_ name: String) -> [Double] { rows.compactMap { $0[name].flatMap { Double($0) } } }
        let mean = column("packets").reduce(0, +) / 3
        let deviation = (column("packets").map { pow($0 - mean, 2) }.reduce(0, +) / 2).squareRoot()
        let figures = try #require(point.metrics["packets"])
        #expect(try deviation > 0 && abs(#require(figures.mean) - mean) < 1e-6)
        #expect(try abs(#require(figures.margin) / (4.303 * deviation / 3.0.squareRoot()) - 1) < 1e-3)

        let latency = try #require(point.pooled["latency"])
        #expect(latency["count"] == column("delivered").reduce(0, +) && latency["max"] == column("latency.max").max())
        #expect(latency["undelivered"] == column("missed").reduce(0, +) && latency["undelivered"] != 0)
    }

    @Test func aDryRunCountsAndWritesNothing() throws {
        for (options, count) in [
            ("", "12 runs"), ("--set viewers=9", "6 runs"), ("--vary label=a,b --seeds 10", "20 runs"),
            ("--shard 2/5", "3 runs"), ("--search viewers=1..100", "At most 45 runs"),
        ] {
            #expect(try space.squall(line: "sweep a.yaml --dry-run " + options).output.hasSuffix("\n\(count)\n"))
        }
        #expect(try space.run(["ls"]).output == "a.yaml\n")
    }

    @Test func aKilledSweepResumesAndNoOtherTakesItsRuns() throws {
        // A crowd slows the runs, so that an optimised build is still at work when it is killed.
        let scenario = Self.scenario.replacing("link: lte}", with: "link: lte}\n  crowd: {role: client, count: 300}")
            .replacing("viewer, do: connect", with: "[viewer, crowd], do: connect")
        try space.write(scenario, to: "a.yaml")
        let words = "sweep a.yaml --seeds 12 --jobs 1"
        let script = """
            "$0" \(words) --out o & until [ "$(cat o/.sweep-* | wc -l)" -ge 3 ]; do sleep 0.01; done
            kill -KILL $!; wait $!; status=$?; cp -r o marked; exit $status
            """
        try #require(space.run(["timeout", "120", "sh", "-c", script, Workspace.program]).status == 137)
        try space.write(scenario.replacing("1ms", with: "2ms"), to: "other/a.yaml")
        for other in [
            words.replacing("a.yaml", with: "other/a.yaml"), words + " --vary viewers=2", words + " --seed 2",
        ] {
            #expect(try space.squall(line: other + " --out o").output.hasPrefix("PASS"))
        }
        #expect(try space.run(["sh", "-c", #"printf '\n{"run": 40, "dig' | tee -a o/.sweep-*"#]).status == 0)
        #expect(try space.squall(line: words + " --out o").output.hasPrefix("Resuming after"))
        try space.squall(line: "sweep a.yaml --seeds 12 --jobs 2 --out whole")
        #expect(try space.run(["diff", "-r", "o", "whole"]).status == 0)

        // A run that was made again would lose this mark.
        try space.run(["sh", "-c", #"sed -i '2s/"digest":"/&mark/' marked/.sweep-*"#])
        try space.squall(line: words + " --out marked")
        #expect(try rows(in: "marked")[0]["digest"]?.hasPrefix("mark") == true)
    }

    @Test(arguments: [
        ("--vary viewer=1", "did you mean 'viewers'?"), ("--vary hb.link=lan", "did you mean 'hub'?"),
        ("--vary links.lt.loss=1%", "did you mean 'lte'?"), ("--vary hub.options.sendbuffer=1B", "'send_buffer'?"),
        ("--vary viewers=2,0", "errors with viewers=0"), ("--vary viewers=1..3,2", "'2' twice"),
        ("--vary viewers=1,", "is empty"), ("--vary viewers", "takes NAME=VALUES"),
        ("--vary label=1s..2m", "in one unit"), ("--vary label=1..2:0", "not a range"),
        ("--vary label=1..1e300", "a larger step"), ("--vary label=1..200 --vary viewers=1..200", "at most 10000"),
        ("--vary viewers=1 --set viewers=2", "twice"), ("--search label=a --search viewers=1", "one axis"),
        ("--metric mised", "did you mean 'missed'?"), ("a.yaml", "one scenario file"),
    ])
    func aBadGridRunsNothing(options: String, message: String) throws {
        let result = try space.squall(line: "sweep a.yaml " + options)
        #expect(result.status == 2 && result.errors.contains(message), "\(result.errors)")
        #expect(try space.run(["ls"]).output == "a.yaml\n")
    }

    @Test func aSlipInTheFilesGridIsPointedAt() throws {
        try space.write(Self.scenario.replacing("{viewers: [", with: "{viewrs: ["), to: "a.yaml")
        #expect(
            try space.squall("validate", "a.yaml").errors.hasPrefix(
                "a.yaml:15:10: error: 'viewrs' is not in 'params'; did you mean 'viewers'?"))
    }
}
