import SquallCore
import SquallRunner
import SquallScenario

/// `squall explain`: the reference, drawn from the protocols' descriptions.
enum ExplainCommand {
    private static let markdown: Option = Option(
        name: "--markdown", help: "Describe a whole protocol, as a page of Markdown")

    static let command: Command = Command(
        name: "explain", summary: "Describe roles, options, actions, events, rules and defects", operands: "[TOPIC]",
        note: "A TOPIC is a protocol, a role, rules, defects, or the name of an option, action, event, rule or defect.",
        completion: .words { $0.flatMap(Reference.pages).flatMap(\.topics).distinct }, options: [markdown]
    ) { arguments, protocols in
        guard !arguments.has(markdown) else {
            let name = try arguments.onlyWord("protocol", among: protocols.map(\.name))
            Terminal.output.write(protocols.filter { $0.name == name }.flatMap(MarkdownReference.page))
            return .passed
        }
        guard arguments.paths.count <= 1 else {
            throw UsageError("explain takes one topic, such as \(protocols[0].name).client")
        }
        let pages = protocols.flatMap(Reference.pages)
        guard let topic = arguments.paths.first else {
            Terminal.output.write(Reference.index(protocols))
            return .passed
        }
        let found = pages.filter { $0.topics.contains(topic.lowercased()) }
        guard !found.isEmpty else {
            let nearest = Spelling.nearest(to: topic, among: pages.flatMap(\.topics))
            throw UsageError(
                "unknown topic '\(topic)'; " + (nearest.map { "did you mean '\($0)'?" } ?? "squall explain lists them"))
        }
        Terminal.output.write(Array(found.map(\.lines).joined(separator: [""])))
        return .passed
    }
}
