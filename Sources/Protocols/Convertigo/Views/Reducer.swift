import SquallCodecs
import SquallCore

/// Reduce functions: CouchDB's own, or JavaScript that gets each group in one call.
enum Reducer: Equatable {
    case count, distinctKeys, sum, statistics
    case script(Bytes)

    /// What a built-in function makes of some neighbouring rows.
    struct Subtotal {
        let firstKey: Bytes
        let lastKey: Bytes
        let distinctKeys: Int
        /// Nil if the values do not add up, or if the order of adding them could round the result.
        var value: JSON?
        /// No sum of the values is greater. It is infinite if any is a fraction.
        let magnitude: Double
    }

    /// Up to here, a `Double` holds every whole number.
    private static var exactLimit: Double { 0x1p52 }

    init(_ source: Bytes) {
        self =
            switch source.trimmed {
            case "_count": .count
            case "_approx_count_distinct": .distinctKeys
            case "_sum": .sum
            case "_stats": .statistics
            default: .script(source)
            }
    }

    func values(of groups: [RowRange], in rows: inout RankedList<Row, Subtotal>) throws(Sandbox.Failure) -> [JSON] {
        var values: [JSON] = []
        if case .script(let source) = self {
            let sandbox = try Sandbox(compiling: [source.quoted].jsonArray)
            for group in groups { values.append(try sandbox.reduce(group.map { rows[$0] })) }
        } else {
            for group in groups { values.append(try value(of: group, in: &rows)) }
        }
        return values
    }

    private func value(of group: RowRange, in rows: inout RankedList<Row, Subtotal>) throws(Sandbox.Failure) -> JSON {
        guard self != .count else { return JSON(group.count) }
        let subtotal = rows.summary(of: group.places, by: subtotal(of:), joinedBy: joined)
        guard self != .distinctKeys else { return JSON(subtotal.distinctKeys) }
        // A sum of objects has its members in the order in which they were met.
        if let value = subtotal.value, self == .statistics || !group.isDescending || value.members == nil {
            return value
        }
        let values = group.map { rows[$0].value }
        return self == .sum ? Self.sum(of: values) : try Self.statistics(of: values)
    }

    private func subtotal(of rows: ArraySlice<Row>) -> Subtotal {
        joined(
            rows.map {
                Subtotal(
                    firstKey: $0.sortKey, lastKey: $0.sortKey, distinctKeys: 1, value: $0.value,
                    magnitude: magnitude(of: $0.value))
            })
    }

    /// Both `_sum` and `_stats` take their own results for values.
    private func joined(_ parts: [Subtotal]) -> Subtotal {
        let repeats = zip(parts, parts.dropFirst()).count { $0.lastKey == $1.firstKey }
        var whole = Subtotal(
            firstKey: parts[0].firstKey, lastKey: parts[parts.count - 1].lastKey,
            distinctKeys: parts.reduce(-repeats) { $0 + $1.distinctKeys },
            magnitude: parts.reduce(0) { $0 + $1.magnitude })
        let values = parts.compactMap(\.value)
        guard values.count == parts.count, whole.magnitude < Self.exactLimit else { return whole }
        if self == .sum { whole.value = try? Self.total(of: values) }
        if self == .statistics { whole.value = try? Self.statistics(of: values) }
        return whole
    }

    private func magnitude(of value: JSON) -> Double {
        switch value {
        case .number:
            guard let number = value.integer.map(Double.init) else { return .infinity }
            return self == .statistics ? number * number : abs(number)
        case .array(let elements): return elements.reduce(0) { $0 + magnitude(of: $1) }
        case .object(let members): return members.reduce(0) { $0 + magnitude(of: $1.value) }
        case .null, .bool, .string: return 0
        }
    }

    /// A value that cannot be added to those before it.
    private struct Misfit: Error {
        let value: JSON
    }

    private static func sum(of values: [JSON]) -> JSON {
        do {
            return try total(of: values)
        } catch {
            let reason: JSON =
                "_sum takes numbers, arrays of numbers or objects, and does not mix objects with the others"
            return ["error": "builtin_reduce_error", "reason": reason, "caused_by": error.value]
        }
    }

    private static func total(of values: [JSON]) throws(Misfit) -> JSON {
        if let total = numbers(values)?.reduce(0, +), total.isFinite { return json(total) }
        var total: JSON?
        for value in values {
            guard let next = add(value, to: total) else { throw Misfit(value: value) }
            total = next
        }
        return total ?? JSON(0)
    }

    /// Nil if the two do not add up.
    private static func add(_ value: JSON, to total: JSON?) -> JSON? {
        if let members = value.members {
            guard var sums = total == nil ? [] : total?.members else { return nil }
            for member in members {
                let index = sums.firstIndex { $0.key == member.key }
                guard let sum = add(member.value, to: index.map { sums[$0].value }) else { return nil }
                if let index {
                    sums[index] = JSON.Member(member.key, sum)
                } else {
                    sums.append(JSON.Member(member.key, sum))
                }
            }
            return .object(sums)
        }
        guard let these = numbers(value.elements ?? [value]),
            let those = numbers(total.map { $0.elements ?? [$0] } ?? [])
        else { return nil }
        let sums = (0..<max(these.count, those.count)).map { index in
            json((index < these.count ? these[index] : 0) + (index < those.count ? those[index] : 0))
        }
        return value.elements == nil && total?.elements == nil ? sums[0] : .array(sums)
    }

    /// Arrays of one length give the statistics of each column.
    private static func statistics(of values: [JSON]) throws(Sandbox.Failure) -> JSON {
        if let width = values.first?.elements?.count, values.allSatisfy({ $0.elements?.count == width }) {
            return .array(
                try (0..<width).map { column throws(Sandbox.Failure) in
                    try statistics(of: values.compactMap { $0.elements?[column] })
                })
        }
        let names: [Bytes] = ["sum", "count", "min", "max", "sumsqr"]
        let parts = try values.map { value throws(Sandbox.Failure) in
            let part = numbers([value]).map { [$0[0], 1, $0[0], $0[0], $0[0] * $0[0]] }
            guard let part = part ?? numbers(names.map { value[named: $0] ?? .null }) else {
                throw .threw("_stats takes numbers, and got \(value.encoded())")
            }
            return part
        }
        let whole = parts.dropFirst().reduce(parts[0]) {
            [$0[0] + $1[0], $0[1] + $1[1], min($0[2], $1[2]), max($0[3], $1[3]), $0[4] + $1[4]]
        }
        return .object(zip(names, whole).map { JSON.Member($0, json($1)) })
    }

    private static func numbers(_ values: [JSON]) -> [Double]? {
        let numbers = values.compactMap { value -> Double? in
            guard case .number(let digits) = value else { return nil }
            return Int(digits).map(Double.init) ?? Double(digits)
        }
        return numbers.count == values.count ? numbers : nil
    }

    /// With all of its digits.
    private static func json(_ number: Double) -> JSON {
        Int(exactly: number).map { JSON($0) } ?? (number.isFinite ? .number(number.description) : .null)
    }
}
