import SquallCodecs
import SquallCore

/// The pieces of a JSON Schema, draft 7. An editor types a scalar by its look and the reader by its key, and any scalar may
/// hold a `$`, so each piece allows all the spellings that the reader takes.
enum Shape {
    static let anything: JSON = .object([])
    static let text: JSON = ["type": JSON(["string", "number", "boolean", "null"])]
    static let variable: JSON = matching(#"\$"#)
    static let flag: JSON = either([["type": "boolean"], matching(anyCase: ValueReader.flags.keys.sorted()), variable])

    private static var decimal: String { #"[-+]?[0-9.]+([eE][-+]?[0-9]+)?"# }

    static func matching(_ pattern: String) -> JSON { ["type": "string", "pattern": JSON(pattern)] }

    static func either(_ shapes: [JSON]) -> JSON {
        let distinct = shapes.reduce(into: [JSON]()) { if !$0.contains($1) { $0.append($1) } }
        return distinct.count == 1 ? distinct[0] : ["anyOf": .array(distinct)]
    }

    static func number(isWhole: Bool = false, atLeast least: JSON? = nil, atMost most: JSON? = nil) -> JSON {
        either([
            JSON(members: ["type": isWhole ? "integer" : "number", "minimum": least, "maximum": most]),
            matching(#"\$|^\#(decimal)$"#),
        ])
    }

    static func count(from least: Int) -> JSON { number(isWhole: true, atLeast: JSON(least)) }

    static func quantity(_ dimension: Dimension) -> JSON {
        let units = dimension.factors.keys.sorted().map { $0.map(anyCase).joined(separator: #"\s*"#) }
        return matching(#"\$|^\s*\#(decimal)\s*(\#(units.joined(separator: "|")))\s*$"#)
            .adding("examples", JSON(dimension.usual.map { "1" + $0 }))
    }

    static func choice(_ names: [String]) -> JSON {
        let names = names.distinct
        guard !names.isEmpty else { return variable }
        let typed = names.compactMap { Int($0).map { JSON($0) } ?? ValueReader.flags[$0].map(JSON.bool) }
        return either([["enum": .array(names.map { JSON($0) } + typed)], matching(anyCase: names), variable])
    }

    static func list(of item: JSON) -> JSON { ["type": JSON(["array", "null"]), "items": item] }

    static func pair(of item: JSON) -> JSON {
        ["type": "array", "items": item, "minItems": JSON(2), "maxItems": JSON(2)]
    }

    static func oneOrList(of item: JSON) -> JSON { either([item, list(of: item)]) }

    /// Its keys are the author's own.
    static func named(_ value: JSON) -> JSON { ["type": JSON(["object", "null"]), "additionalProperties": value] }

    /// A mapping with no keys but the reader's. Those that `shapes` leaves out take `rest`.
    static func mapping(_ keys: [String], _ shapes: [String: JSON] = [:], rest: JSON = text) -> JSON {
        let properties = keys.distinct.map { JSON.Member(Bytes($0), shapes[$0] ?? rest) }
        return [
            "type": JSON(["object", "null"]), "properties": .object(properties), "additionalProperties": .bool(false),
        ]
    }

    /// Applies `shape` to a mapping whose `key` has this name.
    static func when(_ key: String, is name: String, _ shape: JSON) -> JSON {
        [
            "if": [
                "type": "object", "required": JSON([key]), "properties": [Bytes(key): matching(anyCase: [name])],
            ], "then": shape,
        ]
    }

    private static func matching(anyCase names: [String]) -> JSON {
        matching(#"^\s*(\#(names.map { $0.map(anyCase).joined() }.joined(separator: "|")))\s*$"#)
    }

    /// JSON Schema's patterns have no flags.
    private static func anyCase(_ character: Character) -> String {
        if character.isCased { return "[\(character.lowercased())\(character.uppercased())]" }
        return (#"\^$.|?*+()[]{}"#.contains(character) ? "\\" : "") + String(character)
    }
}

extension JSON {
    func adding(_ key: Bytes, _ value: JSON) -> JSON { .object((members ?? []) + [Member(key, value)]) }
}
