import SquallCodecs
import SquallCore

/// Reduce functions: CouchDB's own, or JavaScript that gets each group in one call.
enum Reducer {
    static func values(of groups: [ArraySlice<Row>], by source: Bytes) throws(Sandbox.Failure) -> [JSON] {
        switch source.trimmed {
        case "_count": return groups.map { JSON($0.count) }
        case "_approx_count_distinct": return groups.map { JSON(Set($0.map(\.sortKey)).count) }
        case "_sum": return groups.map { sum(of: $0.map(\.value)) }
        case "_stats": return try groups.map { group throws(Sandbox.Failure) in try statistics(of: group.map(\.value)) }
        default:
            let sandbox = try Sandbox(compiling: [source.quoted].jsonArray)
            var values: [JSON] = []
            for group in groups { values.append(try sandbox.reduce(group)) }
            return values
        }
    }

    private static func sum(of values: [JSON]) -> JSON {
        var total: JSON?
        for value in values {
            guard let next = add(value, to: total) else {
                let reason: JSON =
                    "_sum takes numbers, arrays of numbers or objects, and does not mix objects with the others"
                return ["error": "builtin_reduce_error", "reason": reason, "caused_by": value]
            }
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
        let numbers = values.compactMap { if case .number(let digits) = $0 { Double(digits) } else { nil } }
        return numbers.count == values.count ? numbers : nil
    }

    /// With all of its digits.
    private static func json(_ number: Double) -> JSON {
        Int(exactly: number).map { JSON($0) } ?? (number.isFinite ? .number(number.description) : .null)
    }
}
