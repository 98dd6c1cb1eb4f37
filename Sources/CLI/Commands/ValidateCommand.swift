import SquallCore
import SquallScenario

/// `squall validate`
enum ValidateCommand {
    private static let resolved: Option = Option(
        name: "--resolved", help: "Print each scenario with its includes and parameters filled in")

    private static let forServe: Option = Option(
        name: "--serve", help: "Check them as serve does, which needs no duration")

    static let command: Command = Command(
        name: "validate", summary: "Check scenarios without running them",
        options: [resolved, forServe, Suite.seed, Suite.set, Suite.setFromEnvironment] + ProgramOptions.options + [
            .quiet
        ]
    ) { arguments, protocols in
        let suite = try Suite(
            arguments, protocols: protocols, allowsOpenEnd: arguments.has(forServe), runsNothing: true)
        suite.printDiagnostics()
        if arguments.has(resolved) {
            Terminal.output.write(
                try suite.scenarios.compactMap(ScenarioDocument.resolvedWithoutSecrets).joined(separator: "---\n"))
        } else {
            Terminal.output.write(
                suite.scenarios.map { scenario in
                    let errors = scenario.diagnostics.count { $0.severity == .error }
                    return "\(scenario.path.printable): " + (errors == 0 ? "ok" : errors.of("error"))
                })
        }
        return suite.isSound ? .passed : .badInput
    }
}
