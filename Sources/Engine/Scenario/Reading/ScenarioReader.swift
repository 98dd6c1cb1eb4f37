import SquallCore
import SquallModel

/// Reads the top level of a scenario, and hands each section to its own reader.
struct ScenarioReader {
    static let keys: [String] = [
        "name", "description", "version", "protocol", "duration", "seed", "tags", "params", "include", "links",
        "regions", "networks", "world", "nodes", "groups", "timeline", "chaos", "expect", "sweep",
    ]
    /// The newest version of the scenario language.
    private static var version: Int { 1 }

    /// What a scenario says beside its plan.
    struct Details {
        var grid: Grid = Grid()
        /// The paths that traces and tables were read from, by where they are named.
        var tracePaths: [TraceLoader.Mention: String] = [:]
        var chaos: DrawnChaos = DrawnChaos()
        /// The plan's expectations, if they hold for any seed.
        var lastingExpectations: [Expectation]?
    }

    let reader: ValueReader
    private(set) var details: Details

    private var environment: Environment { reader.environment }

    init(_ environment: Environment, details: Details = Details()) {
        reader = ValueReader(environment)
        self.details = details
    }

    /// All that does not have to be read again for another seed, unless it draws.
    mutating func outline(_ root: YAMLNode, defaultName: String, options: ScenarioLoader) -> Outline? {
        guard !root.isBlank else {
            return reader.fail("this file is empty; a scenario needs protocol, duration and nodes", at: root.position)
        }
        if let node = root["version"], let version = reader.count(node, in: 1...Int.max), version > Self.version {
            return reader.fail(
                "this is version \(version), and this Squall reads up to \(Self.version); use a newer one",
                at: node.position)
        }
        let parameters = ParameterReader(reader: reader)
        parameters.read(root["params"], overrides: options.parameters)
        parameters.findSecrets(in: root)
        guard let keys = reader.mapping(root, "a scenario", keys: Self.keys) else { return nil }
        details.grid = SweepReader(reader: reader).grid(of: root)

        let written = reader.scalar(keys["seed"]) { text throws(ParseError) in
            guard let seed = UInt64(text) else {
                throw ParseError("'\(text)' is not a seed; write a whole number from 0")
            }
            return seed
        }
        let seed = options.seed ?? written ?? 1
        let isOpenEnded = options.allowsOpenEnd && keys["duration"] == nil
        let duration = isOpenEnded ? .longest : reader.interval(reader.require("duration", in: keys, "1m"), .positive)
        reader.environment.sow(seed)
        reader.environment.end = Instant(duration ?? .longest)

        let name = reader.text(keys["name"]).map { environment.secretSearch.secrets.masking($0, .known) } ?? defaultName
        let tags = (keys["tags"]?.items ?? []).compactMap { tag in
            reader.scalar(tag) { text throws(ParseError) in
                guard !text.contains(",") else { throw ParseError("several tags go in a list; write [\(text)]") }
                return text
            }
        }
        let traces = TraceLoader(reader: reader, readFile: options.read)
        var nodes = TopologyReader(reader: reader, traces: traces)
        let topology = nodes.topology(keys, protocols: options.protocols, byNode: options.protocolsByNode)
        details.tracePaths = traces.paths
        guard environment.directory.count > 0 || !environment.broken.isEmpty else { return nil }
        let timeline = reader.list(keys["timeline"])
        let expected = reader.list(keys["expect"])
        guard reader.isWithin(Limit.listed, timeline, "steps", at: \.position),
            reader.isWithin(Limit.listed, expected, "expectations", at: \.position)
        else { return nil }
        var stepReader = StepReader(reader: reader)
        let steps = stepReader.steps(timeline)
        if !options.allowsOpenEnd { TimingReader(reader: reader).checkWork(of: steps) }
        review(keys, topology, steps: isOpenEnded || steps.count < timeline.count ? nil : steps)
        if isOpenEnded { reader.forbid("chaos", in: keys, because: "needs to know when the run ends; add a duration") }
        return Outline(
            name: name, tags: tags, seed: seed, duration: duration, topology: topology, steps: steps,
            names: stepReader.names, tracedSteps: nodes.tracedSteps, keys: keys, expected: expected)
    }

    mutating func plan(_ outline: Outline) -> Plan? {
        if let chaos = outline.keys["chaos"], outline.duration != nil {
            details.chaos = ChaosReader(reader: reader).draw(
                chaos, beside: outline.steps, in: outline.topology, seed: outline.seed)
        }
        var stepReader = StepReader(reader: reader, names: outline.names)
        let drawn = stepReader.steps(details.chaos.steps, areDrawn: true)
        let traced = stepReader.steps(outline.tracedSteps)
        let expectations = details.lastingExpectations ?? expectations(of: outline)
        guard let duration = outline.duration, let topology = outline.topology, !reader.log.hasErrors else {
            return nil
        }
        if let warning = WorkloadReview(topology: topology).warning(of: traced, outline.tracedSteps) {
            reader.report(warning)
        }
        return Plan(
            name: outline.name, tags: outline.tags, seed: outline.seed, duration: duration, topology: topology,
            steps: outline.steps + drawn + traced, expectations: expectations, secrets: environment.secretSearch.secrets
        )
    }

    private mutating func expectations(of outline: Outline) -> [Expectation] {
        let known = reader.log.diagnostics.count
        let expectations = ExpectationReader(reader: reader)
            .expectations(outline.keys.node.list(outline.expected + details.chaos.expectations))
        // Only reading them again would give their warnings again.
        if !reader.variables.dependsOnSeed, !reader.log.hasErrors, reader.log.diagnostics.count == known {
            details.lastingExpectations = expectations
        }
        return expectations
    }

    /// `steps` are those of the timeline, or nil if they are not all known.
    private func review(_ scenario: Mapping, _ topology: Topology?, steps: [Step]?) {
        guard let topology, environment.broken.isEmpty else { return }
        var review = Review(scenario.node, topology, steps: steps, end: environment.end)
        review.diagnostics(ofCommonKeys: !reader.log.hasErrors).forEach(reader.report)
    }
}
