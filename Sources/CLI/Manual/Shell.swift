import SquallCore

/// Spells the commands' descriptions in one shell's language of completion.
protocol Shell: SendableMetatype {
    init(protocols: [ProtocolDescription])
    func script(for commands: [Command]) -> [String]
}

struct Bash: Shell {
    let protocols: [ProtocolDescription]

    func script(for commands: [Command]) -> [String] {
        let first = commands.map(\.name) + Option.universal.map(\.name)
        let cases = commands.flatMap { command in
            command.options.filter { $0.value != nil }.map {
                "\(command.name):\($0.name):*) \(offer($0.completion)) ;;"
            }
                + [
                    "\(command.name):*:-*) \(offer(command.allOptions.map(\.name))) ;;",
                    "\(command.name):*) \(offer(command.completion)) ;;",
                ]
        }
        return [
            "_squall() {", "    local word=$2 before=$3 how=()", "    # Bash splits --out=DIR into three words.",
            "    [[ $word == = ]] && word=", "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}",
            "    case ${COMP_WORDS[1]}:$before:$word in",
        ] + cases.map { "        " + $0 } + [
            "    esac", "    ((COMP_CWORD == 1)) && \(offer(first))", "    COMPREPLY=()",
            #"    ((${#how[@]})) || return 0"#, "    [[ $how == -W ]] || compopt -o filenames 2>/dev/null",
            #"    mapfile -t COMPREPLY < <(compgen "${how[@]}" -- "$word")"#, "}", "complete -F _squall squall",
        ]
    }

    private func offer(_ words: [String]) -> String { "how=(-W \(words.shellLine.shellQuoted))" }

    private func offer(_ completion: Completion) -> String {
        switch completion {
        case .nothing: "how=()"
        case .files: "how=(-f)"
        case .folders: "how=(-d)"
        case .words(let words): offer(words(protocols))
        }
    }
}

struct Zsh: Shell {
    let protocols: [ProtocolDescription]

    func script(for commands: [Command]) -> [String] {
        let first = commands.map { "\($0.name):\($0.summary)" } + Option.universal.map { "\($0.name):\($0.help)" }
        let cases = commands.map { command in
            let specifications = command.allOptions.map(specification) + ["*: :" + action(command.completion)]
            return "    \(command.name)) _arguments \(specifications.shellLine) ;;"
        }
        return [
            "#compdef squall", "if ((CURRENT == 2)); then", "    local -a first=(\(first.shellLine))",
            "    _describe command first", "    return", "fi", "shift words", "((CURRENT--))", "case $words[1] in",
        ] + cases + ["esac"]
    }

    private func specification(_ option: Option) -> String {
        func escaped(_ text: String) -> String { text.map { #"\[]:"#.contains($0) ? "\\\($0)" : String($0) }.joined() }
        guard let value = option.value else { return "\(option.name)[\(escaped(option.help))]" }
        return "*\(option.name)=[\(escaped(option.help))]:\(escaped(value)):\(action(option.completion))"
    }

    private func action(_ completion: Completion) -> String {
        switch completion {
        case .nothing: " "
        case .files: "_files"
        case .folders: "_files -/"
        case .words(let words): "(\(words(protocols).shellLine))"
        }
    }
}

struct Fish: Shell {
    let protocols: [ProtocolDescription]

    func script(for commands: [Command]) -> [String] {
        let first = commands.map { ["-a", $0.name, "-d", $0.summary] } + Option.universal.map(words)
        let later = commands.flatMap { command in
            ([offer(command.completion)] + command.allOptions.map(words)).map {
                ["-n", "contains -- \(command.name) (commandline -opc)[2]"] + $0
            }
        }
        return ([["-f"]] + first.map { ["-n", "__fish_use_subcommand"] + $0 } + later).map {
            "complete -c squall " + $0.shellLine
        }
    }

    private func words(_ option: Option) -> [String] {
        ["-l", String(option.name.dropFirst(2)), "-d", option.help]
            + (option.value == nil ? [] : ["-r"] + offer(option.completion))
    }

    private func offer(_ completion: Completion) -> [String] {
        switch completion {
        case .nothing: ["-f"]
        case .files: ["-F"]
        case .folders: ["-f", "-a", "(__fish_complete_directories)"]
        case .words(let words): ["-f", "-a", words(protocols).shellLine]
        }
    }
}
