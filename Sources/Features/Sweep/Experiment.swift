import SquallCore
import SquallKit
import SquallReport
import SquallScenario

/// A scenario with its grid, checked before anything runs. Its files are read once, so editing them changes no sweep
/// that is under way.
struct Experiment {
    static let metric: Option = Option(
        name: "--metric", value: "NAME", help: "Show this metric in place of those expected; may be repeated")

    let grid: Grid
    let firstSeed: UInt64
    /// With no points yet.
    let blank: Sweep
    /// Equal for experiments that make the same runs.
    let fingerprint: Fingerprint
    /// Of the points that were checked, the one with the most nodes.
    let largest: Plan
    private let source: Source

    /// Nil after printing the errors in the file.
    init?(_ arguments: Arguments, protocols: [ProtocolDescription]) throws {
        guard arguments.paths.count == 1, !Disk.isFolder(arguments.paths[0]) else {
            throw UsageError("sweep takes one scenario file; see squall sweep --help")
        }
        let read = Self.remembering(Disk.read)
        let suite = try Suite(arguments, protocols: protocols, read: read)
        if !suite.isSound { suite.printDiagnostics() }
        guard let (id, scenario, plan) = suite.identified.first else { return nil }
        let grid = try Grid(arguments, for: scenario)
        (self.grid, firstSeed, source) = (
            grid, plan.seed, Source(path: scenario.path, loader: suite.loader, read: read)
        )

        var fingerprint = Fingerprint(grid.searched?.name ?? "")
        fingerprint.add(UInt64(grid.seedCount), UInt64(grid.axes.count))
        for axis in grid.axes { fingerprint.add(Fingerprint(axis.coordinates.label).value, 0) }
        var (metrics, largest): ([Metric], Plan?) = ([], nil)
        var common: [Diagnostic]?
        for point in grid.pointsToCheck {
            let (document, plan, warnings) = try source.variant(at: grid.coordinates(ofPoint: point))
            let gists = Set(warnings.map(\.gist))
            common = (common ?? warnings).filter { gists.contains($0.gist) }
            fingerprint.add(document.fingerprint.value, 0)
            metrics = (metrics + plan.topology.metrics).distinct
            if plan.topology.directory.count > largest?.topology.directory.count ?? 0 { largest = plan }
        }
        // What only some points warn of is what the sweep is there to vary.
        Terminal.errors.write((common ?? []).flatMap(Terminal.errors.lines))
        (self.fingerprint, self.largest) = (fingerprint, largest ?? plan)
        blank = Sweep(
            id: id, name: plan.name, file: scenario.path,
            command: (["squall", "run"] + suite.words(for: scenario, seed: nil)).shellLine,
            isSearch: grid.searched != nil, columns: metrics.map { Sweep.Column($0.name, unit: $0.unit) },
            shown: try Self.shown(arguments, plan, among: metrics.map(\.name)), assumptions: plan.topology.assumptions,
            outline: plan.outline)
    }

    func document(ofPoint point: Int) throws -> ScenarioDocument {
        try source.variant(at: grid.coordinates(ofPoint: point)).document
    }

    private static func shown(_ arguments: Arguments, _ plan: Plan, among known: [String]) throws(UsageError)
        -> [String]
    {
        if let unknown = arguments.all(metric).first(where: { !known.contains($0) }) {
            throw UsageError("unknown metric '\(unknown)'; \(Spelling.advice(for: unknown, among: known))")
        }
        let expected = plan.expectations.compactMap {
            if case .check(let check) = $0.claim { check.metric } else { nil }
        }
        let usual: [Metric] = [.total(.delivered), .total(.missed), .statistic(.latency, .p99)]
        return (arguments.has(metric) ? arguments.all(metric) : (expected.isEmpty ? usual : expected).map(\.name))
            .distinct
    }

    private static func remembering(_ read: @escaping (String) throws -> [UInt8]) -> (String) throws -> [UInt8] {
        var files: [String: [UInt8]] = [:]
        return { path in
            let contents = try files[path] ?? read(path)
            files[path] = contents
            return contents
        }
    }
}

private struct Source {
    let path: String
    let loader: ScenarioLoader
    let read: (String) throws -> [UInt8]

    func variant(at coordinates: [Grid.Coordinate]) throws -> (
        document: ScenarioDocument, plan: Plan, warnings: [Diagnostic]
    ) {
        var loader = loader
        for coordinate in coordinates { loader.parameters[coordinate.name] = coordinate.value }
        let scenario = try loader.load(path)
        guard let plan = scenario.plan else {
            Terminal.errors.write(scenario.diagnostics.filter { $0.severity == .error }.flatMap(Terminal.errors.lines))
            ResultFolder.noteFailureToLoad()
            throw UsageError("the scenario has errors with \(coordinates.label)")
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
    var combinationCount: Int { varied.reduce(1) { $0 * $1.coordinates.count } }

    /// Of a long search, the ends stand for the values between.
    fileprivate var pointsToCheck: [Int] {
        let length = searched?.coordinates.count ?? 1
        let steps = length <= 32 ? Array(0..<length) : [0, length - 1]
        return (0..<combinationCount).flatMap { combination in steps.map { combination * length + $0 } }
    }
}
