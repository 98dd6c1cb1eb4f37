import SquallCodecs
import SquallCore

/// What one operator of a selector asks of a value.
enum MangoTest {
    /// Ids are compared as bytes, and all other values as the keys of views are.
    enum Order {
        case ids, keys

        func sortKey(of value: JSON) -> Bytes {
            guard self == .ids else { return Collation.sortKey(of: value) }
            // An id comes after any value that is no string.
            return value.string.map { "-\($0)" } ?? Bytes()
        }
    }

    /// The relation holds between the value's sort key and this one.
    case compares((Bytes, Bytes) -> Bool, Bytes, Order)
    /// The value, or an element of it, has one of these sort keys.
    case isAmong(Set<Bytes>, Order)
    case hasAll([JSON], keys: Set<Bytes>)
    case exists(Bool)
    case hasType(Bytes)
    case hasSize(Int)
    case leaves(remainder: Int, divisor: Int)
    case contains(Pattern)
    case anyElement(MangoSelector)
    case everyElement(MangoSelector)
    case anyKey(MangoSelector)

    func isPassed(by value: JSON) throws(CouchError) -> Bool {
        func isAny(_ values: [JSON]?, _ selector: MangoSelector) throws(CouchError) -> Bool {
            try MangoSelector.isAny(of: values ?? []) { value throws(CouchError) in try selector.matches(value) }
        }
        switch self {
        case .compares(let relation, let key, let order): return relation(order.sortKey(of: value), key)
        case .isAmong(let keys, let order):
            return (value.elements ?? [value]).contains { keys.contains(order.sortKey(of: $0)) }
        case .hasAll(let wanted, let keys):
            guard let elements = value.elements, !wanted.isEmpty else { return false }
            return wanted == [value] || keys.isSubset(of: Set(elements.map(Collation.sortKey)))
        case .exists(let isWanted): return isWanted
        case .hasType(let name): return value.typeName == name
        case .hasSize(let count): return value.elements?.count == count
        case .leaves(let remainder, let divisor):
            return value.integer?.remainderReportingOverflow(dividingBy: divisor).partialValue == remainder
        case .contains(let pattern): return try value.string.map(pattern.isFound) ?? false
        case .anyElement(let selector): return try isAny(value.elements, selector)
        case .everyElement(let selector):
            guard value.elements?.isEmpty == false else { return false }
            return try !isAny(value.elements, .not(selector))
        case .anyKey(let selector): return try isAny(value.members?.map { .string($0.key) }, selector)
        }
    }
}

extension JSON {
    fileprivate var typeName: Bytes {
        switch self {
        case .null: "null"
        case .bool: "boolean"
        case .number: "number"
        case .string: "string"
        case .array: "array"
        case .object: "object"
        }
    }
}
