import Glibc
import SquallCore
import SquallModel
import SquallRunner
import SquallScenario

/// The scenarios that a command's paths stand for, read with its `--seed` and `--set`.
struct Suite {
    static let seed: Option = Option(name: "--seed", value: "N", help: "Use this seed in place of the scenario's")
    static let set: Option = Option(
        name: "--set", value: "NAME=VALUE",
        help: "Give a parameter, or a path such as hub.link, this value; may be repeated")
    static let setFromEnvironment: Option = Option(
        name: "--set-env", value: "NAME=VARIABLE",
        help: "The same, for a secret that this environment variable holds; may be repeated")

    let scenarios: [Scenario]
    /// As `--seed` and `--set` have set it up.
    let loader: ScenarioLoader
    /// For each name that `--set-env` gives a value, the variable.
    private let variables: [String: String]

    /// A command that `runsNothing` needs no consent to read a scenario with programs.
    init(
        _ arguments: Arguments, paths: [String]? = nil, protocols: [ProtocolDescription], allowsOpenEnd: Bool = false,
        runsNothing: Bool = false,
        read: @escaping (String) throws -> [UInt8] = Disk.read
    ) throws {
        let paths = paths ?? arguments.paths
        guard !paths.isEmpty else {
            throw UsageError("name a scenario file or a folder of them; see squall --help")
        }
        var loader = ScenarioLoader(protocols: protocols) { path in
            ResultFolder.note(input: path)
            return try read(path)
        }
        loader.allowsOpenEnd = allowsOpenEnd
        loader.consent = try ProgramOptions.consent(arguments)
        if runsNothing { loader.consent.allowsAll = true }
        loader.seed = try arguments.value(Self.seed, "a whole number from 0") { UInt64($0) }
        loader.parameters = try ResultFolder.loading { try Self.assignments(arguments) }
        let variables = try Self.variables(arguments)
        loader.secrets = variables.keys.sorted().compactMap { loader.parameters[$0] }
        self.loader = loader
        self.variables = variables

        scenarios = try ResultFolder.loading { try loader.load(allAt: paths) }
        KnownSecrets.add(of: scenarios)
        try ResultFolder.loading(checkSettings)
        for scenario in scenarios {
            guard let plan = scenario.plan else { continue }
            try ResultFolder.loading {
                try ProgramOptions.requireNodes(of: loader.consent, in: scenario)
                if !runsNothing { try ProgramOptions.requireCommands(of: plan) }
            }
        }
        if !isSound { ResultFolder.noteFailureToLoad() }
    }

    private func checkSettings() throws {
        for (name, value) in loader.parameters where scenarios.contains(where: { $0.isSecret(setting: name) }) {
            KnownSecrets.add(setting: name, values: [])
            try Self.requireGiven(name, value)
        }
        for name in loader.parameters.keys.sorted() where isSound {
            let objections = scenarios.compactMap { $0.objection(toSetting: name) }
            guard objections.count == scenarios.count else { continue }
            guard !name.contains(".") else { throw UsageError("--set \(name): \(objections[0])") }
            let advice = Spelling.advice(for: name, among: Set(scenarios.flatMap(\.parameters)).sorted())
            throw UsageError("--set names '\(name)', which is in no scenario's 'params'; \(advice)")
        }
    }

    /// The arguments that read this one scenario as it was read here, once its secrets are put in.
    func words(for scenario: Scenario, seed: UInt64?) -> [String] {
        let assignments = loader.parameters.filter { scenario.objection(toSetting: $0.key) == nil }
        return [scenario.path.hasPrefix("-") ? "./" + scenario.path : scenario.path]
            + (seed.map { [Self.seed.name, String($0)] } ?? [])
            + Self.words(for: assignments, variables: variables) + ProgramOptions.words(loader.consent, for: scenario)
    }

    /// A secret is named, and left out.
    static func words(for assignments: [String: String], variables: [String: String]) -> [String] {
        assignments.sorted { $0.key < $1.key }.flatMap { name, value in
            variables[name].map { [setFromEnvironment.name, "\(name)=\($0)"] }
                ?? [set.name, KnownSecrets.shown(name, value)]
        }
    }

    /// Those of `--set` and `--set-env`.
    static func assignments(_ arguments: Arguments) throws(UsageError) -> [String: String] {
        var values = Dictionary(try arguments.assignments(set)) { _, later in later }
        for (name, variable) in try variables(arguments).sorted(by: { $0.key < $1.key }) {
            guard values[name] == nil else {
                throw UsageError("'\(name)' is given by --set and by --set-env; keep one")
            }
            // What was typed is not quoted, since a `$` too many makes it the secret itself.
            guard let value = getenv(variable).map({ String(cString: $0) }), !value.isEmpty else {
                throw UsageError(
                    "--set-env \(name): that environment variable is empty or not set; set it, and write its name without $"
                )
            }
            values[name] = value
            KnownSecrets.add(setting: name, values: [value])
        }
        return values
    }

    static func variables(_ arguments: Arguments) throws(UsageError) -> [String: String] {
        let pairs = try arguments.assignments(setFromEnvironment)
        // A secret in base64, given alone, would be quoted as a name.
        guard pairs.allSatisfy({ $1.contains { $0 != "=" } }) else { throw setFromEnvironment.misuse }
        return Dictionary(pairs) { _, later in later }
    }

    /// A command that was copied from a report must not run with the placeholder for a secret.
    static func requireGiven(_ name: String, _ value: String) throws(UsageError) {
        guard Secrets.isPlaceholder(value) else { return }
        throw UsageError("the secret '\(name)' is left out; put it in place of '\(value)', or use --set-env")
    }

    var isSound: Bool { scenarios.allSatisfy { $0.plan != nil } }

    /// The sound scenarios, each with an id from its file's name. Ids are given out before any scenario is left out,
    /// so that shards agree on them.
    var identified: [(id: String, scenario: Scenario, plan: Plan)] {
        var taken: Set<String> = Set(ReportFiles.names)
        return scenarios.compactMap { scenario in
            let stem = FilePath(scenario.path).stem
            var (id, number) = (stem, 1)
            while !taken.insert(id.lowercased()).inserted { (id, number) = ("\(stem)-\(number + 1)", number + 1) }
            return scenario.plan.map { (id, scenario, $0) }
        }
    }

    /// Each only once, though several scenarios may include its file.
    func printDiagnostics() {
        var seen: Set<Diagnostic> = []
        Terminal.errors.write(
            scenarios.flatMap(\.diagnostics).filter { seen.insert($0).inserted }.flatMap(Terminal.errors.lines))
    }
}
