import SquallCodecs
import SquallCore
import SquallModel

/// The figures behind the charts of report.json, as CSV.
package struct ChartTables {
    private let runs: [StoredRun]

    /// Nil if no run has any.
    package init?(_ report: StoredReport) {
        runs = report.runs.filter { $0.series != nil }
        if runs.isEmpty { return nil }
    }

    /// A row for each interval of each run, and a column for each metric that any of them has.
    package var series: Bytes {
        let names = runs.flatMap { $0.series?.columns ?? [] }.map(\.name).distinct
        let rows = runs.flatMap { Self.intervals(of: $0, metrics: names) }
        return CSV.encode(header: ["scenario", "from", "to"] + names, rows: rows)
    }

    /// A row for each bucket that holds a sample, and one without bounds for the samples that never ended.
    package var histograms: Bytes {
        var rows: [[JSON]] = []
        for run in runs {
            for (metric, histogram) in run.histograms {
                let names = [JSON(run.scenario.id), JSON(metric)]
                rows += histogram.buckets.map {
                    names + [JSON($0.start.seconds), JSON(($0.start + $0.width).seconds), JSON($0.count)]
                }
                if histogram.endless > 0 { rows.append(names + [.null, .null, JSON(histogram.endless)]) }
            }
        }
        return CSV.encode(header: ["scenario", "metric", "from", "to", "count"], rows: rows)
    }

    private static func intervals(of run: StoredRun, metrics: [String]) -> [[JSON]] {
        guard let series = run.series, let interval = series.interval, let end = run.duration else { return [] }
        let columns: [[JSON]] = metrics.map { metric in series.columns.last { $0.name == metric }?.values ?? [] }
        return (0..<(columns.map(\.count).max() ?? 0)).map { index in
            let start = Double(index) * interval
            let values: [JSON] = columns.map { index < $0.count ? $0[index] : .null }
            return [JSON(run.scenario.id), JSON(start), JSON(min(start + interval, end))] + values
        }
    }
}
