/// The pages of `--help`, drawn from the commands' own descriptions.
enum Help {
    private static let statuses: String = "Exit status: 0 all passed, 1 something failed, 2 bad usage or input."

    static func overview(_ commands: [Command]) -> [String] {
        [
            "Squall replays scenarios on a deterministic simulator of realtime protocols.", "",
            "Usage: squall COMMAND [ARGUMENTS] [OPTIONS]", "",
        ]
            + table(
                commands.map { ($0.name, $0.summary) } + [
                    ("--help", "Show this page; after a command, its options"), ("--version", "Show the version"),
                ])
            + ["", statuses]
    }

    static func page(_ command: Command) -> [String] {
        let rows = (command.options + [.help]).map { ($0.name + ($0.value.map { " " + $0 } ?? ""), $0.help) }
        return [
            command.summary + ".", "", "Usage: squall \(command.name) \(command.operands) [OPTIONS]", "",
            command.note, "",
        ]
            + table(rows) + ["", statuses]
    }

    private static func table(_ rows: [(String, String)]) -> [String] {
        rows.map { [$0, $1] }.aligned.map { "  " + $0 }
    }
}
