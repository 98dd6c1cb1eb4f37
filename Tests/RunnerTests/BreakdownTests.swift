import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import TestSupport
import Testing

/// The series of each server, each group and each check.
struct BreakdownTests {
    let nodes: String = """
        hub: {role: server}, api: {role: backend}, near: {role: client, count: 3}, \
        far: {role: client, count: 2, link: {latency: 100ms}}
        """
    let steps: [String] = [
        "who: [near, far], do: connect", "who: [near, far], do: subscribe, channel: news",
        "at: 10s, every: 10s, times: 3, who: api, do: publish, channel: news, event: e, data: $n",
        "at: 25s, who: far.1, do: offline, noticed: true",
    ]

    func outcome(_ nodes: String, _ steps: [String], expect: [String] = []) throws -> Outcome {
        let plan = try #require(try load(sketch("eventflit", nodes, for: "60s", steps, expect: expect)).plan)
        return Run.outcome(of: plan, detail: .chartData) { _ in }
    }

    func values(_ metric: Metric, of name: String, in breakdown: Breakdown) -> [Double] {
        breakdown.parts.first { $0.name == name }?.columns.first { $0.metric == metric }?.values.compactMap { $0 } ?? []
    }

    @Test func eachGroupAndServerHasItsOwnFigures() throws {
        let charts = try #require(try outcome(nodes, steps).chartData)
        #expect(charts.groups.parts.map(\.name) == ["near", "far"] && charts.servers.parts.map(\.name) == ["hub"])
        #expect(values(.level(.connected), of: "near", in: charts.groups)[24...25] == [3, 3])
        #expect(values(.level(.connected), of: "far", in: charts.groups)[24...25] == [2, 1])
        #expect(values(.level(.connected), of: "hub", in: charts.servers)[20] == 5)
        #expect(values(.total(.delivered), of: "far", in: charts.groups).filter { $0 > 0 } == [2, 2, 1])
        #expect(values(.total(.missed), of: "far", in: charts.groups).firstIndex(of: 1) == 30)
        #expect(values(.total(.missed), of: "near", in: charts.groups).max() == 0)
    }

    @Test func eachServerHasItsOwnUtilization() throws {
        let nodes = """
            hub: {role: server, cpu: {per_accept: 250ms}}, spare: {role: server, cpu: {cores: 3, per_accept: 1s}}, \
            app: {role: client, count: 2, options: {servers: hub}}
            """
        let charts = try #require(try outcome(nodes, ["at: 7s, who: app, do: connect"]).chartData)
        let whole = try #require(charts.series.columns.first { $0.metric == .cpuUtilization }).values.compactMap { $0 }
        let hub = values(.cpuUtilization, of: "hub", in: charts.servers)
        let spare = values(.cpuUtilization, of: "spare", in: charts.servers)
        for (series, share) in [(hub, 0.5), (spare, 0), (whole, 0.125)] {
            #expect(abs(series[7] - share) < 1e-9 && abs(series.reduce(0, +) - share) < 1e-9)
        }
    }

    @Test func ofManyGroupsOnlyTheLargestAreKept() throws {
        let groups = (0..<200).map { "g\($0): {role: client, count: \($0 == 150 ? 2 : 1)}" }
        let everyone = (0..<200).map { "g\($0)" }.joined(separator: ", ")
        let nodes = (["hub: {role: server}"] + groups).joined(separator: ", ")
        let charts = try #require(try outcome(nodes, ["who: [\(everyone)], do: connect"]).chartData)
        #expect(charts.groups.parts.count == 16 && charts.groups.omitted == 184)
        #expect(values(.level(.connected), of: "g150", in: charts.groups).last == 2)
    }

    @Test(
        arguments: [
            ("missed == 0", [0, 0, 1]), ("{who: near, check: delivered > 0}", [3, 6, 9]),
            ("{between: [15s, 60s], check: published < 9}", [0, 1, 2]),
            ("{who: far, check: delivery_ratio > 0}", [1, 1, 5.0 / 6]),
            ("{between: [1s, 50s], check: unrecovered < 9}", [0, 0, 1]),
        ] as [(String, [Double])])
    func aCheckHasTheHistoryOfItsOwnFigure(check: String, expected: [Double]) throws {
        let figures = try #require(try outcome(nodes, steps, expect: [check]).verdicts.first?.figures)
        #expect([12, 22, 32].map { figures.history[$0] } == expected)
        #expect(figures.history.last == figures.value)
    }

    @Test func thePercentileOfSomeNodesIsTheirsAlone() throws {
        let checks = ["near", "far"].map { "{who: \($0), check: latency.p90 < 50ms}" }
        let verdicts = try outcome(nodes, steps, expect: checks).verdicts
        #expect(verdicts.map { $0.figures?.history[15] } == [0, 0.1])
        #expect(verdicts.map(\.figures?.limit) == [0.05, 0.05])
    }
}
