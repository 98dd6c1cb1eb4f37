import Foundation
import Testing

/// Nothing is lost, whatever happens round a run.
struct MishapTests {
    let space: Workspace

    init() throws {
        space = try Workspace()
        try space.write(CommandLineTests.passing, to: "a.yaml")
        try space.write(CommandLineTests.passing.replacing("10s", with: "3650d"), to: "long.yaml")
    }

    /// `$0` is Squall.
    func shell(_ script: String) throws -> Workspace.Result {
        try space.run(["timeout", "120", "sh", "-c", script, Workspace.program])
    }

    /// Starts a run that takes hours, and waits until it is writing.
    static let longRun =
        #""$0" run long.yaml --pcap --out o & until ls -A o/long | grep -q partial; do sleep 0.1; done 2>&-"#

    @Test func aCaptureHoldsThePacketsThatEndedItsRun() throws {
        try space.write(
            """
            protocol: eventflit
            duration: 20s
            nodes: {hub: {role: server}, api: {role: backend}, app: {role: client, link: lan}}
            timeline:
              - {who: app, do: connect}
              - {who: app, do: subscribe, channel: a}
              - {at: 2s, who: api, do: publish, channel: a, event: e, data: no-time}
              - {when: {event: message}, who: app, do: freeze, for: $(event.data)s}
            """, to: "b.yaml")
        #expect(try space.squall("run", "b.yaml", "--pcap", "--out", "plain").status == 2)
        #expect(try space.squall("run", "b.yaml", "--pcap", "--trace", "--out", "traced").status == 2)
        #expect(try space.read("plain/b/capture.pcap") == space.read("traced/b/capture.pcap"))
        #expect(try space.text("plain/b/capture.pcap").contains(#""channel":"a","data":"no-time""#))
    }

    @Test func replacesOnlyItsOwnFiles() throws {
        try space.write("mine", to: "out/a/trace.jsonl")
        #expect(try space.squall("run", "a.yaml", "--out", "out").status == 0)
        #expect(try space.squall("run", "a.yaml", "--out", "out").status == 0)
        let refused = try space.squall("run", "a.yaml", "--out", "out", "--trace")
        #expect(refused.status == 2 && refused.errors.contains("Squall did not write it"))
        #expect(try space.text("out/a/trace.jsonl") == "mine")
    }

    @Test func aFailedWriteLeavesEarlierResultsWhole() throws {
        try space.squall("run", "a.yaml", "--pcap")
        let before = try space.read("Reports/latest/a/capture.pcap")
        let result = try space.run([
            "sh", "-c", #"ulimit -f 20; "$0" run a.yaml --pcap --set apps=50"#, Workspace.program,
        ])
        #expect(
            result.status == 2 && result.errors.contains("cannot write 'Reports/latest/a/capture.pcap': File too large")
        )
        #expect(try space.read("Reports/latest/a/capture.pcap") == before && space.report().runs[0].status == "passed")
    }

    @Test func reportsAreReplacedTogetherOrNotAtAll() throws {
        try space.squall("run", "a.yaml", "--out", "o")
        let listing = "cksum o/* o/.squall-files; ls -A o"
        let before = try shell(listing).output
        // report.json fits in this, and index.html does not.
        let blocks = try space.read("o/report.json").count / 512 + 8
        let result = try shell(#"ulimit -f \#(blocks); "$0" run a.yaml --set apps=3 --out o"#)
        #expect(result.status == 2 && result.errors.contains("cannot write 'o/index.html': File too large"))
        #expect(try shell(listing).output == before)

        let report = try space.read("o/report.json")
        let blocked = try shell(#"rm o/junit.xml; mkdir o/junit.xml; "$0" run a.yaml --seed 5 --out o"#)
        #expect(blocked.errors.contains("cannot replace 'o/junit.xml': it is a folder"))
        #expect(try space.read("o/report.json") == report)
    }

    @Test(arguments: [("TERM", 143), ("HUP", 129)]) func aSignalLeavesNoHalfWrittenFile(name: String, status: Int32)
        throws
    {
        let result = try shell(
            Self.longRun.replacing(#""$0""#, with: #"env --default-signal "$0""#) + "; kill -\(name) $!; wait $!")
        #expect(result.status == status && result.errors.contains("interrupted; no report was written"))
        #expect(try space.run(["ls", "-A", "o/long"]).output == "")
    }

    @Test func aFolderTakesOneCommandAtATime() throws {
        let second = #""$0" run a.yaml --out ./o/ >&-; echo $?"#
        let result = try shell("\(Self.longRun); \(second); ls o; kill -KILL $!; wait $!; \(second)")
        #expect(result.output == "2\nlong\n0\n" && result.errors.contains("another squall is using it"))
    }

    @Test(arguments: ["| true", ">&- 2>&- <&-"]) func reportsDoNotNeedAReader(redirection: String) throws {
        _ = try shell(#""$0" run a.yaml --trace \#(redirection)"#)
        #expect(try space.report().runs[0].status == "passed")
        #expect(try space.text("Reports/latest/a/trace.jsonl").hasPrefix(#"{"t":0,"#))
    }

    @Test func outputThatIsLostIsAnError() throws {
        let result = try shell(#""$0" validate --resolved a.yaml >/dev/full"#)
        #expect(result.status == 2 && result.errors.contains("'standard output': No space left on device"))
    }

    /// Not even root can write there.
    @Test func anUnwritableFolderIsRefusedBeforeTheRun() throws {
        let result = try space.squall("run", "long.yaml", "--out", "/proc/self")
        #expect(result.status == 2 && result.errors.contains("cannot write '/proc/self/"))
    }

    @Test(arguments: ["run --pcap --trace", "explore --seeds 1 --shrink 1s", "story"])
    func namesLeadNowhereOutsideTheFolder(command: String) throws {
        let hostile = CommandLineTests.passing.replacing("apps: 2", with: "apps: 3")
            .replacing("{at: 1s", with: "{name: ../../../step, at: 1s")
        try space.write(hostile + "name: ../../../name\nchaos: {faults: skew}", to: "in/...yaml")
        #expect(try space.squall(line: command + " in/...yaml --out x/y/z/o").status != 2)
        let files = try space.run(["find", ".", "-type", "f", "!", "-path", "./x/y/z/o/*"]).output
        #expect(
            files.split(separator: "\n").sorted() == [
                "./.errors", "./.output", "./a.yaml", "./in/...yaml", "./long.yaml",
            ])
    }

    @Test(arguments: ["run", "explore", "sweep"]) func aRunThatCannotFitSaysSoFirst(command: String) throws {
        let result = try shell(#"ulimit -v 1048576; "$0" \#(command) a.yaml --set apps=4999999"#)
        #expect(result.status == 2)
        #expect(result.errors.contains("the 5000000 nodes of 'a' need over 1.19GiB of memory, and there is 1GiB here"))
    }

    @Test(arguments: [
        (
            (1..<30).reduce("a0: &a0 x") { $0 + "\na\($1): &a\($1) [*a\($1 - 1), *a\($1 - 1), *a\($1 - 1)]" },
            "expands to more"
        ),
        ("include: b.yaml", "include each other"),
        (CommandLineTests.passing.replacing("$apps", with: "1000000000000"), "is too many"),
        ("BRACKETS", "nested more than"),
    ])
    func hostileFilesAreRefusedIn500MB(text: String, message: String) throws {
        try space.write(text.replacing("BRACKETS", with: String(repeating: "[", count: 100_000)), to: "b.yaml")
        let result = try shell(#"ulimit -d 488281; "$0" run b.yaml"#)
        #expect(result.status == 2 && result.errors.contains(message))
    }
}
