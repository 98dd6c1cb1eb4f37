import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import TestSupport
import Testing

struct ChartDataTests {
    let nodes = "hub: {role: server}, api: {role: backend}, app: {role: client, count: 3, link: {latency: 10ms}}"
    let joining = ["who: app, do: connect", "who: app, do: subscribe, channel: news"]

    func plan(for duration: String = "60s", _ steps: [String], expect: [String] = []) throws -> Plan {
        try #require(try load(sketch("eventflit", nodes, for: duration, joining + steps, expect: expect)).plan)
    }

    func chartData(_ plan: Plan) throws -> ChartData {
        try #require(Run.outcome(of: plan, detail: .chartData) { _ in }.chartData)
    }

    func column(_ name: String, of chartData: ChartData) -> [Double?] {
        chartData.series.columns.first { $0.metric.name == name }?.values ?? []
    }

    @Test(arguments: ["Bridgefy/festival", "Convertigo/conflicting-edits", "network-drop", "queue-overflow"])
    func itChangesNothingAndAddsUpToTheMetrics(file: String) throws {
        let plan = try #require(try load(text(of: file + ".yaml"), parameters: ["visitors": "24"]).plan)
        let (plain, kept) = (plan.outcome, Run.outcome(of: plan, detail: .chartData) { _ in })
        #expect(plain.chartData == nil && kept.digest == plain.digest && kept.metrics == plain.metrics)
        for column in try #require(kept.chartData).series.columns {
            let (values, whole) = (column.values.compactMap { $0 }, kept.metrics[column.metric] ?? -1)
            switch column.metric {
            case .statistic, .cpuUtilization: continue
            case .longestQueue: #expect(values.max() == whole)
            case let metric where metric.isLevel: #expect(values.last == whole, "\(metric.name)")
            case let metric: #expect(abs(values.reduce(0, +) - whole) < 1e-6, "\(metric.name)")
            }
        }
    }

    @Test func eachIntervalHasItsOwnFigures() throws {
        let publish = "who: api, do: publish, channel: news, event: e, data: $n"
        let chartData = try chartData(
            plan([
                "at: 10s, every: 10s, times: 3, \(publish)", "at: 15s, who: app, do: degrade, latency: 200ms",
                "at: 29s, who: app.0, do: offline, noticed: true",
            ]))
        #expect(chartData.series.interval == .seconds(1))
        #expect(column("delivered", of: chartData).enumerated().filter { $1 != 0 }.map(\.offset) == [10, 20, 30])
        #expect(column("missed", of: chartData).firstIndex(of: 1) == 30)
        #expect(column("connected", of: chartData)[28...29] == [3, 2])
        let latency = column("latency.p99", of: chartData)
        #expect(latency[10] == 0.01 && latency[11] == nil && abs((latency[20] ?? 0) - 0.2) < 0.001)
    }

    @Test(arguments: [("0.2s", 0.001), ("240s", 1), ("241s", 2), ("1h", 20), ("20h", 600)])
    func aSeriesHasRoundIntervalsAndABoundedLength(duration: String, interval: Double) throws {
        let chartData = try chartData(plan(for: duration, ["at: 0.1s, who: app, do: disconnect"]))
        #expect(chartData.series.interval.seconds == interval && column("bytes", of: chartData).count <= 240)
    }

    @Test(arguments: [
        (["at: 5s, who: hub, do: crash, for: 2s"], "5s-7s"),
        (["at: 5s, over: 3s, who: app, do: offline, for: 2s"], "5s-9s"),
        (["at: 5s, every: 10s, times: 2, who: app.0, do: reset"], "5s-5s 15s-15s"),
        (["at: 5s, who: hub, do: restart"], "5s-5s"),
        (["at: 5s, who: hub, do: freeze", "at: 6s, who: hub, do: crash"], "5s-6s, 6s-"),
        (["at: 5s, who: app, do: partition, from: hub", "at: 8s, who: app, do: heal"], "5s-8s, "),
        (
            ["at: 5s, who: app, do: degrade, loss: 1%, for: 9s", "at: 6s, who: app, do: skew, by: 1s, for: 1s"],
            "5s-14s, 6s-7s"
        ),
    ])
    func aFaultIsInForceUntilItsLastNodeIsFree(steps: [String], spans: String) throws {
        let texts = try chartData(plan(steps)).faults.map { course in
            course.spans.map { "\($0.lowerBound)-\($0.upperBound == .never ? "" : "\($0.upperBound)")" }.joined(
                separator: " ")
        }
        #expect(texts.joined(separator: ", ") == spans)
    }

    @Test func aFaultThatRepeatsHasABoundedNumberOfSpans() throws {
        let spans = try chartData(plan(["at: 1s, every: 100ms, times: 500, who: api, do: freeze, for: 10ms"])).faults[0]
            .spans
        #expect(spans.count == 64 && spans.last?.upperBound == Instant(.milliseconds(50_910)))
    }

    @Test func anOutageIsChargedToTheFaultThatStruckDuringTheService() throws {
        let plan = try plan([
            "at: 5s, who: hub, do: crash, for: 2s", "at: 20s, who: app.0, do: reset",
            "at: 30s, who: hub, do: close_sockets",
            "at: 50s, who: app.1, do: offline",
        ])
        let recoveries = try chartData(plan).faults.map(\.recovery)
        #expect(recoveries.map(\.count) == [3, 1, 0] && recoveries.map(\.endless) == [0, 0, 1])
        let back = try Play(plan).events("subscription_succeeded").map(\.time).filter { (5..<20).contains($0) }
        #expect(abs(recoveries[0].longest.seconds - ((back.max() ?? 0) - 5)) < 1e-6)
    }

    @Test func theMapOfACrowdIsBoundedAndKeepsSmallGroupsWhole() throws {
        let crowd = "crowd: {role: phone, count: 1000, place: {grid: 5}}, steward: {role: phone, place: [7, 9]}"
        let text = sketch("bridgefy", crowd, for: "1s", ["who: crowd.0-99, do: start"], expect: [])
        let plan = try #require(try load(text + "\nworld: {radio: ideal, range: 100}").plan)
        let map = try #require(try chartData(plan).map)
        let frame = try #require(map.frames.last)
        #expect(map.population == 1001 && map.nodes.count == 400 && frame.places.last == Point(7, 9))
        #expect(frame.links.count == 1200 && frame.omittedLinks > 0)
    }

    @Test func theStoryOfAMissedMessageFollowsANodeThatMissedIt() throws {
        let plan = try plan(
            ["at: 9s, who: app.1, do: offline", "at: 10s, who: api, do: publish, channel: news, event: e, data: x"],
            expect: ["published == 1", "missed == 0"])
        var outcome = plan.outcome
        try outcome.addStories(replaying: plan) {}
        let story = try #require(outcome.stories[.expectation(1)])
        #expect(outcome.stories.count == 1 && story.contains { $0.kind == .fault && $0.node == "app.1" })
        #expect(story.last { $0.kind == .message }?.who == "hub > app.1" && story.last?.kind == .failure)
        #expect(story.compactMap(\.time).allSatisfy { $0 <= Instant(.seconds(11)) })
    }
}
