import SquallCore
import SquallModel
import SquallRunner
import SquallScenario

struct Option: Hashable {
    /// With its dashes.
    let name: String
    /// What help calls its value. Nil for a switch.
    var value: String?
    let help: String

    static let help: Option = Option(name: "--help", help: "Show the commands, or after one its options")
    static let version: Option = Option(name: "--version", help: "Show the version")
    static let quiet: Option = Option(name: "--quiet", help: "Show no progress, and no results unless something failed")
    /// Those that every command takes.
    static let universal: [Option] = [help, version]

    var usage: String { name + (value.map { " " + $0 } ?? "") }

    /// Of an assignment. It does not quote what was typed, which may be a secret.
    var misuse: UsageError {
        UsageError("\(name) takes \(value ?? ""); write the name, then '=', with no space or colon")
    }

    var completion: Completion {
        switch value {
        case "DIR": .folders
        case "FILE": .files
        default: name == CheckCommand.protocolName.name ? .words { $0.map(\.name) } : .nothing
        }
    }
}

/// The words after a command: paths, and options as `--name value` or `--name=value`.
struct Arguments {
    private(set) var paths: [String] = []
    /// By the options' names.
    private var values: [String: [String]] = [:]

    init(_ words: ArraySlice<String>, options: [Option]) throws(UsageError) {
        var words = words
        while let word = words.popFirst() {
            if word == "--" {
                paths += words
                return
            }
            guard word.hasPrefix("-"), word != "-" else {
                paths.append(word)
                continue
            }
            let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
            let name = ["-h": Option.help, "-q": .quiet][parts[0]]?.name ?? parts[0]
            guard let option = options.first(where: { $0.name == name }) else {
                throw UsageError("unknown option '\(name)'; \(Spelling.advice(for: name, among: options.map(\.name)))")
            }
            guard let placeholder = option.value else {
                guard parts.count == 1 else { throw UsageError("\(name) takes no value; write it alone") }
                values[name] = []
                continue
            }
            let value = parts.count == 2 ? parts[1] : words.first?.hasPrefix("--") == true ? nil : words.popFirst()
            guard let value, !value.isEmpty else {
                throw UsageError("\(name) needs a value; write \(name) \(placeholder)")
            }
            values[name, default: []].append(value)
        }
    }

    /// For a command whose operand is one of a few names.
    func onlyWord(_ noun: String, among names: [String]) throws(UsageError) -> String {
        guard paths.count == 1 else { throw UsageError("name one \(noun); \(Spelling.advice(for: "", among: names))") }
        guard let name = names.first(where: { $0.lowercased() == paths[0].lowercased() }) else {
            throw UsageError("unknown \(noun) '\(paths[0])'; \(Spelling.advice(for: paths[0], among: names))")
        }
        return name
    }

    /// For a command that only prints.
    func forbidWords() throws(UsageError) {
        if let word = paths.first { throw UsageError("'\(word)' is one word too many; to keep the output, use >") }
    }

    func has(_ option: Option) -> Bool { values[option.name] != nil }

    func all(_ option: Option) -> [String] { values[option.name] ?? [] }

    /// The same arguments in a fixed order and spelling.
    func words(without omitted: [Option]) -> [String] {
        let options = values.filter { !omitted.map(\.name).contains($0.key) }.sorted { $0.key < $1.key }
        return options.flatMap { name, values in values.isEmpty ? [name] : values.map { "\(name)=\($0)" } }
            + (paths.contains { $0.hasPrefix("-") } ? ["--"] : []) + paths
    }

    /// The last value given, converted. `wanted` says what `convert` takes.
    func value<Value>(_ option: Option, _ wanted: String, _ convert: (String) -> Value?) throws(UsageError) -> Value? {
        guard let text = all(option).last else { return nil }
        guard let value = convert(text) else { throw UsageError("\(option.name) takes \(wanted), not '\(text)'") }
        return value
    }

    /// Each value given, split at its first `=`.
    func assignments(_ option: Option) throws(UsageError) -> [(String, String)] {
        try all(option).map { text throws(UsageError) in
            guard let (name, value) = Bytes(text).split(at: "=") else { throw option.misuse }
            // In `secret:VALUE`, the value may have a `=` of its own.
            if let stem = name.split(at: ":")?.before,
                !stem.contains(where: { $0 == "." }) || SecretNames().includes(stem)
            {
                throw option.misuse
            }
            return (name.text, value.text)
        }
    }

    func count(_ option: Option) throws(UsageError) -> Int? {
        try value(option, "a whole number from 1") { Int($0).flatMap { $0 > 0 ? $0 : nil } }
    }
}
