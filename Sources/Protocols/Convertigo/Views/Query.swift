import SquallCodecs
import SquallCore

/// One row of an index.
struct Row {
    let sortKey: Bytes
    let id: Bytes
    let key: JSON
    let value: JSON

    func precedes(_ other: Row) -> Bool { sortKey == other.sortKey ? id < other.id : sortKey < other.sortKey }

    func json(document: JSON?) -> JSON {
        JSON(members: ["id": .string(id), "key": key, "value": value, "doc": document])
    }
}

/// The places of some neighbouring rows of an index, in the order asked for.
struct RowRange: RandomAccessCollection, Equatable {
    let places: Range<Int>
    let isDescending: Bool

    var startIndex: Int { 0 }
    var endIndex: Int { places.count }

    subscript(index: Int) -> Int { isDescending ? places.upperBound - 1 - index : places.lowerBound + index }

    /// Removes up to so many from its start, and returns them.
    mutating func take(_ count: Int) -> RowRange {
        let count = Swift.min(count, places.count)
        let cut = isDescending ? places.upperBound - count : places.lowerBound + count
        let (low, high) = (places.lowerBound..<cut, cut..<places.upperBound)
        self = RowRange(places: isDescending ? low : high, isDescending: isDescending)
        return RowRange(places: isDescending ? high : low, isDescending: isDescending)
    }
}

/// The options of a query on a view or on all documents.
struct Query {
    private struct Bound {
        let key: JSON
        var id: Bytes?
    }

    let keys: [JSON]?
    let includesDocuments: Bool
    let reduces: Bool?
    /// How many elements of a key make a group. Zero puts all rows in one.
    let groupLevel: Int
    let isDescending: Bool
    private let start: Bound?
    private let end: Bound?
    private let includesEnd: Bool
    private let skip: Int
    private let limit: Int

    init(_ options: JSON) throws(CouchError) {
        func count(_ name: StaticString) throws(CouchError) -> Int? {
            guard let value = options[name] else { return nil }
            guard let count = value.text.unsigned() else {
                throw .badQuery("Invalid value for positive integer: \(value.text.quoted)")
            }
            return count
        }
        start = (options["key"] ?? options["startkey"] ?? options["start_key"]).map {
            Bound(key: $0, id: options["startkey_docid"]?.text)
        }
        end = (options["key"] ?? options["endkey"] ?? options["end_key"]).map {
            Bound(key: $0, id: options["endkey_docid"]?.text)
        }
        keys = options["keys"]?.elements
        guard keys != nil || options["keys"] == nil else { throw .badRequest("`keys` member must be an array.") }
        guard keys == nil || start == nil && end == nil else {
            throw .badQuery("`keys` is incompatible with `key`, `start_key` and `end_key`")
        }
        (includesDocuments, reduces) = (try options.flag("include_docs") ?? false, try options.flag("reduce"))
        (isDescending, includesEnd) = (
            try options.flag("descending") ?? false, try options.flag("inclusive_end") ?? true
        )
        (skip, limit) = (try count("skip") ?? 0, try count("limit") ?? .max)
        let isGrouped = try options.flag("group") == true
        groupLevel = try count("group_level") ?? (isGrouped ? .max : 0)
    }

    /// Whether its range ends before it starts.
    func isInverted(sortKey: (JSON) -> Bytes) -> Bool {
        guard let start, let end else { return false }
        return isDescending ? sortKey(start.key) < sortKey(end.key) : sortKey(end.key) < sortKey(start.key)
    }

    /// The rows for each of its keys or else for its one range, in the order asked for. `rows` are in rising order.
    func ranges<Rows: RandomAccessCollection<Row>>(in rows: Rows, sortKey: (JSON) -> Bytes) -> [RowRange]
    where Rows.Index == Int {
        let bounds: [(Bound?, Bound?)] = keys?.map { (Bound(key: $0), Bound(key: $0)) } ?? [(start, end)]
        let ranges = bounds.map { start, end in
            let first =
                start.map { Self.place(of: $0, in: rows, past: isDescending, sortKey) }
                ?? (isDescending ? rows.count : 0)
            let last =
                end.map { Self.place(of: $0, in: rows, past: includesEnd != isDescending, sortKey) }
                ?? (isDescending ? 0 : rows.count)
            let places = isDescending ? min(last, first)..<first : first..<max(first, last)
            return RowRange(places: places, isDescending: isDescending)
        }
        return isDescending ? ranges.reversed() : ranges
    }

    func page<Rows: Collection>(of rows: Rows) -> Rows.SubSequence { rows.dropFirst(skip).prefix(limit) }

    /// The places of the rows on its page.
    func places(in ranges: [RowRange]) -> [Int] {
        var (places, skip) = ([Int](), skip)
        for var range in ranges {
            skip -= range.take(skip).count
            places += range.take(limit - places.count)
        }
        return places
    }

    /// Whether its page ends within so many rows.
    func isFilled(by count: Int) -> Bool { count - skip >= limit }

    /// How many rows come before its page, in the order asked for.
    func offset<Rows: RandomAccessCollection<Row>>(in rows: Rows, sortKey: (JSON) -> Bytes) -> Int
    where Rows.Index == Int {
        let first = start.map { Self.place(of: $0, in: rows, past: isDescending, sortKey) }
        let before = first.map { isDescending ? rows.count - $0 : $0 } ?? 0
        return min(before + skip, rows.count)
    }

    /// The index of the first row that is past the bound, or that is not before it.
    private static func place<Rows: RandomAccessCollection<Row>>(
        of bound: Bound, in rows: Rows, past: Bool, _ sortKey: (JSON) -> Bytes
    ) -> Int where Rows.Index == Int {
        let key = sortKey(bound.key)
        return rows.partitionPoint { row in
            guard row.sortKey == key else { return key < row.sortKey }
            guard let id = bound.id, row.id != id else { return !past }
            return id < row.id
        }
    }
}

extension JSON {
    /// A parameter that is true or false, if it is given.
    func flag(_ name: StaticString) throws(CouchError) -> Bool? {
        guard let value = self[name] else { return nil }
        guard let flag = value.flag else { throw .badQuery("Invalid boolean parameter: \(value.text.quoted)") }
        return flag
    }
}
