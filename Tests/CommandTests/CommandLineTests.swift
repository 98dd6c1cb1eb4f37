import Foundation
import Testing

struct CommandLineTests {
    static let passing = """
        protocol: eventflit
        duration: 10s
        params: {apps: 2}
        nodes:
          hub: {role: server}
          app: {role: client, count: $apps}
        timeline:
          - {at: 1s, who: app, do: connect}
        expect:
          - connected == 2

        """

    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(Self.passing, to: "a.yaml")
    }

    @Test(arguments: [
        ("duration", "durration", "2:1: error: unknown key 'durration' in a scenario; did you mean 'duration'?"),
        ("10s", "10", "2:11: error: '10' needs a unit; write 10s, 10ms or 10m"),
        ("who: app", "who: apps", "8:19: error: unknown node 'apps'; did you mean 'app'?"),
        ("connected", "conected", "10:5: error: unknown metric 'conected'; did you mean 'connected'?"),
        (
            "server}", "server",
            "6:6: error: broken YAML: did not find expected ',' or '}'; close the '{' that starts at line 5, column 8"
        ),
    ])
    func badInputExitsWithTwoAndPointsAtTheSlip(right: String, wrong: String, message: String) throws {
        let text = Self.passing.replacingOccurrences(of: right, with: wrong)
        try space.write(text, to: "b.yaml")
        let place = message.split(separator: ":").prefix(2).compactMap { Int($0) }
        for command in ["run", "validate"] {
            let result = try space.squall(command, "b.yaml")
            let lines = result.errors.split(separator: "\n")
            try #require(result.status == 2 && lines.count == 3)
            #expect(lines[0].hasPrefix("b.yaml:" + message))
            #expect(
                lines[1] == "  " + text.split(separator: "\n")[place[0] - 1]
                    && lines[2] == String(repeating: " ", count: place[1] + 1) + "^")
        }
    }

    @Test func aFailureExitsWithOneAndItsCommandRepeatsIt() throws {
        try space.write(Self.passing, to: "it's here.yaml")
        let result = try space.squall("run", "it's here.yaml", "--set", "apps=3", "--seed=7")
        #expect(result.status == 1)
        #expect(
            result.output.contains("it's here.yaml:10:5: failed:")
                && result.output.contains("expected: connected == 2\n  seen:     connected = 3"))
        let first = try space.report().runs[0]
        #expect(
            first.status == "failed"
                && first.failures.map(\.message) == ["expected connected == 2; seen: connected = 3"])

        let command = try #require(result.output.split(separator: "\n").first { $0.hasPrefix("Repeat with: ") })
            .dropFirst(13)
        #expect(try space.run(["sh", "-c", command + " --out again"]).status == 1)
        #expect(try space.report(in: "again").runs[0].digest == first.digest)
    }

    @Test(arguments: [
        ("rnu a.yaml", "did you mean 'run'?"), ("run", "name a scenario file"),
        ("run none.yaml", "cannot read 'none.yaml': No such file"),
        ("run a.yaml --pcpa", "did you mean '--pcap'?"), ("run a.yaml --seed", "--seed needs a value"),
        ("run a.yaml --jobs 0", "from 1"),
        ("run a.yaml --set app=1", "did you mean 'apps'?"), ("run a.yaml --shard 3/2", "I from 1 to N"),
        ("new eventflt", "did you mean 'eventflit'?"), ("new", "name one protocol; choose from eventflit"),
        ("completions csh", "unknown shell 'csh'"), ("schema out.json", "to keep the output, use >"),
        ("run a.yaml --tag x", "no scenario has the tag"),
        ("run a.yaml --pcap-at app", "takes one node"),
        ("run a.yaml --out a.yaml/x", "cannot make the folder 'a.yaml'"),
    ])
    func badUsageExitsWithTwo(words: String, message: String) throws {
        let result = try space.squall(line: words)
        #expect(result.status == 2 && result.errors.contains(message), "\(result.errors)")
    }

    @Test(arguments: ["run", "validate", "sweep --seeds 1", "explore --seeds 1"])
    func quietSaysNothingOfSuccess(command: String) throws {
        try space.write(Self.passing + "chaos: {faults: skew}", to: "a.yaml")
        let result = try space.squall(line: command + " a.yaml --quiet")
        #expect(result.status == 0 && result.output == "" && result.errors == "")
    }

    @Test func quietShowsOnlyTheScenariosThatFailed() throws {
        try space.write(Self.passing.replacing("== 2", with: "== 3"), to: "b.yaml")
        let result = try space.squall("run", "-q", "a.yaml", "b.yaml")
        #expect(
            result.status == 1 && result.output.hasPrefix("FAIL  b") && result.output.contains("1 passed, 1 failed"))
    }

    @Test func helpAndVersion() throws {
        #expect(try space.squall("--version").output.hasPrefix("squall 0."))
        #expect(try space.squall("--help").output.contains("validate"))
        let page = try space.squall("run", "--help")
        #expect(page.status == 0 && page.output.contains("--jobs N"))
    }

    @Test func aFolderIsSearchedAndSharedOut() throws {
        try space.write("nodes: {api: {role: backend}}", to: "suite/part.yaml")
        try space.write(Self.passing + "include: [../part.yaml]\ntags: [deep]", to: "suite/more/a.yaml")
        try space.write(Self.passing, to: "suite/a.yaml")
        try space.write(Self.passing, to: "suite/b.YML")
        try space.write(space.squall("schema").output, to: "suite/schema.json")
        func scenarios(_ options: String...) throws -> [String] {
            try space.run([Workspace.program, "run", "suite", "--out", "suite/out"] + options)
            return try space.report(in: "suite/out").runs.map(\.scenario)
        }
        #expect(try scenarios() == ["a", "b", "a-2"])
        #expect(try scenarios("--shard", "1/2") == ["a", "a-2"] && scenarios("--shard", "2/2") == ["b"])
        #expect(try scenarios("--tag", "deep") == ["a-2"])
    }

    @Test func filesFromWindowsWithAnyNamesRunAlike() throws {
        try space.squall("run", "a.yaml", "--set", "apps=3", "--out", "plain")
        for (name, text) in ["Prüfung 試.YAML": Self.passing.replacing("10s", with: "10 S"), "known.txt": "Prüfung 試\n"]
        {
            let windows = "\u{feff}" + text.replacing("\n", with: "\r\n")
            try #require(windows.data(using: .utf16LittleEndian)).write(to: space.folder.appending(path: name))
        }
        let result = try space.squall(
            "run", "Prüfung 試.YAML", "--set", "apps=3", "--known-failures", "known.txt", "--out", "résultats")
        #expect(result.status == 0 && result.output.contains("1 failed as known"))
        #expect(try space.report(in: "résultats").runs[0].digest == space.report(in: "plain").runs[0].digest)
    }

    @Test func textFromAScenarioStaysText() throws {
        try space.write(Self.passing + #"name: "<a href=\"x\">&\e[31m\n]]>""#, to: "a.yaml")
        let result = try space.squall("run", "a.yaml", "--set", "apps=1", "--trace")
        #expect(result.status == 1 && !result.output.contains("\u{1b}"))
        let query = "concat(//testsuite/@name, '|', //testsuite/@failures, '|', count(//testcase/failure))"
        #expect(
            try space.run(["xmllint", "--xpath", query, "Reports/latest/junit.xml"]).output
                == "<a href=\"x\">&\u{fffd}[31m\n]]>|1|1\n")
        let lines = try space.text("Reports/latest/a/trace.jsonl").split(separator: "\n")
        #expect(
            lines[0]
                == #"{"t":0,"node":null,"event":"trace","version":1,"scenario":"<a href=\"x\">&\u001b[31m\n]]>","seed":1}"#
        )
        #expect(lines[1] == #"{"t":1,"node":"app.0","event":"state","to":"connecting","from":"disconnected"}"#)
    }
}
