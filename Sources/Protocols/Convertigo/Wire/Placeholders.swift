import SquallCodecs
import SquallCore
import SquallWeb

/// Values that a scenario writes as `{NAME}`. They are put into text that is already parsed, so they stay text.
extension JSON {
    /// A string that is just one placeholder takes its value's type.
    func filled(_ value: (Bytes) -> JSON?) -> JSON {
        switch self {
        case .string(let text):
            let isOne = text.first == UInt8(ascii: "{") && text.last == UInt8(ascii: "}")
            return (isOne ? value(text.slice(1..<text.count - 1)) : nil) ?? .string(text.filled(value))
        case .array(let elements): return .array(elements.map { $0.filled(value) })
        case .object(let members): return .object(members.map { Member($0.key, $0.value.filled(value)) })
        case .null, .bool, .number: return self
        }
    }
}

extension XMLElement {
    func filled(_ value: (Bytes) -> JSON?) -> XMLElement {
        XMLElement(
            name, attributes: attributes.map { Attribute($0.name, $0.value.filled(value)) }, text: text.filled(value),
            children: children.map { $0.filled(value) })
    }
}

extension Bytes {
    /// A name with no value is left as it is.
    func filled(_ value: (Bytes) -> JSON?) -> Bytes {
        replacingNames(between: "{", and: "}") { value($0)?.text }
    }
}
