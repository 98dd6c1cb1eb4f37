import SquallCodecs
import SquallCore

extension Sweep {
    /// sweep.csv, with a row for each run.
    package var csv: Bytes {
        let fixed = ["seed", "status", "digest"] + columns.map(\.name)
        let rows = points.flatMap { point in
            let values = point.coordinates.map { Bytes($0.value).isJSONNumber ? .number($0.value) : JSON($0.value) }
            return point.runs.map { run -> [JSON] in
                values + [JSON(run.seed), JSON(passed: run.passed), JSON(run.digest)]
                    + columns.map { JSON(reading: run.metrics[$0.name]) }
            }
        }
        // A parameter may have the name of a metric.
        return CSV.encode(header: axes.map { fixed.contains($0) ? "$" + $0 : $0 } + fixed, rows: rows)
    }
}
