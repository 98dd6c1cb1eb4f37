import SquallCodecs
import SquallCore
import SquallModel
import SquallReport
import SquallRunner
import SquallScenario

/// A scenario with its grid, checked before anything runs.
package struct Experiment {
    /// A point at which the scenario does not load.
    package struct InvalidPoint: Error, CustomStringConvertible {
        package let errors: [Diagnostic]
        package let description: String
    }

    /// A scenario file, and the way to read it again at each point.
    package struct Source {
        let path: String
        let loader: ScenarioLoader
        let read: (String) throws -> [UInt8]

        /// The loader is to use `read` too. With ``Disk/remembering()``, editing the files changes no sweep that is under way.
        package init(path: String, loader: ScenarioLoader, read: @escaping (String) throws -> [UInt8]) {
            self.path = path
            self.loader = loader
            self.read = read
        }
    }

    package let grid: Grid
    /// The grid as reports may show it.
    package let maskedGrid: Grid
    package let firstSeed: UInt64
    /// Equal for experiments that make the same runs.
    package let fingerprint: Fingerprint
    /// Of the points that were checked, the one with the most nodes.
    package let largest: Plan
    /// Those that every point has.
    package let warnings: [Diagnostic]
    private let plan: Plan
    private let metrics: [Metric]
    /// Of the points that were checked.
    private var checksByPoint: [Int: [JSON]] = [:]
    private let source: Source

    /// `plan` is the source as it reads with no point chosen. `masking` hides the secrets in the name of an axis.
    package init(_ source: Source, _ plan: Plan, over grid: Grid, masking: (String) -> String) throws {
        var fingerprint = Fingerprint(grid.searched?.name ?? "")
        fingerprint.add(UInt64(grid.seedCount), UInt64(grid.axes.count))
        for axis in grid.axes { fingerprint.add(Fingerprint(axis.coordinates.label).value, 0) }
        var (metrics, largest): ([Metric], Plan?) = ([], nil)
        var common: [Diagnostic]?
        var programFiles: Set<String> = []
        for point in grid.pointsToCheck {
            let (document, plan, warnings) = try source.variant(at: grid.coordinates(ofPoint: point))
            let gists = Set(warnings.map(\.gist))
            common = (common ?? warnings).filter { gists.contains($0.gist) }
            fingerprint.add(document.fingerprint.value, 0)
            checksByPoint[point] = plan.checks
            programFiles.formUnion(plan.programFiles)
            metrics = (metrics + plan.topology.metrics).distinct
            if plan.topology.directory.count > largest?.topology.directory.count ?? 0 { largest = plan }
        }
        // What only some points warn of is what the sweep is there to vary.
        warnings = common ?? []
        maskedGrid = grid.masked(by: masking)
        firstSeed = plan.seed
        try fingerprint.add(files: programFiles.sorted())
        self.fingerprint = fingerprint
        self.largest = largest ?? plan
        self.metrics = metrics
        self.grid = grid
        self.plan = plan
        self.source = source
    }

    /// Its result, with no points yet. `command` is the one that runs the scenario once. If no metrics are chosen, the
    /// tables show those that the scenario expects.
    package func emptySweep(id: String, command: String, showing chosen: [String]) throws(UsageError) -> Sweep {
        let known = metrics.map(\.name)
        if let unknown = chosen.first(where: { !known.contains($0) }) {
            throw UsageError("unknown metric '\(unknown)'; \(Spelling.advice(for: unknown, among: known))")
        }
        return Sweep(
            id: id, name: plan.name, file: source.path, command: command, isSearch: grid.searched != nil,
            columns: metrics.map { Sweep.Column($0.name, unit: $0.unit) },
            shown: (chosen.isEmpty ? defaultMetrics.map(\.name) : chosen).distinct,
            assumptions: plan.topology.assumptions, outline: plan.outline)
    }

    func document(ofPoint point: Int) throws -> ScenarioDocument {
        try source.variant(at: grid.coordinates(ofPoint: point)).document
    }

    func checks(ofPoint point: Int) throws -> [JSON] {
        try checksByPoint[point] ?? source.variant(at: grid.coordinates(ofPoint: point)).plan.checks
    }

    package func plan(ofPoint point: Int, seed: UInt64) throws -> Plan {
        try source.variant(at: grid.coordinates(ofPoint: point), seed: seed).plan
    }

    private var defaultMetrics: [Metric] {
        let expected = plan.expectations.compactMap {
            if case .check(let check) = $0.claim { check.metric } else { nil }
        }
        return expected.isEmpty ? [.total(.delivered), .total(.missed), .statistic(.latency, .p99)] : expected
    }
}

extension Experiment.Source {
    fileprivate func variant(at coordinates: [Grid.Coordinate], seed: UInt64? = nil) throws -> (
        document: ScenarioDocument, plan: Plan, warnings: [Diagnostic]
    ) {
        var loader = loader
        loader.seed = seed ?? loader.seed
        for coordinate in coordinates { loader.parameters[coordinate.name] = coordinate.value }
        let scenario = try loader.load(path)
        guard let plan = scenario.plan else {
            throw Experiment.InvalidPoint(
                errors: scenario.diagnostics.filter { $0.severity == .error },
                description: "the scenario has errors with \(coordinates.label)")
        }
        return (try ScenarioDocument(scenario, tracesIn: "traces", read: read), plan, scenario.diagnostics)
    }
}

extension Diagnostic {
    /// The same for warnings that differ only in the figures that they quote.
    fileprivate var gist: String { position.description + message.filter(\.isLetter) }
}

extension Grid {
    /// Of the axes that are varied.
    package var combinationCount: Int { varied.reduce(1) { $0 * $1.coordinates.count } }

    /// The same, with the values of a secret axis as `...1`, `...2` and so on.
    fileprivate func masked(by masking: (String) -> String) -> Grid {
        func masked(_ axis: Axis) -> Axis {
            let name = masking(axis.name)
            let coordinates = axis.coordinates.enumerated().map { index, coordinate in
                axis.isSecret
                    ? Coordinate(name: name, value: Secrets.placeholder + String(index + 1), magnitude: nil)
                    : Coordinate(name: name, value: coordinate.value, magnitude: coordinate.magnitude)
            }
            return Axis(name: name, coordinates: coordinates)
        }
        var grid = self
        grid.varied = varied.map(masked)
        grid.searched = searched.map(masked)
        return grid
    }

    /// Of a long search, the ends stand for the values between.
    fileprivate var pointsToCheck: [Int] {
        let length = searched?.coordinates.count ?? 1
        let steps = length <= 32 ? Array(0..<length) : [0, length - 1]
        return (0..<combinationCount).flatMap { combination in steps.map { combination * length + $0 } }
    }
}
