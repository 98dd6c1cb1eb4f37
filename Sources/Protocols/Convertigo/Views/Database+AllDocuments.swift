import SquallCodecs
import SquallCore

/// `_all_docs`, the view of the live documents by their ids.
extension Database {
    /// Ids are in the order of their bytes, after numbers and before lists.
    private static func sortKey(of key: JSON) -> Bytes {
        key.string ?? (key.elements == nil && key.members == nil ? Bytes() : Bytes([0xff]))
    }

    /// `ids` are those of the live documents that are shown. A query with `keys` has no `offset`.
    func allDocuments(
        _ query: Query, among ids: MergedList<Bytes>, layout: (Document) -> Leaf.Layout = { _ in Leaf.Layout() },
        where isShown: (RevisionTree) -> Bool = { _ in true }
    ) -> (rows: [JSON], offset: Int?) {
        func row(_ key: JSON) -> JSON {
            guard let document = key.string.flatMap(document), isShown(document.tree) else {
                return ["key": key, "error": "not_found"]
            }
            let (id, winner) = (document.id, document.tree.leaves[0])
            let value = JSON(members: ["rev": winner.revision.json, "deleted": winner.isDeleted ? .bool(true) : nil])
            let body = !query.includesDocuments ? nil : winner.isDeleted ? .null : winner.json(as: id, layout(document))
            return Row(sortKey: id, id: id, key: key, value: value).json(document: body)
        }
        if let keys = query.keys { return (query.page(of: query.isDescending ? keys.reversed() : keys).map(row), nil) }
        let index = ids.lazy.map { Row(sortKey: $0, id: $0, key: .null, value: .null) }
        let rows = query.places(in: query.ranges(in: index, sortKey: Self.sortKey)).map { row(.string(ids[$0])) }
        return (rows, query.offset(in: index, sortKey: Self.sortKey))
    }
}
