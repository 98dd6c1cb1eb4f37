import SquallCore
import SquallModel
import SquallReport

/// What two results are compared by: a scenario's run, a point of a sweep, or where a search ended.
package struct ComparedResult: Sendable {
    let name: String
    let identity: ScenarioIdentity
    /// What tells it from the others of its scenario. It is the same for its counterpart in the other result.
    let key: String
    /// The metrics that its Squall knew of, whether or not they have a value.
    let columns: [Sweep.Column]
    let runs: [Sweep.Run]
    /// Nil for a capture, whose figures are not simulated.
    private(set) var model: ModelVersion?
    /// The axis whose limits are its only metrics, if it is a search.
    var searched: String?
    /// The axes whose values the report has only as `...1`, `...2` and so on.
    var secretAxes: [String] = []

    /// Nil if the report is damaged.
    package static func all(in report: StoredReport) -> [ComparedResult]? {
        results(in: report)?.map { result in
            var result = result
            if !result.identity.isCapture { result.model = report.model }
            return result
        }
    }

    private static func results(in report: StoredReport) -> [ComparedResult]? {
        guard let stored = report.sweep else {
            let results = report.runs.compactMap(ofRun)
            return report.kind == .runs && results.count == report.runs.count ? results : nil
        }
        guard let sweep = stored.result else { return nil }
        let identity = ScenarioIdentity(stored.scenario)
        guard !sweep.isSearch else { return sweep.limits.map { ofLimit($0, in: sweep, identity) } }
        return sweep.points.map {
            ComparedResult(
                name: sweep.subject(at: $0.coordinates), identity: identity, key: key(of: $0.coordinates),
                columns: sweep.columns, runs: $0.runs, secretAxes: secretAxes(in: $0.coordinates))
        }
    }

    var failureCount: Int { runs.count { !$0.passed } }

    var verdict: String {
        failureCount == 0 ? "passed" : runs.count == 1 ? "failed" : "failed in \(failureCount) of \(runs.count) seeds"
    }

    /// The rules and expectations that fail here, and in no seed of `old`.
    func failures(notIn old: ComparedResult) -> [String] {
        let before = old.runs.flatMap(\.failures)
        let known = Set(before.map(\.subject))
        // A run that was cut short has judged nothing, and a sweep lists no expectation beside a broken rule.
        let judged: [Symptom.Kind] =
            before.allSatisfy { $0.kind == .expectation }
            ? [.rule, .expectation] : before.allSatisfy { [.rule, .expectation].contains($0.kind) } ? [.rule] : []
        return runs.flatMap(\.failures).filter { judged.contains($0.kind) && !known.contains($0.subject) }.map(
            \.subject
        ).distinct
    }

    /// Of the seeds in which it has a value.
    func samples(of metric: String) -> [(seed: UInt64, value: Double)] {
        runs.compactMap { run in run.metrics[metric].map { (run.seed, $0) } }
    }

    private static func ofRun(_ stored: StoredRun) -> ComparedResult? {
        guard let metrics = stored.metrics, let seed = stored.seed else { return nil }
        let run = Sweep.Run(
            seed: seed, digest: stored.digest,
            failures: stored.isKnownFailure ? [] : stored.failures.map(\.symptom),
            metrics: metrics.reduce(into: [:]) { $0[$1.name] = $1.value })
        // A statistic with no samples is not among the metrics, but has its unit.
        let columns = (metrics.map(\.name) + stored.units.map(\.name)).distinct.map { name in
            Sweep.Column(name, unit: stored.units.last { $0.name == name }?.unit ?? .count)
        }
        let identity = ScenarioIdentity(stored.scenario, rules: stored.rules.map(\.id), isCapture: stored.isOfCapture)
        return ComparedResult(name: stored.scenario.id, identity: identity, key: "", columns: columns, runs: [run])
    }

    /// Two searches try different points, so only their limits can be compared: the last value that holds, and the first
    /// if earlier ones fail. A word counts by its place in the grid.
    private static func ofLimit(_ limit: Sweep.Limit, in sweep: Sweep, _ identity: ScenarioIdentity) -> ComparedResult {
        func figure(of point: Sweep.Point) -> Double {
            point.coordinates.last?.magnitude?.number ?? Double(point.index + 1)
        }
        let axis = sweep.axes.last ?? ""
        let passing = limit.holding
        var metrics: [String: Double] = [:]
        metrics[axis] = passing.last.map(figure)
        if limit.failingBefore != nil { metrics[axis + ".from"] = passing.first.map(figure) }
        let magnitude = (limit.lastPassing ?? limit.firstFailing)?.magnitude
        let unit = Measure.Unit(rawValue: magnitude?.unit ?? "") ?? .count
        let surprises = limit.tried.flatMap(\.runs).flatMap(sweep.surprises)
        let run = Sweep.Run(
            seed: 0, digest: "", failures: (passing.isEmpty ? [Symptom(.expectation, limit.account)] : []) + surprises,
            metrics: metrics)
        return ComparedResult(
            name: sweep.subject(at: limit.coordinates), identity: identity,
            key: key(of: limit.coordinates) + " searching " + axis,
            columns: [axis, axis + ".from"].map { Sweep.Column($0, unit: unit) }, runs: [run], searched: axis,
            secretAxes: secretAxes(in: limit.tried.first?.coordinates ?? []))
    }

    private static func secretAxes(in coordinates: [Grid.Coordinate]) -> [String] {
        coordinates.filter { Secrets.isPlaceholder($0.value) }.map(\.name)
    }

    private static func key(of coordinates: [Grid.Coordinate]) -> String {
        coordinates.map { key(of: $0) }.sorted().joined(separator: " ")
    }

    /// `1s` is `1000ms`. A bare number may be a name, such as that of version 1.10.
    private static func key(of coordinate: Grid.Coordinate) -> String {
        guard let magnitude = coordinate.magnitude, magnitude.unit != Measure.Unit.count.rawValue else {
            return coordinate.description
        }
        return "\(coordinate.name)=\(magnitude.number.text(decimals: 12)) \(magnitude.unit)"
    }
}
