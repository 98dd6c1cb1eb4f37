import SquallCore
import SquallModel

/// A scenario that stands alone, with the traces that it names, in a form that can be changed and written.
package struct ScenarioDocument: Sendable {
    /// All that another process needs to make the same one.
    package struct Source: Sendable {
        package var text: String = ""
        package var files: [String: Bytes] = [:]
        package var secrets: [String] = []

        package init() {}
    }

    /// By the paths that it names them with.
    package let files: [String: Bytes]
    /// As in ``ScenarioLoader/secrets``.
    package let secrets: [String]
    /// The parameters that must be given for it to run.
    package internal(set) var missingSecrets: [String] = []
    var hasMadeUpSecrets: Bool = false
    package var root: YAMLNode

    package init(text: String, files: [String: Bytes], secrets: [String] = []) throws(Diagnostic) {
        self.secrets = secrets
        var parser = YAMLParser(try SourceText(file: Self.path, contents: Array(text.utf8)))
        (root, self.files) = (try parser.parse(), files)
    }

    /// Its traces are to be kept in `folder`, relative to itself.
    package init(_ scenario: Scenario, tracesIn folder: String, read: (String) throws -> [UInt8]) throws {
        let paths = Set(scenario.details.tracePaths.values).sorted()
        let names = paths.enumerated().map { "\(folder)/\($0)-\(FilePath($1).name)" }
        try self.init(
            text: scenario.resolved(naming: Dictionary(uniqueKeysWithValues: zip(paths, names))) ?? "",
            files: Dictionary(uniqueKeysWithValues: try zip(names, paths).map { ($0, Bytes(try read($1))) }),
            secrets: scenario.environment.secretSearch.given)
    }

    /// ``Scenario/resolved``, as it may be shown. Nil if the scenario has errors.
    package static func resolvedWithoutSecrets(_ scenario: Scenario) throws -> String? {
        guard let text = scenario.resolved else { return nil }
        let search = scenario.environment.secretSearch
        var document = try ScenarioDocument(text: text, files: [:], secrets: search.given)
        if !search.secrets.values.isEmpty { document = document.withoutSecrets(search.protocols) }
        return document.withoutUnusedDefinitions.text
    }

    private static var path: String { "scenario" }

    package var text: String { remarkOnSecrets + YAMLWriter { $0.scalar ?? "" }.document(root) }

    package var source: Source {
        var source = Source()
        source.text = text
        source.files = files
        source.secrets = secrets
        return source
    }

    /// Equal for documents that run alike.
    package var fingerprint: Fingerprint {
        var fingerprint = Fingerprint(text)
        for (_, contents) in files.sorted(by: { $0.key < $1.key }) { fingerprint.add(contents.span) }
        return fingerprint
    }
    package var hasChaos: Bool { root["chaos"] != nil }
    package var stepCount: Int { steps.count }

    package var steps: [YAMLNode] {
        get { root["timeline"]?.items ?? [] }
        set { root[["timeline"]] = newValue.isEmpty ? nil : root.list(newValue) }
    }

    package var expectations: [YAMLNode] {
        get { root["expect"]?.items ?? [] }
        set { root[["expect"]] = newValue.isEmpty ? nil : root.list(newValue) }
    }

    package func scenario(seed: UInt64? = nil, _ protocols: [ProtocolDescription]) -> Scenario {
        var loader = ScenarioLoader(protocols: protocols) { [files] path in
            guard let contents = files[path] else {
                throw FileError(cannot: "read", path, because: "it is no trace of this scenario")
            }
            return Array(contents)
        }
        loader.seed = seed
        loader.secrets = secrets
        // A document is made only of a scenario that has loaded, and so has had its consent.
        loader.consent.allowsAll = true
        return loader.scenario(Self.path) { _ in root }
    }

    /// With the default faults in place of the expectations, which were written for the scenario's own. A demand that a
    /// rule be broken stays, as an excuse.
    package func withDefaultChaos(addsFaults: Bool) -> ScenarioDocument {
        var copy = self
        copy.expectations.removeAll { $0["violates"] == nil }
        if addsFaults { copy.root[["chaos"]] = root.mapping([]) }
        return copy
    }

    /// The very same run as that seed's, with its random faults as plain steps.
    package func unfolded(seed: UInt64, _ protocols: [ProtocolDescription]) -> ScenarioDocument {
        let read = scenario(seed: seed, protocols)
        var copy = self
        copy.root[["seed"]] = root.text(String(seed))
        guard let plan = read.plan else { return copy }
        copy.root[["chaos"]] = nil
        copy.expectations += read.details.chaos.expectations
        // A step's name seeds its draws, and would otherwise change as the steps before it go.
        copy.steps = zip(steps + read.details.chaos.steps, plan.steps).map { step, made in
            var step = step
            step[["name"]] = root.literal(made.name)
            return step
        }
        return copy
    }

    /// `isKept` is also given an expectation's text as a symptom has it.
    package func keepingExpectations(_ protocols: [ProtocolDescription], where isKept: (Expectation, String) -> Bool)
        -> ScenarioDocument
    {
        guard let plan = scenario(protocols).plan else { return self }
        var copy = self
        copy.expectations = zip(expectations, plan.expectations).filter { isKept($1, plan.secrets.masking($1.text)) }
            .map(\.0)
        return copy
    }

    package func titled(_ name: String, description: String? = nil) -> ScenarioDocument {
        let order = ["name", "description", "protocol", "seed", "duration"]
        var copy = self
        (copy.root[["name"]], copy.root[["description"]], copy.root[["tags"]]) = (
            root.literal(name), description.map(root.literal), nil
        )
        let entries = copy.root.entries ?? []
        copy.root.content = .mapping(
            order.flatMap { key in entries.filter { $0.key == key } } + entries.filter { !order.contains($0.key) })
        return copy
    }

    package var withoutDefects: ScenarioDocument {
        var copy = self
        for node in root["nodes"]?.entries ?? [] { copy.root[["nodes", .key(node.key), "defects"]] = nil }
        return copy
    }

    package var withoutFaults: ScenarioDocument {
        var copy = self
        copy.steps.removeAll { FaultKind(rawValue: $0["do"]?.scalar ?? "") != nil }
        return copy
    }
}
