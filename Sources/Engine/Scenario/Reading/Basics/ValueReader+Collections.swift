import SquallCodecs
import SquallCore

/// Mappings and lists.
extension ValueReader {
    func mapping(_ node: YAMLNode, _ subject: String, keys: [String]) -> Mapping? {
        guard !log.hasGivenUp else { return nil }
        guard node.entries != nil || node.isBlank else {
            return fail("expected \(subject) here, written as {\(keys.first ?? "key"): ...}", at: node.position)
        }
        var mapping = Mapping(node: node, subject: subject)
        let entries = node.entries ?? []
        for (index, entry) in entries.enumerated() where !keys.contains(entry.key) && !log.hasGivenUp {
            let isTailOfValue =
                entry.value.isBlank && index > 0 && entries[index - 1].position.line == entry.position.line
            let advice =
                if entry.key.contains(":") {
                    "put a space after the colon"
                } else if isTailOfValue {
                    "if it is part of '\(entries[index - 1].key)', put quotes round that whole value"
                } else {
                    Spelling.advice(for: entry.key, among: keys.distinct)
                }
            report("unknown key '\(entry.key)' in \(subject); \(advice)", at: entry.position)
            let meant = Spelling.nearest(to: String(entry.key.prefix { $0 != ":" }), among: keys)
            if let meant { mapping.misspelt.insert(meant) }
        }
        return mapping
    }

    func require(_ key: String, in mapping: Mapping, _ example: String) -> YAMLNode? {
        if mapping[key] == nil, !mapping.misspelt.contains(key) {
            report("\(mapping.subject) needs '\(key)'; add \(key): \(example)", at: mapping.node.position)
        }
        return mapping[key]
    }

    /// Reports each of `keys` that is there.
    func forbid(_ keys: String..., in mapping: Mapping, because reason: @autoclosure () -> String) {
        for key in keys {
            if let position = mapping.position(of: key) { report("'\(key)' \(reason())", at: position) }
        }
    }

    /// The entries of a mapping whose keys are the author's own names.
    func namedEntries(_ node: YAMLNode?, _ example: String) -> [YAMLNode.Entry] {
        guard let node, !node.isBlank else { return [] }
        return node.entries ?? fail("expected names here, written as \(example)", at: node.position) ?? []
    }

    func list(_ node: YAMLNode?) -> [YAMLNode] {
        guard let node, !node.isBlank else { return [] }
        return node.elements ?? fail("expected a list here; start each item with '- '", at: node.position) ?? []
    }

    /// Reports the first item that is too many.
    func isWithin<Item>(_ limit: Int, _ items: [Item], _ noun: String, at position: (Item) -> SourcePosition) -> Bool {
        guard items.count > limit else { return true }
        report("there are \(items.count) \(noun); the most is \(limit)", at: position(items[limit]))
        return false
    }

    /// Reads every item, so that each can report its errors, and returns the values if none had any.
    func all<Item, Value>(_ items: [Item], _ read: (Item) -> Value?) -> [Value]? {
        let values = items.compactMap(read)
        return values.count == items.count ? values : nil
    }

    func pair(_ node: YAMLNode?, _ example: String) -> (YAMLNode, YAMLNode)? {
        guard let node else { return nil }
        guard let elements = node.elements, elements.count == 2 else {
            return fail("expected two values here, such as \(example)", at: node.position)
        }
        return (elements[0], elements[1])
    }

    /// A value as it was written, with its parameters filled in.
    func words(_ node: YAMLNode?) -> String {
        switch node?.content {
        case .scalar(let text, _): Template.isLiteral(text) ? text : ValueReader(environment).text(node) ?? text
        case .sequence(let elements): "[" + elements.map(words).joined(separator: ", ") + "]"
        case .mapping(let entries): "{" + entries.map { "\($0.key): \(words($0.value))" }.joined(separator: ", ") + "}"
        case nil: ""
        }
    }

    /// Text as it is, or a structure as JSON text.
    func content(_ node: YAMLNode) -> String? { node.scalar == nil ? json(node)?.encoded().text : text(node) }

    /// Unquoted `true`, `false`, `null` and JSON numbers are typed. All else is text.
    private func json(_ node: YAMLNode) -> JSON? {
        switch node.content {
        case .scalar(_, let isPlain):
            guard !node.isBlank else { return .null }
            guard let text = text(node).map({ Bytes($0) }) else { return nil }
            let isTyped = isPlain && (["true", "false", "null"].contains(text) || text.isJSONNumber)
            return isTyped ? try? JSON(parsing: text) : .string(text)
        case .sequence(let elements):
            return all(elements, json).map(JSON.array)
        case .mapping(let entries):
            return all(entries) { entry in json(entry.value).map { JSON.Member(Bytes(entry.key), $0) } }.map(
                JSON.object)
        }
    }
}
