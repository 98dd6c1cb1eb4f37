import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import SquallScenario
import TestSupport
import Testing

struct LoadingTests {
    static let base = """
        protocol: eventflit
        duration: 10s
        params: {viewers: 10, double: $(viewers * 2)}
        tags: [base]
        links: {far: {base: lte, latency: 80ms, up: {bandwidth: 1Mbit}}}
        nodes:
          hub: {role: server}
          viewer: &viewer {role: client, count: $viewers, link: far}
          extra: {<<: *viewer, count: $double}
        timeline:
          - {who: 50% of viewer, do: connect}
        """

    func counts(_ plan: Plan?) -> [Int]? { plan?.topology.directory.entries.map(\.nodes.count) }

    @Test func parametersBuildOnEachOtherAndCanBeSet() throws {
        #expect(counts(try load(Self.base).plan) == [1, 10, 20])
        #expect(counts(try load(Self.base, parameters: ["viewers": "4"]).plan) == [1, 4, 8])
    }

    @Test func aLinkBuildsOnItsBaseAndMayDifferByDirection() throws {
        let link = try #require(try load(Self.base).plan?.topology.groups[2].link.sample)
        #expect((link.up.latency, link.up.jitter, link.down.loss) == (.milliseconds(80), .milliseconds(10), 0.002))
        #expect((link.up.bandwidth, link.down.bandwidth) == (.megabits(1), .megabits(20)))
    }

    @Test func includesMergeMappingsAndJoinLists() throws {
        let text =
            "include: [a.yaml, base.yaml]\nduration: 20s\ntags: own\nnodes: {extra: {count: 3}}\ntimeline: [{who: hub, do: crash}]"
        let plan = try #require(try load(text, files: ["a.yaml": "include: base.yaml", "base.yaml": Self.base]).plan)
        #expect(plan.duration == .seconds(20) && plan.tags == ["base", "own"] && counts(plan) == [1, 10, 3])
        #expect(plan.steps.map(\.name) == ["50% of viewer connect", "hub crash"])
    }

    @Test(arguments: [
        ("viewer.3", [4]), ("viewer.2-4", [3, 4, 5]), ("[hub, viewer.0]", [0, 1]),
        ("viewer except viewer.1-8 except viewer.0", [10]),
        ("100 % of viewer.0-1", [1, 2]), ("1 of viewer.0-1 except viewer.0", [2]),
    ])
    func selects(who: String, nodes: [Int]) throws {
        let plan = try load(Self.base + "\nexpect: [{who: \(who), check: connected == 0}]").plan
        #expect(plan?.expectations[0].who?.map(\.index) == nodes)
    }

    @Test func groupsAreDrawnOnceForEachSeed() throws {
        let text =
            Self.base
            + "\ngroups: {alive: viewer except dead, dead: 30% of viewer}\nexpect: [{who: dead, check: missed == 0}, {who: alive, check: missed == 0}]"
        let draws = try [1, 1, 2].map { try #require(try load(text, seed: $0).plan).expectations.compactMap(\.who) }
        #expect(draws[0].map(\.count) == [3, 7] && draws[0][0].union(draws[0][1]).count == 10)
        #expect(draws[0] == draws[1] && draws[0] != draws[2])
    }

    @Test func theResolvedFileStandsAloneAndRunsAlike() throws {
        let text = """
            include: base.yaml
            name: "Costs $$5: a test"
            nodes: {api: {role: backend}}
            params: {empty: ""}
            timeline:
              - {who: viewer, do: subscribe, channel: room-$(index % viewers)}
              - {at: 5s, every: 1s, who: api, do: publish, channel: room-1, event: e, data: {n: $n, text: "1", sum: $$x, none: }}
            """
        let original = try load(text, files: ["base.yaml": Self.base], parameters: ["viewers": "6"], seed: 9)
        let copy = try load(try #require(original.resolved))
        let plans = try [original, copy].map { try #require($0.plan) }
        #expect(plans[1].name == "Costs $5: a test" && copy.resolved == original.resolved)
        #expect(
            Run.outcome(of: plans[0], progress: { _ in }).digest == Run.outcome(of: plans[1], progress: { _ in }).digest
        )
    }

    @Test func aFileMeansTheSameHoweverItWasSaved() throws {
        let text = "name: Café 😀\n" + Self.base
        let wide = ([0xfeff] + text.utf16).map { [UInt8($0 & 0xff), UInt8($0 >> 8)] }
        let saved = [
            [0xef, 0xbb, 0xbf] + text.utf8, Array(text.split(separator: "\n").joined(separator: "\r\n").utf8),
            wide.flatMap { $0 },
            wide.flatMap { $0.reversed() },
        ]
        for bytes in saved {
            #expect(
                try ScenarioLoader(protocols: Squall.protocols) { _ in bytes }.load("test.yaml").resolved == load(text)
                    .resolved!)
        }
    }

    @Test(arguments: [true, false]) func utf32IsNamed(isBigEndian: Bool) throws {
        let bytes = Self.base.utf8.flatMap { byte -> [UInt8] in isBigEndian ? [0, 0, 0, byte] : [byte, 0, 0, 0] }
        let scenario = try ScenarioLoader(protocols: Squall.protocols) { _ in bytes }.load("test.yaml")
        #expect(scenario.diagnostics.map(\.message) == ["this is UTF-32, or no text at all; save the file as UTF-8"])
    }

    @Test func nullInJSONIsNoText() throws {
        let text = #"{"name": null, "protocol": "eventflit", "duration": "1s", "nodes": {"hub": {"role": "server"}}}"#
        let scenario = try ScenarioLoader(protocols: Squall.protocols) { _ in Array(text.utf8) }.load("test.json")
        #expect(scenario.diagnostics.map(\.message) == ["a value is missing here; add one or remove the key"])
    }

    @Test func readsJSON() throws {
        let text =
            "{\n\t\"name\": \"\\ud83d\\ude00 \\\\ud83d\", \"protocol\": \"eventflit\",\n\t\"duration\": \"1s\", \"nodes\": {\"hub\": {\"role\": \"server\", \"count\": 2}}\n}"
        let plan = try ScenarioLoader(protocols: Squall.protocols) { _ in Array(text.utf8) }.load("test.json").plan
        #expect(counts(plan) == [2] && plan?.name == #"😀 \ud83d"#)
    }
}
