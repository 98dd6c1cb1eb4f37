import Foundation
import Testing

/// `--out` holds one result, and harms nothing else.
struct ResultFolderTests {
    static let reports: [String] = ["index.html", "junit.xml", "report.json", "summary.md"]
    static let ofRun: [String] = (reports + ["histograms.csv", "series.csv"]).sorted()

    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(CommandLineTests.passing + "chaos: {faults: [skew], rate: 1/d}", to: "a.yaml")
    }

    /// `$0` is Squall.
    @discardableResult func shell(_ script: String) throws -> Workspace.Result {
        try space.run(["sh", "-c", script, Workspace.program])
    }

    /// All in it but the list, with the folders that are empty.
    func contents() throws -> [String] {
        try shell("cd o && find . -mindepth 1 ! -name .squall-files '(' ! -type d -o -empty ')'").output
            .split(separator: "\n").map { String($0.dropFirst(2)) }.sorted()
    }

    @Test func aNewResultTakesThePlaceOfAllOfTheOld() throws {
        try space.write("mine", to: "o/a/notes.txt")
        for (line, files) in [
            ("explore a.yaml --set apps=3 --seeds 1", nil), ("explore a.yaml --seeds 1", Self.reports),
            ("sweep a.yaml --seeds 1 --shard 1/1", Self.reports + ["shard.json", "sweep.csv"]),
            ("run a.yaml --pcap", Self.ofRun + ["a/capture.pcap"]),
            ("story a.yaml", Self.ofRun + ["a/capture.pcap", "a/trace.jsonl"]),
            ("compare o o", Self.ofRun + ["a/capture.pcap", "a/trace.jsonl", "comparison.md", "comparison.html"]),
            ("compare absent o", Self.ofRun + ["a/capture.pcap", "a/trace.jsonl", "comparison.md", "comparison.html"]),
            ("check o/a/capture.pcap --protocol eventflit", Self.reports + ["a/capture.pcap"]),
            ("story a.yaml --set apps=3", Self.reports + ["a/capture.pcap", "a/trace.jsonl"]),
            ("run a.yaml", Self.ofRun),
            ("sweep a.yaml --dry-run", Self.ofRun), ("run a.yaml --set apps=none", []),
        ] {
            try space.squall(line: line + " --out o")
            guard let files else {
                #expect(try contents().contains { $0.hasPrefix("shrunk/") })
                continue
            }
            #expect(try contents() == (files + ["a/notes.txt"]).sorted(), "\(line)")
        }
    }

    @Test func slipsStoriesAndComparisonsLeaveTheResult() throws {
        try shell(#""$0" run a.yaml --trace --out o; cp -r o before"#)
        for line in [
            "run a.yaml --seed x", "run a.yaml --slurm x", "run a.yaml --tag x", "run", "merge nwe",
            "sweep a.yaml --seeds x",
            "check absent.pcap --protocol eventflit", "check a.yaml", "story absent.yaml",
        ] {
            #expect(try space.squall(line: line + " --out o").status == 2)
            #expect(try shell("diff -r before o").output == "", "\(line)")
        }
        try shell(#""$0" story a.yaml --set apps=3 --out o; "$0" compare before before --out o"#)
        #expect(
            try shell("diff -r -x .squall-files before o").output
                == "Only in o/a: story\nOnly in o: comparison.html\nOnly in o: comparison.md\n")
    }

    @Test(arguments: ["run absent.yaml", "run a.yaml --set absent=1", "sweep a.yaml --vary apps=1,none"])
    func aFailureToLoadLeavesNoVerdict(line: String) throws {
        try shell(#""$0" run a.yaml --out o; "$0" \#(line) --out o"#)
        #expect(try contents() == [])
    }

    @Test func aResultInAFolderNamedShardsStays() throws {
        try shell(#""$0" run a.yaml --out o/shards; "$0" run a.yaml --out o"#)
        #expect(try contents() == (Self.ofRun + Self.ofRun.map { "shards/" + $0 }).sorted())
    }

    @Test func anUnsealedShrunkFileGoesOnlyWithItsReport() throws {
        try space.write(
            #"{"squall": "0.1.0", "explorations": [{"findings": [{"files": ["shrunk/a", "shrunk/b"]}]}]}"#,
            to: "o/report.json")
        try shell(
            #"""
            cd o; mkdir shrunk; touch -d '1 hour ago' shrunk/a shrunk/c; touch -d '1 minute ago' report.json; touch shrunk/b
            printf 'report.json\0shrunk/a\0shrunk/b\0shrunk/c\0' >.squall-files; "$0" run ../a.yaml --out .
            """#)
        #expect(try contents() == (Self.ofRun + ["shrunk/b", "shrunk/c"]).sorted())
    }

    @Test func onlyTheLatestJournalStays() throws {
        try shell(
            #"mkdir o; echo >o/.sweep-v1-a.jsonl; touch -d '1 hour ago' o/.sweep-*; echo >o/.sweep-v1-b.jsonl; "$0" run a.yaml --out o"#
        )
        #expect(try contents() == [".sweep-v1-b.jsonl"] + Self.ofRun)
    }

    @Test func aLargeFileIsKnownAfterACopy() throws {
        try space.write(
            """
            protocol: eventflit
            duration: 10s
            nodes: {hub: {role: server}, api: {role: backend}}
            timeline: [{who: api, do: publish, channel: a, event: e, size: 9kB, every: 1ms, times: 2000}]
            """, to: "big.yaml")
        try shell(#""$0" run big.yaml --pcap --out first; cp -r first o"#)
        #expect(try space.read("o/big/capture.pcap").count > 16 << 20)
        try space.squall(line: "run a.yaml --out o")
        #expect(try contents() == Self.ofRun)
    }

    @Test func whatACommandReadsStays() throws {
        try space.squall(line: "explore a.yaml --set apps=3 --seeds 1 --out o")
        let shrunk = try contents().filter { $0.hasPrefix("shrunk/") }
        #expect(try shell(#""$0" story o/shrunk/*.yaml --out o; cat o/report.json"#).output.contains("explorations"))
        #expect(try shell(#""$0" run o/shrunk/absent.yaml --out o; "$0" run o/shrunk/*.yaml --out o"#).status == 1)
        #expect(try contents() == (shrunk + Self.ofRun).sorted())

        try space.squall(line: "run a.yaml --shard 1/1 --out o/part")
        #expect(try space.squall(line: "merge o/part --out o").status == 0)
        #expect(try space.squall(line: "merge o/part --out o/part").status == 2)
        #expect(try space.squall(line: "merge o/part --out o").status == 0)
    }

    @Test(arguments: [
        ("mv o/a kept; ln -s ../home o/a", "home/trace.jsonl", "'o/a': it is a link"),
        ("ln -sf ../home/trace.jsonl o/summary.md", "home/trace.jsonl", "'o/summary.md': Squall did not write it"),
        ("echo mine >o/summary.md", "o/summary.md", "has been changed since"),
        (#""$0" explore a.yaml --seeds 1 --out o; echo mine >o/series.csv"#, "o/series.csv", "Squall did not write it"),
    ])
    func aUsersFileInTheWayIsLeftAlone(change: String, file: String, message: String) throws {
        try space.write("mine\n", to: "home/trace.jsonl")
        let result = try shell(#""$0" run a.yaml --trace --out o; \#(change); "$0" run a.yaml --trace --out o"#)
        #expect(result.status == 2 && result.errors.contains(message), "\(result.errors)")
        #expect(try space.text(file) == "mine\n")
    }

    @Test func onlyItsOwnUnchangedFilesAreRemoved() throws {
        try shell(
            #"""
            cp a.yaml b.yaml; "$0" run a.yaml b.yaml --trace --pcap --out first; cp -r first o
            mv o/a home; ln -s ../home o/a; echo >>o/b/trace.jsonl; "$0" run a.yaml --out o
            """#)
        #expect(try contents() == (Self.ofRun + ["a", "b/trace.jsonl"]).sorted())
        #expect(try shell("ls home").output == "capture.pcap\ntrace.jsonl\n")
    }

    @Test func aKilledCommandLeavesNoEarlierVerdict() throws {
        try space.write(CommandLineTests.passing.replacing("10s", with: "3650d"), to: "long.yaml")
        try space.squall(line: "run a.yaml --out o")
        #expect(try shell(MishapTests.longRun + "; kill -KILL $!; wait $!; ls o").output == "long\n")
        try space.squall(line: "run a.yaml --out o")
        #expect(try contents() == Self.ofRun)
    }

    @Test func aFolderOfTheFirstReleaseIsTakenOver() throws {
        try shell("cp -R '\("Tests/Compatibility/1/shards/1".inProject)' o; echo mine >o/series.csv")
        #expect(try space.squall(line: "explore a.yaml --seeds 1 --out o").errors.contains("'o/series.csv'"))
        #expect(try shell(#"mv o/series.csv kept; "$0" explore a.yaml --seeds 1 --out o"#).status == 0)
        #expect(try contents() == Self.reports)
    }

    @Test(arguments: ["run", "sweep --jobs 1 --seeds 1", "explore --jobs 1"], ["-v 900000", "-m 150000"])
    func runningOutOfMemoryIsAnError(command: String, limit: String) throws {
        try space.write(
            """
            protocol: eventflit
            duration: 10s
            nodes: {hub: {role: server}, api: {role: backend}}
            timeline: [{who: api, do: publish, channel: a, event: e, size: 60MiB, burst: 30}]
            """, to: "a.yaml")
        let result = try shell(#"ulimit \#(limit); "$0" \#(command) a.yaml"#)
        #expect(result.status == 2)
        #expect(result.errors.wholeMatch(of: /squall: error: out of memory, .+\n/) != nil, "\(result.errors)")
        guard command.hasPrefix("sweep") else { return }
        #expect(result.errors.contains("at seed 1;"))
        #expect(try space.text("Reports/latest/report.json").contains("too little memory"))
    }
}
