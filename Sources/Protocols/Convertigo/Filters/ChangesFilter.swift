import SquallCodecs
import SquallCore

/// Which revisions a feed lists, by its parameter `filter`.
enum ChangesFilter {
    case ids(Set<Bytes>)
    case designDocuments
    case selector(MangoSelector)
    /// Those for which the view's map function emits a row.
    case view(DesignFunction)
    case function(DesignFunction, request: JSON)

    /// The parameter that each built-in filter needs, and that means nothing without it.
    static let arguments: [(filter: Bytes, name: Bytes)] = [
        ("_doc_ids", "doc_ids"), ("_selector", "selector"), ("_view", "view"),
    ]

    /// Whether the name is of a design document's function, which may read any parameter.
    static func isFunction(_ name: Bytes?) -> Bool { name?.first.map { $0 != "_" } ?? false }

    /// Nil for a feed of everything.
    init?(_ request: HTTPRequest, _ parameters: Parameters, in connector: Connector) throws(CouchError) {
        let name = parameters["filter"] ?? Bytes()
        for argument in Self.arguments where parameters.json[named: argument.name] != nil {
            guard name == argument.filter || Self.isFunction(name) else {
                throw .badRequest("`\(argument.name)` is not served without filter=\(argument.filter)")
            }
        }
        guard !name.isEmpty else { return nil }
        guard name == "_doc_ids" || connector.access == .open else { throw .needsOpenAccess("Any filter but _doc_ids") }
        switch name {
        case "_doc_ids":
            guard let ids = parameters.json["doc_ids"]?.elements, ids.allSatisfy({ $0.string != nil }) else {
                throw .badRequest("`doc_ids` filter parameter is not a list of doc ids.")
            }
            self = .ids(Set(ids.compactMap(\.string)))
        case "_design": self = .designDocuments
        case "_selector":
            guard let selector = parameters.json["selector"] else {
                throw .badRequest("Selector must be specified in POST payload")
            }
            self = .selector(try MangoSelector(selector))
        case "_view": self = .view(try DesignFunction(.view, parameters["view"] ?? Bytes(), in: connector.database))
        default:
            guard Self.isFunction(name) else { throw .badRequest("The filter \(name.percentEncoded) is not served") }
            let context: JSON = [
                "method": .string(request.method), "query": try Parameters.query(of: request),
                "body": request.body.isEmpty ? "undefined" : .string(request.body),
                "userCtx": ["db": .string(connector.name), "name": .null, "roles": .array([])],
            ]
            self = .function(try DesignFunction(.filter, name, in: connector.database), request: context)
        }
    }

    /// `conflicts` are those that the filter is to see in the document.
    func passes(_ leaf: Leaf, of id: Bytes, conflicts: [Revision]) throws(CouchError) -> Bool {
        func document(hasHistory: Bool) -> Bytes {
            leaf.encoded(as: id, Leaf.Layout(hasHistory: hasHistory, further: conflicts.member(named: "_conflicts")))
        }
        switch self {
        case .ids(let ids): return ids.contains(id)
        case .designDocuments: return id.isDesignID
        case .selector(let selector): return try selector.matches(JSON(checking: document(hasHistory: false)))
        case .view(let map): return try map.emits(for: document(hasHistory: true))
        case .function(let filter, let request): return try filter.accepts(document(hasHistory: true), request)
        }
    }
}
