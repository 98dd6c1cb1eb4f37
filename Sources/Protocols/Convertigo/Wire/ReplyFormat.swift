import SquallCodecs
import SquallCore

enum ReplyFormat: String, CaseIterable, SettingValue {
    case json, xml

    /// What follows the endpoint.
    var path: Bytes { self == .json ? "/.json" : "/.pxml" }

    /// An XML reply as the server would have given it in JSON, with its root.
    func read(_ body: Bytes) throws(CallError) -> JSON {
        do {
            guard self == .xml else { return try JSON(parsing: body) }
            let root = try XMLElement(parsing: body)
            return .object([JSON.Member(root.name, root.json(typed: true))])
        } catch {
            let flaw = (error as? XMLError).map { ": " + $0.description } ?? ""
            throw CallError("malformed", "the reply is not \(rawValue.uppercased())\(flaw)")
        }
    }
}

/// A server makes every reply as XML, and turns that into JSON.
extension XMLElement {
    private static let keyAttribute: Bytes = "originalKeyName"

    /// The elements for one member of an object. With types they turn back into just that member.
    static func elements(_ key: Bytes, _ value: JSON, typed: Bool) -> [XMLElement] {
        if !typed, let items = value.elements { return items.flatMap { elements(key, $0, typed: false) } }
        var element = XMLElement(name(for: key))
        if element.name != key { element.attributes.append(Attribute(keyAttribute, key)) }
        let type: Bytes?
        switch value {
        case .string(let text): (type, element.text) = (nil, text)
        case .null: type = "null"
        case .bool: (type, element.text) = ("boolean", value.text)
        case .number: (type, element.text) = (value.integer == nil ? "double" : "integer", value.text)
        case .array(let items):
            (type, element.children) = ("array", items.flatMap { elements("item", $0, typed: true) })
        case .object(let members):
            (type, element.children) = ("object", members.flatMap { elements($0.key, $0.value, typed: typed) })
        }
        if typed, let type { element.attributes.append(Attribute("type", type)) }
        return [element]
    }

    func json(typed: Bool) -> JSON {
        let type = typed ? self[attribute: "type"] : nil
        let value = type.flatMap(value(ofType:))
        let others = attributes.filter { $0.name != Self.keyAttribute && ($0.name != "type" || value == nil) }
        let plain = value ?? (children.isEmpty ? .string(text) : .object(members(typed: typed)))
        guard !others.isEmpty, plain.elements == nil else { return plain }
        let content = plain.members ?? (plain == "" ? [] : [JSON.Member("text", plain)])
        return .object(content + [JSON.Member("attr", .object(others.map { JSON.Member($0.name, .string($0.value)) }))])
    }

    /// Children of one name become an array.
    func members(typed: Bool) -> [JSON.Member] {
        let keys = children.map { $0[attribute: Self.keyAttribute] ?? $0.name }
        let namesakes = Dictionary(grouping: children.indices) { keys[$0] }
        return keys.distinct.map { key in
            let values = namesakes[key, default: []].map { children[$0].json(typed: typed) }
            return JSON.Member(key, values.count == 1 ? values[0] : .array(values))
        }
    }

    private func value(ofType type: Bytes) -> JSON? {
        switch type {
        case "string": .string(text)
        case "null": .null
        case "boolean": .bool(text.trimmed == "true")
        case "number", "integer", "long", "float", "double":
            text.trimmed.isJSONNumber ? .number(text.trimmed.text) : nil
        case "array": .array(children.map { $0.json(typed: true) })
        case "object": .object(members(typed: true))
        default: nil
        }
    }

    /// The result of an `fs://` verb, for a call that asks for XML.
    init(localResult: JSON) {
        func element(_ name: Bytes, _ value: JSON) -> XMLElement {
            if let items = value.elements { return XMLElement(name, children: items.map { element("item", $0) }) }
            guard let members = value.members else { return XMLElement(name, text: value == .null ? "" : value.text) }
            return XMLElement(
                name,
                children: members.sorted { $0.key < $1.key }.map { member in
                    guard name == "_attachments" else { return element(Self.name(for: member.key), member.value) }
                    let named = [JSON.Member("name", .string(member.key))] + (member.value.members ?? [])
                    return element("attachment", .object(named))
                })
        }
        self.init("document", children: [element("couchdb_output", localResult)])
    }
}
