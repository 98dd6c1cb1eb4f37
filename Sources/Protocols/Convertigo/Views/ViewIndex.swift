import SquallCodecs
import SquallCore

/// The rows of a view in order, and what has been worked out in reducing them.
struct ViewIndex {
    private(set) var rows: RankedList<Row, Reducer.Subtotal> = RankedList()
    /// The sort keys of each document's rows.
    private var sortKeys: [Bytes: [Bytes]] = [:]
    /// The one that the subtotals are for.
    private var reducer: Reducer = .count
    /// The last answer, until the rows change.
    private var reduced: (groups: [RowRange], values: [JSON])?

    mutating func replaceRows(of id: Bytes, with added: [Row]) {
        for sortKey in sortKeys[id] ?? [] {
            let old = Row(sortKey: sortKey, id: id, key: .null, value: .null)
            rows.remove(at: rows.partitionPoint { !$0.precedes(old) })
            reduced = nil
        }
        // A document's rows with one key stay in the order in which it emitted them.
        for row in added {
            rows.insert(row, at: rows.partitionPoint(where: row.precedes))
            reduced = nil
        }
        sortKeys[id] = added.isEmpty ? nil : added.map(\.sortKey)
    }

    /// The groups of rows whose keys agree in their first `level` elements, for as long as `isEnough` refuses their count.
    func groups(in ranges: [RowRange], level: Int, until isEnough: (Int) -> Bool) -> [(key: JSON, range: RowRange)] {
        func key(at place: Int) -> JSON {
            let key = rows[place].key
            return key.elements.map { .array(Array($0.prefix(level))) } ?? key
        }
        func sortKey(at place: Int) -> Bytes {
            let row = rows[place]
            return row.key.elements?.count ?? 0 <= level ? row.sortKey : Collation.sortKey(of: key(at: place))
        }
        var groups: [(key: JSON, range: RowRange)] = []
        for var rest in ranges {
            while let first = rest.first, !isEnough(groups.count) {
                guard level > 0 else {
                    groups.append((.null, rest.take(.max)))
                    break
                }
                let shared = sortKey(at: first)
                groups.append((key(at: first), rest.take(rest.partitionPoint { sortKey(at: $0) != shared })))
            }
        }
        return groups
    }

    mutating func values(of groups: [RowRange], by reducer: Reducer) throws(Sandbox.Failure) -> [JSON] {
        if reducer != self.reducer {
            self.reducer = reducer
            rows = RankedList(rows)
            reduced = nil
        }
        if let reduced, reduced.groups == groups { return reduced.values }
        let values = try reducer.values(of: groups, in: &rows)
        reduced = (groups, values)
        return values
    }
}
