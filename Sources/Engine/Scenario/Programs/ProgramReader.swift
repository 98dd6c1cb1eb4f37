import SquallCore
import SquallModel

/// Reads a node's `program`, `env` and `folder`.
struct ProgramReader {
    let reader: ValueReader
    let keys: Mapping
    let name: String

    /// Nil for a node that has none, or that has errors.
    func program(playing role: Role, count: Int, samples: [Bindings]) -> Deferred<Program>? {
        guard let node = keys["program"] else {
            reader.forbid("env", "folder", in: keys, because: "is for a node with a 'program'; add one, or remove this")
            return nil
        }
        guard role.stance != .roams else {
            return reader.fail("a program has no radio, so it cannot play a \(role.name)", at: node.position)
        }
        guard count <= Limit.programs else {
            return reader.fail("a group has at most \(Limit.programs) programs; lower its count", at: node.position)
        }
        reader.forbid("cpu", in: keys, because: "cannot go with 'program', whose work takes no time; remove it")
        if keys["defects"]?.items.compactMap(reader.text).contains(where: { $0 != "none" }) == true {
            reader.forbid(
                "defects", in: keys, because: "are mistakes of a model, and a program has its own; remove them")
        }
        guard let folder = folder(beside: node) else { return nil }
        let program = reader.deferred(samples, at: node.position) { [keys] reader -> Program? in
            guard let command = Self.command(node, reader), let environment = Self.environment(keys["env"], reader)
            else {
                return nil
            }
            return Program(command: command, environment: environment, folder: folder, at: node.position)
        }
        if let program { requireConsent(to: program.sample) }
        return program
    }

    private func requireConsent(to program: Program) {
        let consent = reader.environment.consent
        guard !consent.allowsAll else { return }
        let variables = program.environment.sorted { $0.key < $1.key }.map { "\($0)=\($1)" }
        let line = (variables + program.command).shellLine
        let advice = "if you trust this scenario, add --allow-programs"
        guard consent.commands[name] != nil else {
            return reader.report("'\(name)' would run this command: \(line); \(advice)", at: program.position)
        }
        // A variable such as LD_PRELOAD runs code too.
        reader.forbid("env", in: keys, because: "would change your command to: \(line); \(advice)")
    }

    /// A path starts from the file that it is written in, as that of a trace does.
    private func folder(beside program: YAMLNode) -> String? {
        let given = keys["folder"]
        guard let path = given == nil ? "." : reader.text(given) else { return nil }
        let file = FilePath(reader.environment.consent.currentFolder).appending((given ?? program).position.file)
        return file.folder.appending(path).normal.text
    }

    private static func command(_ node: YAMLNode, _ reader: ValueReader) -> [String]? {
        guard node.entries == nil, let words = reader.all(node.items, { word($0, reader) }),
            words.first?.isEmpty == false
        else {
            return reader.log.hasErrors
                ? nil
                : reader.fail("expected a command and its arguments, such as [python3, app.py]", at: node.position)
        }
        guard node.scalar == nil || !words[0].contains(" ") else {
            let list = words[0].split(separator: " ").joined(separator: ", ")
            return reader.fail("no shell runs this, so list its words: [\(list)]", at: node.position)
        }
        return words
    }

    private static func environment(_ node: YAMLNode?, _ reader: ValueReader) -> [String: String]? {
        reader.all(reader.namedEntries(node, "{LOG_LEVEL: debug}")) { entry -> (String, String)? in
            guard !entry.key.isEmpty, !entry.key.contains(where: "=\0".contains) else {
                return reader.fail("'\(entry.key)' cannot name a variable; write NAME: value", at: entry.position)
            }
            return word(entry.value, reader).map { (entry.key, $0) }
        }.map { Dictionary($0) { _, later in later } }
    }

    private static func word(_ node: YAMLNode, _ reader: ValueReader) -> String? {
        reader.scalar(node) { text throws(ParseError) in
            guard !text.utf8.contains(0) else { throw ParseError("a program cannot be given a zero byte; remove it") }
            return text
        }
    }
}
