import SquallCodecs
import SquallCore

/// Reads a selector. As CouchDB does, it moves field names and negations down to the tests, which decides what a
/// missing field matches.
struct MangoReader {
    /// What the enclosing operators and names have said.
    struct Place {
        var path: [Bytes] = []
        var isNegated: Bool = false
        /// Within `$elemMatch` and its like, CouchDB leaves a negation where it stands.
        var isInElement: Bool = false
    }

    private static var partLimit: Int { 2000 }
    private static var relations: [Bytes: (Bytes, Bytes) -> Bool] {
        ["$eq": (==), "$ne": (!=), "$lt": (<), "$lte": (<=), "$gt": (>), "$gte": (>=)]
    }

    private var parts: Int = 0

    mutating func selector(_ json: JSON, at place: Place) throws(CouchError) -> MangoSelector {
        parts += 1
        guard parts <= Self.partLimit else {
            throw .badRequest("The selector has over \(Self.partLimit) parts; use $in for a long list")
        }
        guard let members = json.members, let first = members.first else {
            return try operation("$eq", json, at: place)
        }
        guard members.count == 1 else { return try operation("$and", .array(members.map { .object([$0]) }), at: place) }
        if first.key.first == UInt8(ascii: "$") { return try operation(first.key, first.value, at: place) }
        var inner = place
        inner.path += Self.steps(in: first.key)
        guard !inner.path.contains(Bytes()), inner.path.count <= Draft.depthLimit else {
            throw .badRequest("Invalid field name: \(first.key)")
        }
        return try selector(first.value, at: inner)
    }

    private mutating func operation(_ name: Bytes, _ argument: JSON, at place: Place) throws(CouchError)
        -> MangoSelector
    {
        switch (name, argument) {
        case ("$and", .array(let list)), ("$or", .array(let list)):
            var selectors: [MangoSelector] = []
            for json in list { selectors.append(try selector(json, at: place)) }
            return (name == "$and") != place.isNegated ? .all(selectors) : .any(selectors)
        case ("$nor", .array): return try negation(of: ["$or": argument], at: place)
        case ("$not", .object): return try negation(of: argument, at: place)
        default:
            let test = try test(name, argument, order: place.path == ["_id"] ? .ids : .keys)
            return .field(path: place.path, test, isNegated: place.isNegated != (name == "$nin"))
        }
    }

    private mutating func negation(of json: JSON, at place: Place) throws(CouchError) -> MangoSelector {
        guard !place.isInElement else { return .not(try selector(json, at: place)) }
        return try selector(json, at: Place(path: place.path, isNegated: !place.isNegated))
    }

    private mutating func test(_ name: Bytes, _ argument: JSON, order: MangoTest.Order) throws(CouchError) -> MangoTest
    {
        if let relation = Self.relations[name] { return .compares(relation, order.sortKey(of: argument), order) }
        let element = Place(isInElement: true)
        switch (name, argument) {
        case ("$in", .array(let list)), ("$nin", .array(let list)): return .isAmong(Set(list.map(order.sortKey)), order)
        case ("$all", .array(let list)): return .hasAll(list, keys: Set(list.map(Collation.sortKey)))
        case ("$exists", .bool(let isWanted)): return .exists(isWanted)
        case ("$type", .string(let type)): return .hasType(type)
        case ("$elemMatch", .object): return .anyElement(try selector(argument, at: element))
        case ("$allMatch", .object): return .everyElement(try selector(argument, at: element))
        case ("$keyMapMatch", .object): return .anyKey(try selector(argument, at: element))
        case ("$size", .number):
            if let count = argument.integer, count >= 0 { return .hasSize(count) }
        case ("$mod", .array(let pair)) where pair.count == 2:
            if let divisor = pair[0].integer, divisor != 0, let remainder = pair[1].integer {
                return .leaves(remainder: remainder, divisor: divisor)
            }
        case ("$regex", .string(let source)):
            if let pattern = Pattern(source) { return .contains(pattern) }
        default: break
        }
        throw .badRequest("The operator \(name) is not served, or not with the argument \(argument.encoded())")
    }

    /// Dots divide a name, unless a backslash comes first.
    private static func steps(in name: Bytes) -> [Bytes] {
        var steps: [[UInt8]] = [[]]
        var isEscaped = false
        for byte in name {
            if byte == ".", !isEscaped {
                steps.append([])
            } else if byte != "\\" {
                steps[steps.count - 1].append(byte)
            }
            isEscaped = byte == "\\"
        }
        return steps.map { Bytes($0) }
    }
}
