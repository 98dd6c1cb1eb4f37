import SquallCore
import SquallKit

/// `squall manual`: squall(1), drawn from the commands' own descriptions.
enum ManualCommand {
    private static let variables: [(name: String, help: String)] = [
        ("NO_COLOR", "If it is not empty, nothing is coloured. Nothing is in a pipe or a file, either"),
        ("GITHUB_ACTIONS", "If it is true, failures are also printed as annotations"),
    ]

    static let command: Command = Command(
        name: "manual", summary: "Print the man page", operands: "", note: "Read it with squall manual | man -l -.",
        completion: .nothing, options: []
    ) { arguments, _ in
        try arguments.forbidWords()
        Terminal.output.write(page(Squall.commands))
        return .passed
    }

    private static func page(_ commands: [Command]) -> [String] {
        [
            #".TH SQUALL 1 "" "Squall \#(Squall.version)""#, ".SH NAME",
            #"squall \- simulate realtime protocols, and judge their conformance"#, ".SH SYNOPSIS",
            #"\fBsquall\fR COMMAND [ARGUMENTS] [OPTIONS]"#, ".SH DESCRIPTION", escaped(Help.purpose), ".SH COMMANDS",
        ] + commands.flatMap(section) + [".SH OPTIONS"] + items(Option.universal.map { ($0.usage, $0.help) })
            + [".SH EXIT STATUS"] + items(ExitStatus.allCases.map { (String($0.rawValue), $0.meaning) })
            + [".SH ENVIRONMENT"] + items(variables)
    }

    private static func section(_ command: Command) -> [String] {
        [".SS " + escaped(command.usage), escaped(command.summary + "."), escaped(command.note)]
            + items(command.options.map { ($0.usage, $0.help) })
    }

    private static func items(_ items: [(name: String, help: String)]) -> [String] {
        items.flatMap { [".TP", #"\fB"# + escaped($0.name) + #"\fR"#, escaped($0.help)] }
    }

    /// A plain hyphen would be set as one that cannot be pasted into a shell, and a leading dot is a request.
    private static func escaped(_ text: String) -> String {
        #"\&"# + text.map { ["\\": #"\e"#, "-": #"\-"#, "'": #"\(aq"#][$0] ?? String($0) }.joined()
    }
}
