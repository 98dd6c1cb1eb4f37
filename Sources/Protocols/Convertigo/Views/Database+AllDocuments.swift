import SquallCodecs
import SquallCore

/// `_all_docs`, the view of the live documents by their ids.
extension Database {
    /// Ids are in the order of their bytes, after numbers and before lists.
    private static func sortKey(of key: JSON) -> Bytes {
        key.string ?? (key.elements == nil && key.members == nil ? Bytes() : Bytes([0xff]))
    }

    /// `total` counts the live documents. A query with `keys` has no `offset`.
    func allDocuments(
        _ query: Query, layout: (Document) -> Leaf.Layout = { _ in Leaf.Layout() },
        where isShown: (RevisionTree) -> Bool = { _ in true }
    ) -> (rows: [JSON], total: Int, offset: Int?) {
        func row(_ key: JSON) -> JSON {
            guard let document = key.string.flatMap(document), isShown(document.tree) else {
                return ["key": key, "error": "not_found"]
            }
            let (id, winner) = (document.id, document.tree.leaves[0])
            let value = JSON(members: ["rev": winner.revision.json, "deleted": winner.isDeleted ? .bool(true) : nil])
            let body = !query.includesDocuments ? nil : winner.isDeleted ? .null : winner.json(as: id, layout(document))
            return Row(sortKey: id, id: id, key: key, value: value).json(document: body)
        }
        let live = documents.filter { $0.tree.current != nil && isShown($0.tree) }
        if let keys = query.keys {
            return (query.page(of: query.isDescending ? keys.reversed() : keys).map(row), live.count, nil)
        }
        let index = live.map { Row(sortKey: $0.id, id: $0.id, key: .null, value: .null) }.sorted { $0.precedes($1) }
        let rows = query.page(of: query.ranges(in: index, sortKey: Self.sortKey)[0]).map { row(.string($0.id)) }
        return (rows, live.count, query.offset(in: index, sortKey: Self.sortKey))
    }
}
