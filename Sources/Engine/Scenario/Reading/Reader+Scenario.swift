import SquallCore

/// A scenario that has been read up to its chaos and its expectations.
struct Outline: Sendable {
    let name: String
    let tags: [String]
    var seed: UInt64
    let duration: Interval?
    let topology: Topology?
    let steps: [Step]
    let names: Reader.StepNames
    let keys: Mapping
    let expected: [YAMLNode]
}

/// The top level of a scenario.
extension Reader {
    static let scenarioKeys: [String] = [
        "name", "description", "version", "protocol", "duration", "seed", "tags", "params", "include", "links",
        "regions", "world", "nodes", "groups", "timeline", "chaos", "expect", "sweep",
    ]
    /// The newest version of the scenario language.
    private static var version: Int { 1 }

    func outline(_ root: YAMLNode, defaultName: String, options: ScenarioLoader) -> Outline? {
        guard !root.isBlank else {
            return fail("this file is empty; a scenario needs protocol, duration and nodes", at: root.position)
        }
        if let node = root["version"], let version = count(node, in: 1...Int.max), version > Self.version {
            return fail(
                "this is version \(version), and this Squall reads up to \(Self.version); use a newer one",
                at: node.position)
        }
        readParameters(root["params"], overrides: options.parameters)
        findSecrets(in: root)
        guard let keys = mapping(root, "a scenario", keys: Self.scenarioKeys) else { return nil }
        readSweep(of: root)

        let written = scalar(keys["seed"]) { text throws(ParseError) in
            guard let seed = UInt64(text) else {
                throw ParseError("'\(text)' is not a seed; write a whole number from 0")
            }
            return seed
        }
        let seed = options.seed ?? written ?? 1
        let isOpenEnded = options.allowsOpenEnd && keys["duration"] == nil
        let duration = isOpenEnded ? .longest : interval(require("duration", in: keys, "1m"), .positive)
        environment.sow(seed)
        environment.end = Instant(duration ?? .longest)

        let name = text(keys["name"]).map { environment.secretSearch.secrets.masking($0, .known) } ?? defaultName
        let tags = (keys["tags"]?.items ?? []).compactMap { tag in
            scalar(tag) { text throws(ParseError) in
                guard !text.contains(",") else { throw ParseError("several tags go in a list; write [\(text)]") }
                return text
            }
        }
        let topology = topology(keys, protocols: options.protocols, byNode: options.protocolsByNode)
        guard environment.directory.count > 0 || !environment.broken.isEmpty else { return nil }
        let (timeline, expected) = (list(keys["timeline"]), list(keys["expect"]))
        guard isWithin(Limit.listed, timeline, "steps", at: \.position),
            isWithin(Limit.listed, expected, "expectations", at: \.position)
        else { return nil }
        var names = StepNames()
        let steps = steps(timeline, &names)
        if !options.allowsOpenEnd { checkWork(of: steps) }
        review(keys, topology, steps: isOpenEnded || steps.count < timeline.count ? nil : steps)
        if isOpenEnded { forbid("chaos", in: keys, because: "needs to know when the run ends; add a duration") }
        return Outline(
            name: name, tags: tags, seed: seed, duration: duration, topology: topology, steps: steps, names: names,
            keys: keys, expected: expected)
    }

    func plan(_ outline: Outline) -> Plan? {
        if let chaos = outline.keys["chaos"], outline.duration != nil {
            drawChaos(chaos, beside: outline.steps, seed: outline.seed)
        }
        var names = outline.names
        let further = steps(environment.drawnSteps, areDrawn: true, &names) + steps(tracedSteps, &names)
        let expectations = expectations(outline.keys.node.list(outline.expected + environment.drawnExpectations))
        guard let duration = outline.duration, let topology = outline.topology, !hasErrors else { return nil }
        return Plan(
            name: outline.name, tags: outline.tags, seed: outline.seed, duration: duration, topology: topology,
            steps: outline.steps + further, expectations: expectations, secrets: environment.secretSearch.secrets)
    }
}
