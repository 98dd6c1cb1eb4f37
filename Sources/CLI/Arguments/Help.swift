/// The pages of `--help`, drawn from the commands' own descriptions.
enum Help {
    static let purpose: String = "Squall replays scenarios on a deterministic simulator of realtime protocols."
    private static let statuses: String =
        "Exit status: " + ExitStatus.allCases.map { "\($0.rawValue) \($0.meaning)" }.joined(separator: ", ") + "."

    static func overview(_ commands: [Command]) -> [String] {
        [purpose, "", "Usage: squall COMMAND [ARGUMENTS] [OPTIONS]", ""]
            + table(commands.map { ($0.name, $0.summary) } + Option.universal.map { ($0.name, $0.help) })
            + ["", statuses]
    }

    static func page(_ command: Command) -> [String] {
        [command.summary + ".", "", "Usage: " + command.usage, "", command.note, ""]
            + table((command.options + [.help]).map { ($0.usage, $0.help) }) + ["", statuses]
    }

    private static func table(_ rows: [(String, String)]) -> [String] {
        rows.map { [$0, $1] }.aligned.map { "  " + $0 }
    }
}
