import SquallCore
import SquallModel

/// A scenario file as it was read.
package struct Scenario: Sendable {
    /// An outline that holds for any seed, and what the rest of the reading needs of its reader. That rest opens no file.
    private struct Bookmark {
        let outline: Outline
        let environment: Environment
        let warnings: [Diagnostic]
        let expansion: Int
    }

    package let path: String
    /// Nil if there are errors.
    package let plan: Plan?
    package let includes: [String]
    let root: YAMLNode?
    let environment: Environment
    let details: ScenarioReader.Details
    private let log: DiagnosticLog
    private let bookmark: Bookmark?

    init(
        path: String, includes: [String], root: YAMLNode?, finishing outline: Outline?,
        with scenarioReader: ScenarioReader
    ) {
        var scenarioReader = scenarioReader
        let reader = scenarioReader.reader
        self.path = path
        self.includes = includes
        self.root = root
        bookmark = (reader.variables.dependsOnSeed || reader.log.hasErrors ? nil : outline).map {
            Bookmark(
                outline: $0, environment: reader.environment, warnings: reader.log.diagnostics,
                expansion: reader.variables.expansion)
        }
        plan = outline.flatMap { scenarioReader.plan($0) }
        environment = reader.environment
        details = scenarioReader.details
        log = reader.log
    }

    /// In the order of the lines that they are about.
    package var diagnostics: [Diagnostic] {
        log.diagnostics.distinct.map(secrets.masking).sorted {
            ($0.position.file, $0.position.line, $0.position.column) < (
                $1.position.file, $1.position.line, $1.position.column
            )
        }
    }

    /// What reading it with this seed would give. Nil if that takes reading its nodes and its timeline again.
    package func reseeded(_ seed: UInt64) -> Scenario? {
        guard let bookmark else { return nil }
        var outline = bookmark.outline
        outline.seed = seed
        let scenarioReader = ScenarioReader(bookmark.environment, details: details)
        let reader = scenarioReader.reader
        reader.environment.sow(seed)
        reader.variables.expansion = bookmark.expansion
        bookmark.warnings.forEach(reader.report)
        return Scenario(path: path, includes: includes, root: root, finishing: outline, with: scenarioReader)
    }

    /// The names under `params`.
    package var parameters: [String] { root?["params"]?.entries?.map(\.key) ?? [] }

    /// The names under `nodes`.
    package var nodeNames: [String] { root?["nodes"]?.entries?.map(\.key) ?? [] }

    /// What `sweep` asks for.
    package var grid: Grid { details.grid }

    /// Nil if ``ScenarioLoader/parameters`` can give this name a value.
    package func objection(toSetting name: String) -> String? { root?.objection(toSetting: name) }

    /// Also of one that has errors.
    package var secrets: Secrets { environment.secretSearch.secrets }

    /// Whether what ``ScenarioLoader/parameters`` gives this name is a secret.
    package func isSecret(setting name: String) -> Bool {
        root.map { environment.secretSearch.isSecret(setting: name, in: $0) } ?? false
    }

    /// Whether a sweep must not show these values of a parameter or a path.
    package func isSecret(axis name: String, values: [String]) -> Bool {
        root.map { environment.secretSearch.isSecret(axis: name, values: values, in: $0) } ?? false
    }

    /// One file that runs as this one does, with includes, anchors, parameters and the seed filled in. It holds the secrets.
    /// It names traces as they were opened, so it is to be kept in the current folder.
    package var resolved: String? { resolved(naming: [:]) }

    /// `names` replace the paths of traces.
    func resolved(naming names: [String: String]) -> String? {
        guard var root, let plan, var entries = root.entries else { return nil }
        let literal = root.literal
        // A secret stays in its parameter, so that it can be left out in one place.
        func usesSecret(_ node: YAMLNode) -> Bool {
            Template.variables(in: node.scalar ?? "").contains(where: environment.secretSearch.parameters.contains)
        }
        entries.removeAll { ["name", "seed", "sweep"].contains($0.key) }
        entries.insert(
            contentsOf: [("name", plan.name), ("seed", String(plan.seed))].map {
                YAMLNode.Entry(key: $0, position: root.position, value: literal($1))
            }, at: 0)
        // The parameters stay, for the values that also use `$index` or the like.
        if let index = entries.firstIndex(where: { $0.key == "params" }) {
            entries[index].value = entries[index].value.mappingValues { name, written in
                let value = environment.parameters[name] ?? ""
                return usesSecret(written) && ValueReader(environment).text(written) == value ? written : literal(value)
            }
        }
        root.content = .mapping(entries)
        for (entry, group) in zip(plan.topology.directory.entries, plan.topology.groups) {
            if let folder = group.program?.sample.folder {
                root[["nodes", .key(entry.name), "folder"]] = literal(folder)
            }
        }
        return YAMLWriter {
            let file = details.tracePaths[TraceLoader.Mention($0)].map { names[$0] ?? $0 }
            let text = file ?? (usesSecret($0) ? nil : ValueReader(environment).text($0))
            return text.map(YAMLNode.escaped) ?? $0.scalar ?? ""
        }.document(root)
    }
}
