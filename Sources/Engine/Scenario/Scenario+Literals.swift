import SquallCore
import SquallModel

/// Scenarios that a program puts together. They are read as files are, and the file of an error is the part at fault.
extension Scenario {
    /// One with no end and no steps.
    package init(nodes: [(name: String, blueprint: Blueprint)], world: [String: Literal], seed: UInt64) {
        var loader = ScenarioLoader(protocols: nodes.map(\.blueprint.protocol)) { path in
            throw FileError(cannot: "read", path, because: "only a scenario file can name files")
        }
        (loader.seed, loader.allowsOpenEnd) = (seed, true)
        for (name, blueprint) in nodes { loader.protocolsByNode[name] = blueprint.protocol }
        let entries = nodes.map { name, blueprint in
            let keys = blueprint.keys.adding([
                "protocol": Literal(blueprint.protocol.name), "role": Literal(blueprint.role),
            ])
            return (name, YAMLNode(Literal(keys), in: name))
        }
        let ground = YAMLNode(Literal(world), in: "world")
        let named = entries.map { YAMLNode.Entry(key: $0, position: $1.position, value: $1) }
        let root = ground.mapping([
            ("world", world.isEmpty ? nil : ground),
            ("nodes", YAMLNode(content: .mapping(named), position: ground.position)),
        ])
        self = loader.scenario("world") { _ in root }
    }

    /// One more step for its timeline, or else what is wrong with it.
    package func step(_ keys: [String: Literal], of node: String) -> (step: Step?, diagnostics: [Diagnostic]) {
        let reader = ValueReader(environment)
        var stepReader = StepReader(reader: reader)
        let written = YAMLNode(Literal(keys.adding(["who": Literal(node)])), in: node)
        let step = stepReader.steps([written]).first
        guard !reader.log.diagnostics.isEmpty else { return (step, []) }
        var search = environment.secretSearch
        search.search(written.mapping([("timeline", written)]), parameters: [:])
        return (reader.log.hasErrors ? nil : step, reader.log.diagnostics.map(search.secrets.masking))
    }
}

extension YAMLNode {
    fileprivate init(_ literal: Literal, in part: String) {
        let position = SourcePosition(file: part, line: 1, column: 1, excerpt: "")
        let content: Content =
            switch literal.content {
            case .text(let text): .scalar(Self.escaped(text), isPlain: false)
            case .plain(let text): .scalar(text, isPlain: true)
            case .list(let elements): .sequence(elements.map { YAMLNode($0, in: part) })
            case .mapping(let entries):
                .mapping(entries.map { Entry(key: $0.key, position: position, value: YAMLNode($0.value, in: part)) })
            }
        self.init(content: content, position: position)
    }
}
