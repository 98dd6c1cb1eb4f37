import SquallCodecs
import SquallCore
import SquallModel

/// What a sweep showed. Nothing in it depends on where or in which order its runs were made.
package struct Sweep: Sendable {
    package struct Column: Hashable, Sendable {
        package let name: String
        package let unit: Measure.Unit

        package init(_ name: String, unit: Measure.Unit) { (self.name, self.unit) = (name, unit) }
    }

    package struct Run: Sendable {
        package let seed: UInt64
        /// Empty if its process did not live to the end.
        package let digest: String
        package let failures: [Symptom]
        /// By name. It lacks a statistic that had no samples.
        package let metrics: [String: Double]
        /// Of checks that covered nothing, and of lag.
        package var warnings: [String] = []

        package init(seed: UInt64, digest: String, failures: [Symptom], metrics: [String: Double]) {
            (self.seed, self.digest, self.failures, self.metrics) = (seed, digest, failures, metrics)
        }

        package var passed: Bool { failures.isEmpty }
    }

    /// Each warning of its runs once, with how many had it.
    package var warnings: [String] {
        let runs = points.flatMap(\.runs)
        let all = runs.flatMap(\.warnings)
        return all.distinct.map { warning in "\(warning), in \(all.count { $0 == warning }) of \(runs.count.of("run"))"
        }
    }

    /// One combination of values.
    package struct Point: Sendable {
        /// Its number in the grid.
        package let index: Int
        package let coordinates: [Grid.Coordinate]
        /// In the order of their seeds.
        package private(set) var runs: [Run] = []
        /// Of all its runs together.
        package private(set) var histograms: [Metric.Distribution: Histogram] = [:]
        /// The limits that the scenario sets with these values, for the page to draw.
        package var checks: [JSON] = []

        package init(index: Int, coordinates: [Grid.Coordinate]) {
            (self.index, self.coordinates) = (index, coordinates)
        }

        package mutating func add(_ more: [Run], with samples: [Metric.Distribution: Histogram]) {
            for run in more { runs.insert(run, at: (runs.lastIndex { $0.seed < run.seed } ?? -1) + 1) }
            for (name, histogram) in samples { histograms[name, default: Histogram()].merge(histogram) }
        }

        package var passed: Bool { runs.allSatisfy(\.passed) }

        /// Over the runs in which the metric has a value.
        package func estimate(of metric: String) -> Estimate? { Estimate(runs.compactMap { $0.metrics[metric] }) }

        /// What never arrived, recovered or succeeded, without which percentiles flatter.
        package func undelivered(_ distribution: Metric.Distribution) -> Int {
            func total(_ counter: Metric.Counter) -> Int {
                Int(exactly: runs.compactMap { $0.metrics[Metric.total(counter).name] }.reduce(0, +)) ?? 0
            }
            return switch distribution {
            case .latency: total(.missed)
            case .recovery, .detection: histograms[distribution]?.endless ?? 0
            case .callLatency: total(.calls) - total(.callsOK)
            }
        }
    }

    package let id: String
    package let name: String
    package let file: String
    /// With `--set` for each coordinate and `--seed`, it makes any one run again.
    package let command: String
    package let isSearch: Bool
    package let columns: [Column]
    /// The names of the metrics that matter most.
    package let shown: [String]
    /// Those of the file, before any axis has changed it.
    package let assumptions: JSON
    /// Of the file too. The sweeps of release 0.1.0 have none.
    let outline: JSON?
    /// In the order of the grid.
    package var points: [Point] = []
    /// That of its runs, which a later Squall may be merging.
    var model: ModelVersion = .current

    package init(
        id: String, name: String, file: String, command: String, isSearch: Bool, columns: [Column], shown: [String],
        assumptions: JSON, outline: JSON?
    ) {
        (self.id, self.name, self.file, self.command) = (id, name, file, command)
        (self.isSearch, self.columns, self.shown, self.assumptions) = (isSearch, columns, shown, assumptions)
        self.outline = outline
    }

    package var axes: [String] { points.first?.coordinates.map(\.name) ?? [] }
    package var passed: Bool { verdicts.allSatisfy(\.failures.isEmpty) }

    /// The failures that count against the sweep. A search fails expectations on purpose.
    package func surprises(in run: Run) -> [Symptom] { run.failures.filter { !isSearch || $0.kind != .expectation } }

    /// One for each point. A search has one for each limit instead, and for each point with a surprise.
    package var verdicts: [(subject: String, failures: [String])] {
        let ofPoints = points.map { point in
            let failures = point.runs.flatMap { run in
                surprises(in: run).map { "seed \(run.seed): \($0.subject): \($0.message)" }
            }
            return (subject: subject(at: point.coordinates), failures: failures)
        }
        return ofPoints.filter { !isSearch || !$0.failures.isEmpty }
            + limits.map { (subject(at: $0.coordinates), $0.lastPassing == nil ? [$0.account] : []) }
    }

    /// What verdicts call a point or a search.
    package func subject(at coordinates: [Grid.Coordinate]) -> String { coordinates.isEmpty ? id : coordinates.label }

    /// Takes in the runs of another shard.
    package mutating func merge(_ other: Sweep) {
        let merged = Dictionary((points + other.points).map { ($0.index, $0) }) { first, second in
            var point = first
            point.add(second.runs, with: second.histograms)
            return point
        }
        points = merged.values.sorted { $0.index < $1.index }
    }
}

extension [Grid.Coordinate] {
    /// `viewers=100 hub.link=lte`
    package var label: String { map(\.description).joined(separator: " ") }
}
