import SquallCodecs
import SquallCore
import SquallModel

/// Reads `event` and `where`, which triggers and expectations share.
struct PatternReader {
    let reader: ValueReader

    private var environment: Environment { reader.environment }

    func pattern(_ keys: Mapping, seenBy nodes: NodeSet) -> EventPattern? {
        // Only nodes whose own errors have been reported can leave nobody.
        guard !nodes.isEmpty else { return nil }
        let types = environment.directory.groups(in: nodes).flatMap { environment.casting[$0].role.events }
        let name = reader.require("event", in: keys, "message")
        if let name, !types.contains(where: { $0.name == name.scalar }),
            let role = environment.casts.map(\.role).first(where: { $0.events.contains { $0.name == name.scalar } })
        {
            return reader.fail(
                "none of these nodes has the event '\(name.scalar ?? "")'; select a \(role.name)", at: name.position)
        }
        guard let type = reader.choice(name, "event", among: types.map { ($0.name, $0) }) else { return nil }

        let conditions = reader.all(reader.namedEntries(keys["where"], "{to: connected}")) {
            entry -> EventPattern.Condition? in
            let key = YAMLNode(content: .scalar(entry.key, isPlain: true), position: entry.position)
            guard let path = fieldPath(key, in: type) else { return nil }
            guard entry.value.entries == nil else {
                return reader.fail(
                    "reach into a field with a dotted path, such as \(entry.key).count", at: entry.value.position)
            }
            guard entry.value.elements?.isEmpty != true else {
                return reader.fail("an empty list matches nothing; give some choices", at: entry.value.position)
            }
            return reader.all(entry.value.elements ?? [entry.value]) { test($0, of: path) }.map {
                EventPattern.Condition(path, choices: $0)
            }
        }
        return conditions.map { EventPattern(type, conditions: $0) }
    }

    func fieldPath(_ node: YAMLNode?, in type: EventType) -> FieldPath? {
        reader.scalar(node) { text throws(ParseError) in try Self.fieldPath(text, in: type) }
    }

    static func fieldPath(_ text: String, in type: EventType) throws(ParseError) -> FieldPath {
        guard let path = FieldPath(text, in: type) else {
            let advice = Spelling.advice(for: String(text.prefix { $0 != "." }), among: type.fields.map(\.name))
            throw ParseError("unknown field '\(text)' of the event '\(type.name)'; \(advice)")
        }
        return path
    }

    /// A value of the field as events spell it.
    static func fieldValue(_ text: String, of path: FieldPath) throws(ParseError) -> Bytes {
        guard case .choice(let names) = path.field.form else { return Bytes(text) }
        return Bytes(try ValueReader.choose(text, "value", among: names.map { ($0, $0) }))
    }

    private func test(_ node: YAMLNode, of path: FieldPath) -> EventPattern.Test? {
        reader.scalar(node) { text throws(ParseError) in
            // JSON has many spellings of one number.
            if !path.members.isEmpty, case .scalar(_, isPlain: true) = node.content, text.count <= 15,
                Bytes(text).isJSONNumber, let number = Double(decimal: text)
            {
                return .compares(Bound(.equal, number))
            }
            guard let (comparison, operand) = Comparison.leading(text) else {
                return .equals(try Self.fieldValue(text, of: path))
            }
            if let limit = Double(decimal: operand) { return .compares(Bound(comparison, limit)) }
            switch comparison {
            case .equal: return .equals(try Self.fieldValue(operand, of: path))
            case .unequal: return .differs(try Self.fieldValue(operand, of: path))
            case .atMost, .atLeast, .below, .above:
                throw ParseError(
                    "'\(comparison.rawValue)' compares with a plain number; to match this text, write \"== \(text)\"")
            }
        }
    }
}

extension Comparison {
    /// The operator that a text starts with, and what follows it.
    static func leading(_ text: some StringProtocol) -> (comparison: Comparison, operand: String)? {
        allCases.first { text.hasPrefix($0.rawValue) }.map { ($0, text.dropFirst($0.rawValue.count).trimmed) }
    }
}
