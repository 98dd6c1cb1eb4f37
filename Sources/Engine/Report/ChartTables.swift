import SquallCodecs
import SquallCore

/// The figures behind the charts of report.json, as CSV.
package struct ChartTables {
    private let runs: [JSON]

    /// Nil if no run has any.
    package init?(_ report: JSON) {
        runs = report["runs"].list.filter { $0["series"] != nil }
        if runs.isEmpty { return nil }
    }

    /// A row for each interval of each run, and a column for each metric that any of them has.
    package var series: Bytes {
        let names = runs.flatMap { $0["series"]?["columns"]?.members ?? [] }.map(\.key.text).distinct
        let rows = runs.flatMap { Self.intervals(of: $0, metrics: names) }
        return CSV.encode(header: ["scenario", "from", "to"] + names, rows: rows)
    }

    /// A row for each bucket that holds a sample, and one without bounds for the samples that never ended.
    package var histograms: Bytes {
        var rows: [[JSON]] = []
        for run in runs {
            for member in run["histograms"]?.members ?? [] {
                guard let histogram = Histogram(member.value) else { continue }
                let names = [run["scenario"] ?? .null, .string(member.key)]
                rows += histogram.buckets.map {
                    names + [JSON($0.start.seconds), JSON(($0.start + $0.width).seconds), JSON($0.count)]
                }
                if histogram.endless > 0 { rows.append(names + [.null, .null, JSON(histogram.endless)]) }
            }
        }
        return CSV.encode(header: ["scenario", "metric", "from", "to", "count"], rows: rows)
    }

    private static func intervals(of run: JSON, metrics: [String]) -> [[JSON]] {
        let series = run["series"]
        guard let interval = series?["interval"]?.reading, let end = run["duration"]?.reading else { return [] }
        let columns: [[JSON]] = metrics.map { series?["columns"]?[named: Bytes($0)]?.elements ?? [] }
        return (0..<(columns.map(\.count).max() ?? 0)).map { index in
            let start = Double(index) * interval
            let values: [JSON] = columns.map { index < $0.count ? $0[index] : .null }
            return [run["scenario"] ?? .null, JSON(start), JSON(min(start + interval, end))] + values
        }
    }
}
