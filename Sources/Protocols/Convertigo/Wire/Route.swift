import SquallCodecs
import SquallCore

/// What a request is for, as far as its path tells. Any base path may come first.
struct Route {
    enum Kind: String, CaseIterable {
        case call, log, root, database, changes, checkpoint, document, attachment, other
        case allDocs = "all_docs"
        case bulkDocs = "bulk_docs"
        case bulkGet = "bulk_get"
        case revsDiff = "revs_diff"
        case commit = "ensure_full_commit"

        fileprivate init?(service name: Bytes) {
            switch name {
            case "_changes": self = .changes
            case "_all_docs": self = .allDocs
            case "_bulk_docs": self = .bulkDocs
            case "_bulk_get": self = .bulkGet
            case "_revs_diff": self = .revsDiff
            case "_ensure_full_commit": self = .commit
            default: return nil
            }
        }

        /// Those that FullSync allows for any database.
        var methods: [Bytes] {
            switch self {
            case .root, .database, .attachment: ["GET", "HEAD"]
            case .document: ["GET", "HEAD", "PUT"]
            case .checkpoint: ["GET", "PUT"]
            case .call, .log, .changes, .allDocs, .bulkGet: ["GET", "POST"]
            case .bulkDocs, .revsDiff, .commit: ["POST"]
            case .other: []
            }
        }
    }

    static let logPath: Bytes = "/admin/services/logs.Add"

    private(set) var kind: Kind = .other
    /// The path before `/projects/`, `/admin/` or `/fullsync`. Nil for a path of a bare CouchDB.
    private(set) var base: Bytes?
    /// The database, or a call's project.
    private(set) var subject: Bytes = Bytes()
    private(set) var id: Bytes = Bytes()
    private(set) var attachment: Bytes = Bytes()
    private(set) var format: ReplyFormat = .json

    init(path: Bytes) {
        let marker: Bytes = "/fullsync"
        let bare = path.ends(with: marker) ? (before: path.slice(0..<path.count - marker.count), after: Bytes()) : nil
        if let (base, rest) = path.split(at: "/fullsync/") ?? bare, !base.ends(with: "/projects") {
            self.base = base
            read(rest)
        } else if path.ends(with: Self.logPath) {
            (kind, base) = (.log, path.slice(0..<path.count - Self.logPath.count))
        } else if let format = ReplyFormat.allCases.first(where: { path.ends(with: $0.path) }),
            let (base, project) = EndpointURL.split(path: path.slice(0..<path.count - format.path.count))
        {
            (kind, self.base, subject, self.format) = (.call, base, project.percentDecoded(), format)
        } else {
            read(path.slice(min(1, path.count)..<path.count))
        }
    }

    /// Whether it goes to a database.
    var isReplication: Bool { kind != .call && kind != .log && kind != .root && kind != .other }

    /// `name` is a request's method or a response's status.
    func summary(_ name: Bytes) -> MessageSummary { MessageSummary(kind, channel: subject, name: name) }

    /// The path of a document within its database.
    static func path(of id: Bytes) -> Bytes {
        id.isDesignID ? "_design/\(id.slice(8..<id.count).percentEncoded)" : id.percentEncoded
    }

    private mutating func read(_ path: Bytes) {
        var rest: Bytes? = path.isEmpty ? nil : path.slice(0..<path.count - (path.ends(with: "/") ? 1 : 0))
        func nextSegment() -> Bytes? {
            guard let text = rest else { return nil }
            let parts = text.split(at: "/")
            rest = parts?.after
            return (parts?.before ?? text).percentDecoded()
        }
        guard let database = nextSegment() else {
            kind = .root
            return
        }
        subject = database
        guard let first = nextSegment() else {
            kind = .database
            return
        }
        if rest == nil, let service = Kind(service: first) {
            kind = service
            return
        }
        id = first
        if first == "_design" || first == "_local", let name = nextSegment() { id = "\(first)/\(name)" }
        if let rest { attachment = rest.percentDecoded() }
        if id.isLocalID {
            kind = attachment.isEmpty ? .checkpoint : .other
        } else if id.first != UInt8(ascii: "_") || id.isDesignID, attachment.first != UInt8(ascii: "_") {
            kind = attachment.isEmpty ? .document : .attachment
        }
    }
}

extension Bytes {
    func ends(with suffix: Bytes) -> Bool {
        count >= suffix.count && span.extracting(last: suffix.count).equals(suffix.span)
    }
}
