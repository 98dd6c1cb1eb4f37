import SquallCodecs
import SquallCore

/// The JavaScript of a design document that a feed is filtered by.
struct DesignFunction {
    enum Kind: String {
        case filter, view
    }

    /// As in `the filter 'app/mine'`.
    private let title: Bytes
    private let sandbox: Sandbox

    /// `name` is `DESIGN/FUNCTION`.
    init(_ kind: Kind, _ name: Bytes, in database: Database) throws(CouchError) {
        let parts = name.parts(separatedBy: "/").map { $0.percentDecoded() }
        guard parts.count == 2 else {
            throw .badRequest("`\(kind.rawValue)` must be of the form `designname/\(kind.rawValue)name`")
        }
        title = "the \(kind.rawValue) '\(name.text)'"
        let design = database["_design/\(parts[0])"].current.map { JSON.object($0.members) }
        let source = kind == .view ? design?["views"]?[named: parts[1]]?["map"] : design?["filters"]?[named: parts[1]]
        guard let design, let source else { throw .notFound("No design document has \(title)") }
        guard source.string != nil, design["language"] ?? "javascript" == "javascript" else {
            throw .badRequest("Only JavaScript is served, and \(title) is in another language")
        }
        do {
            sandbox = try Sandbox(compiling: JSON.array([source, design]).encoded())
        } catch {
            throw Self.failure(error, as: "compilation_error", status: 400, of: title)
        }
    }

    func emits(for document: Bytes) throws(CouchError) -> Bool {
        try run { () throws(Sandbox.Failure) in try !sandbox.map(document).isEmpty }
    }

    func accepts(_ document: Bytes, _ request: JSON) throws(CouchError) -> Bool {
        try run { () throws(Sandbox.Failure) in try sandbox.filter(document, request: request) }
    }

    private func run(_ call: () throws(Sandbox.Failure) -> Bool) throws(CouchError) -> Bool {
        do {
            return try call()
        } catch {
            throw Self.failure(error, as: "filter_error", status: 500, of: title)
        }
    }

    private static func failure(_ error: Sandbox.Failure, as name: String, status: Int, of title: Bytes) -> CouchError {
        guard case .threw(let reason) = error else { return .hung(title) }
        return CouchError(status, name, "\(title): \(reason.text)")
    }
}
