import SquallCodecs
import SquallCore

/// How reports spell their figures, and reading them back.
extension JSON {
    /// Null for a metric that has no value, and `"inf"` for an infinite one.
    package init(reading: Double?) { self = reading.map { $0.isFinite ? JSON($0) : "inf" } ?? .null }

    /// The values of a series, with null where it has none.
    init(column: [Double?]) { self = .array(column.map { $0.map { JSON($0) } ?? .null }) }

    init(passed: Bool) { self = passed ? "passed" : "failed" }

    package var reading: Double? {
        if case .number(let digits) = self { Double(decimal: digits) } else { self == "inf" ? .infinity : nil }
    }

    /// The object with this member replaced in its place, or else added.
    package func setting(_ key: Bytes, to value: JSON) -> JSON {
        let (members, member) = (members ?? [], Member(key, value))
        return .object(self[named: key] == nil ? members + [member] : members.map { $0.key == key ? member : $0 })
    }

    func removing(_ keys: Bytes...) -> JSON { .object((members ?? []).filter { !keys.contains($0.key) }) }

    func keeping(_ keys: Bytes...) -> JSON { .object((members ?? []).filter { keys.contains($0.key) }) }

    /// The object with each element of this list changed, if it has the list.
    func mapping(_ key: Bytes, _ change: (JSON) -> JSON) -> JSON {
        self[named: key]?.elements.map { setting(key, to: .array($0.map(change))) } ?? self
    }
}

/// A member that is missing, or of another type, reads as empty.
extension JSON? {
    package var words: String { self?.string?.text ?? "" }
    package var list: [JSON] { self?.elements ?? [] }
    package var entries: [(name: String, value: JSON)] { self?.members?.map { ($0.key.text, $0.value) } ?? [] }
    package var texts: [String] { list.map(\.text.text) }
    package var seed: UInt64? { flatMap { UInt64($0.text.text) } }

    /// Nil unless it is a list, and every element can be read.
    package func all<Value>(_ read: (JSON) -> Value?) -> [Value]? {
        let values = list.compactMap(read)
        return values.count == self?.elements?.count ? values : nil
    }
}
