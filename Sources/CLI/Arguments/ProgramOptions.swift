import SquallCore
import SquallModel
import SquallPrograms
import SquallRunner
import SquallScenario

/// The options that let programs play nodes.
enum ProgramOptions {
    static let allow: Option = Option(name: "--allow-programs", help: "Run the commands that scenarios name")
    static let program: Option = Option(
        name: "--program", value: "NODE=COMMAND", help: "Have this command play the node; may be repeated")
    static let options: [Option] = [program, allow]

    static func consent(_ arguments: Arguments) throws(UsageError) -> ProgramConsent {
        var consent = ProgramConsent(allowsAll: arguments.has(allow), currentFolder: FilePath(".").real?.text ?? "/")
        for (node, line) in try arguments.assignments(program) {
            guard let words = line.shellWords else {
                throw UsageError("--program \(node): a quote in the command is not closed")
            }
            guard words.first?.isEmpty == false else { throw UsageError("--program \(node): the command is empty") }
            guard consent.commands.updateValue(words, forKey: node) == nil else {
                throw UsageError("--program names '\(node)' twice; give it one command")
            }
        }
        return consent
    }

    /// The options that this scenario needs, to be run again.
    static func words(_ consent: ProgramConsent, for scenario: Scenario) -> [String] {
        let own = consent.commands.filter { scenario.nodeNames.contains($0.key) }.sorted { $0.key < $1.key }
        let isAllowed = consent.allowsAll && scenario.plan?.topology.programs.isEmpty == false
        return own.flatMap { [program.name, "\($0)=\($1.shellLine)"] } + (isAllowed ? [allow.name] : [])
    }

    /// A scenario without the node would quietly test a model in place of the user's program.
    static func requireNodes(of consent: ProgramConsent, in scenario: Scenario) throws(UsageError) {
        guard let name = consent.commands.keys.sorted().first(where: { !scenario.nodeNames.contains($0) }) else {
            return
        }
        let advice = Spelling.advice(for: name, among: scenario.nodeNames)
        throw UsageError("--program names '\(name)', which is not under 'nodes' in \(scenario.path); \(advice)")
    }

    /// A missing command is better found before anything has run.
    static func requireCommands(of plan: Plan) throws(UsageError) {
        for (entry, group) in zip(plan.topology.directory.entries, plan.topology.groups) {
            guard let program = group.program?.sample else { continue }
            do {
                _ = try program.executable()
            } catch {
                throw UsageError("the program of '\(entry.name)' (\(program.line)) cannot start: \(error)")
            }
        }
    }
}
