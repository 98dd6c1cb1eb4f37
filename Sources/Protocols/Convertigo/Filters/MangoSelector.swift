import SquallCodecs
import SquallCore

/// A condition on documents in CouchDB's Mango language, as in `{"age": {"$gte": 18}}`.
///
/// Each of its tests looks at each value of a document at most once, so its size bounds its cost.
indirect enum MangoSelector {
    case all([MangoSelector])
    case any([MangoSelector])
    case not(MangoSelector)
    /// A field that is missing fails a negated test too, unless the test asks for just that.
    case field(path: [Bytes], MangoTest, isNegated: Bool)

    init(_ json: JSON) throws(CouchError) {
        guard let members = json.members else { throw .badRequest("Selector error: expected a JSON object") }
        guard json.fits(depth: Draft.depthLimit) else { throw .badRequest("The selector is nested too deeply") }
        var reader = MangoReader()
        self = members.isEmpty ? .all([]) : try reader.selector(json, at: MangoReader.Place())
        if case .field([], _, _) = self { throw .badRequest("One or more conditions is missing a field name.") }
    }

    func matches(_ value: JSON) throws(CouchError) -> Bool {
        switch self {
        case .all(let parts): return try !Self.isAny(of: parts) { part throws(CouchError) in try !part.matches(value) }
        case .any(let parts):
            guard !parts.isEmpty else { return true }
            return try Self.isAny(of: parts) { part throws(CouchError) in try part.matches(value) }
        case .not(let inner): return try !inner.matches(value)
        case .field(let path, let test, let isNegated):
            var field = value
            for step in path {
                guard let next = field[step: step] else {
                    // A path that leads through anything but an object is not even missing.
                    guard case .exists(let isWanted) = test, field.members != nil else { return false }
                    return isWanted == isNegated
                }
                field = next
            }
            return try test.isPassed(by: field) != isNegated
        }
    }

    /// As `contains(where:)`, which would lose the error's type.
    static func isAny<Item>(of items: [Item], _ test: (Item) throws(CouchError) -> Bool) throws(CouchError) -> Bool {
        for item in items where try test(item) { return true }
        return false
    }
}
