import SquallScenario

/// Bad usage, and the way out.
struct UsageError: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) { self.description = description }
}

struct Option: Hashable {
    /// With its dashes.
    let name: String
    /// What help calls its value. Nil for a switch.
    var value: String?
    let help: String

    static let help: Option = Option(name: "--help", help: "Show this page")
    static let version: Option = Option(name: "--version", help: "Show the version")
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
            let name = parts[0] == "-h" ? Option.help.name : parts[0]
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

    func has(_ option: Option) -> Bool { values[option.name] != nil }

    func all(_ option: Option) -> [String] { values[option.name] ?? [] }

    /// The last value given, converted. `wanted` says what `convert` takes.
    func value<Value>(_ option: Option, _ wanted: String, _ convert: (String) -> Value?) throws(UsageError) -> Value? {
        guard let text = all(option).last else { return nil }
        guard let value = convert(text) else { throw UsageError("\(option.name) takes \(wanted), not '\(text)'") }
        return value
    }

    func count(_ option: Option) throws(UsageError) -> Int? {
        try value(option, "a whole number from 1") { Int($0).flatMap { $0 > 0 ? $0 : nil } }
    }

    /// `I/N`, with the index counting from 0. Without the option, the whole.
    func share(_ option: Option) throws(UsageError) -> (index: Int, count: Int) {
        let share = try value(option, "I/N with I from 1 to N") { text -> (index: Int, count: Int)? in
            let parts = text.split(separator: "/", omittingEmptySubsequences: false).map { Int($0) ?? 0 }
            return parts.count == 2 && parts[0] >= 1 && parts[0] <= parts[1] ? (parts[0] - 1, parts[1]) : nil
        }
        return share ?? (0, 1)
    }
}
