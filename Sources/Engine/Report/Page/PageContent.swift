import SquallCodecs
import SquallCore

/// As much of a report as its page holds. It starts with all that the page can draw, and can be made smaller.
struct PageContent {
    /// A chart of a sweep's distributions has a line for each of so many points.
    private static var pooledPoints: Int { 8 }

    private let report: StoredReport
    /// How many runs keep their charts. Those that failed come first.
    private var chartedRuns: Int
    private var hasAllSweepMetrics: Bool = true

    init(_ report: StoredReport) {
        self.report = report
        chartedRuns = report.runs.count
    }

    var json: JSON {
        guard let sweep = report.json["sweep"] else {
            return report.runs.isEmpty ? report.json : report.json.setting("runs", to: .array(runs))
        }
        let metrics = hasAllSweepMetrics ? nil : sweep["shown"].texts
        return report.json.setting("sweep", to: Self.sweep(sweep, showing: metrics))
    }

    /// Returns false if nothing more can go.
    mutating func abridge() -> Bool {
        guard chartedRuns > 0 || hasAllSweepMetrics && report.sweep != nil else { return false }
        chartedRuns /= 2
        hasAllSweepMetrics = false
        return true
    }

    /// Without the figures of single seeds, which are never drawn. `metrics` is nil for all.
    static func sweep(_ sweep: JSON, showing metrics: [String]?) -> JSON {
        let points = sweep["points"].list
        let last = points.count - 1
        let pooled = (0..<pooledPoints).map { ($0 * last + pooledPoints / 2 - 1) / (pooledPoints - 1) }
        let lean = points.enumerated().map { index, point in
            let estimates = point["metrics"].entries.filter { metrics?.contains($0.name) ?? true }.map {
                JSON.Member(Bytes($0.name), $0.value.removing("values"))
            }
            let lean = point.removing("digests", "warnings").setting("metrics", to: .object(estimates))
            return pooled.contains(index) ? lean : lean.removing("histograms")
        }
        return sweep.setting("points", to: .array(lean)).setting("abridged", to: .bool(metrics != nil))
    }

    private var runs: [JSON] {
        let all = report.runs
        let ranked = all.indices.filter { !all[$0].scenario.passed } + all.indices.filter { all[$0].scenario.passed }
        let charted = Set(ranked.prefix(chartedRuns))
        return all.indices.map { charted.contains($0) ? all[$0].json : Self.withoutCharts(all[$0].json) }
    }

    private static func withoutCharts(_ run: JSON) -> JSON {
        run.removing("series", "servers", "groups", "map")
            .setting("histograms", to: .object([]))
            .mapping("failures") { $0.removing("wire") }
            .mapping("rules") { $0.removing("sequence").mapping("examples") { $0.removing("wire") } }
            .mapping("expectations") { expectation in
                let lean = expectation.removing("sequence")
                return expectation["check"].map { lean.setting("check", to: $0.removing("history")) } ?? lean
            }
            .setting("abridged", to: .bool(true))
    }
}
