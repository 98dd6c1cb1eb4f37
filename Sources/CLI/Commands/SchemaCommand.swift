import SquallCodecs
import SquallCore
import SquallScenario

/// `squall schema`
enum SchemaCommand {
    static let command: Command = Command(
        name: "schema", summary: "Print a JSON Schema of scenarios, for editors", operands: "",
        note: "It knows keys, names and units. What depends on other parts of a file is left to validate.",
        completion: .nothing, options: []
    ) { arguments, protocols in
        try arguments.forbidWords()
        Terminal.output.write(ScenarioSchema(protocols).document.encoded(pretty: true).text + "\n")
        return .passed
    }
}
