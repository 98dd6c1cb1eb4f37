import SquallCore
import SquallKit

/// What a shell may offer for a command's operand or an option's value.
enum Completion: Sendable {
    case nothing, files, folders
    case words(@Sendable ([ProtocolDescription]) -> [String])
}

/// `squall completions`
enum CompletionsCommand {
    private static let shells: [String: any Shell.Type] = ["bash": Bash.self, "fish": Fish.self, "zsh": Zsh.self]

    static let command: Command = Command(
        name: "completions", summary: "Print a script that completes Squall's commands in a shell", operands: "SHELL",
        note: "A SHELL is bash, fish or zsh.", completion: .words { _ in shells.keys.sorted() }, options: []
    ) { arguments, protocols in
        let shell = shells[try arguments.onlyWord("shell", among: shells.keys.sorted())]
        Terminal.output.write(shell?.init(protocols: protocols).script(for: Squall.commands) ?? [])
        return .passed
    }
}
