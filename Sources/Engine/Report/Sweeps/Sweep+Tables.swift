import SquallCore
import SquallModel

extension Sweep {
    /// One of the means, and one for each distribution that has something to show.
    package var tables: [TextTable] { [means] + Metric.Distribution.allCases.compactMap(percentiles) }

    private var means: TextTable {
        let columns = shown.compactMap { name in self.columns.first { $0.name == name } }
        let rows = points.map { point in
            point.coordinates.map(\.value) + ["\(point.runs.count(where: \.passed))/\(point.runs.count)"]
                + columns.map { column in
                    guard let estimate = point.estimate(of: column.name) else { return "-" }
                    let count = point.runs.count { $0.metrics[column.name] != nil }
                    return estimate.text(in: column.unit) + (count < point.runs.count ? " (\(count.of("seed")))" : "")
                }
        }
        return TextTable(
            caption: "Means over the seeds, with 95% confidence intervals",
            heading: axes + ["passed"] + columns.map(\.name), rows: rows)
    }

    private func percentiles(of distribution: Metric.Distribution) -> TextTable? {
        guard points.contains(where: { $0.histograms[distribution] != nil || $0.undelivered(distribution) > 0 }) else {
            return nil
        }
        let statistics: [Metric.Statistic] = [.p50, .p90, .p99, .p999, .max]
        let rows = points.map { point in
            let histogram = point.histograms[distribution] ?? Histogram()
            return point.coordinates.map(\.value)
                + statistics.map { histogram.value(of: $0).map(Measure.Unit.time.roughText) ?? "-" }
                + [String(histogram.count), String(point.undelivered(distribution))]
        }
        let counts =
            switch distribution {
            case .latency: ["delivered", "undelivered"]
            case .recovery: ["recovered", "unrecovered"]
            case .detection: ["outages", "unnoticed"]
            case .callLatency: ["succeeded", "did not"]
            }
        return TextTable(
            caption: "\(distribution.rawValue), over all seeds together",
            heading: axes + statistics.map(\.rawValue) + counts, rows: rows)
    }
}

extension Estimate {
    package func text(in unit: Measure.Unit) -> String {
        // Differences that are all equal still differ by their rounding.
        guard let margin, margin > mean.magnitude * 1e-9 else { return unit.roughText(for: mean) }
        return unit.roughText(for: mean) + " ± " + unit.roughText(for: margin)
    }
}

extension Measure.Unit {
    /// With four digits, or all that stand before the point.
    package func roughText(for value: Double) -> String {
        guard value.magnitude < 1e9 || self != .time && value.magnitude < 1e15 else {
            return value.isFinite ? value.description : self == .time ? "never" : "inf"
        }
        var scale = 1.0
        while value.magnitude * scale < 1000, scale < 1e9 { scale *= 10 }
        return (value < 0 ? "-" : "") + text(for: (value.magnitude * scale).rounded() / scale)
    }
}
