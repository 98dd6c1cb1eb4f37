import SquallCodecs
import SquallCore

/// One database as FullSync serves it, behind its access rules.
struct Connector {
    static let access: Key<Access> = Key("access", default: .login, "Who may replicate with the database")
    static let fields: [Field] = [access.field, SeedDocuments.key.field]

    let name: Bytes
    let access: Access
    let defects: [ServerDefect]
    var database: Database
    var index: ReaderIndex
    var texts: TextCache = TextCache()
    private let accessList: AccessList
    private let seeds: SeedDocuments

    init(_ name: Bytes, _ settings: Settings, _ options: ServerOptions) {
        (self.name, access, seeds) = (name, settings[Self.access], SeedDocuments(settings))
        (defects, accessList, database) = (options.defects, options.accessList, options.emptyDatabase)
        index = ReaderIndex(listsAll: defects.contains(.ignoreACL))
    }

    func admits(_ user: Bytes?) -> Bool { user != nil || access != .login || defects.contains(.allowAnonymous) }

    func shows(_ tree: RevisionTree, to user: Bytes?) -> Bool {
        access == .open || defects.contains(.ignoreACL) || accessList.lets(user, read: tree)
    }

    mutating func open(number: Int, isNew: Bool, _ context: inout Context) {
        do {
            if isNew { try seeds.write(to: &database) }
        } catch {
            context.emitError(code: error.name, channel: name, "among its documents: \(error.reason.text)")
        }
        _ = database.takeWrites()
        database.reopen()
        for document in database.documents(changedAfter: 0) {
            index.update(document, readers: readers(of: document.tree))
        }
        database.announce(as: name, number: number, readers: index.readers, &context)
    }

    /// Returns the sequence of each, and whose feeds are to list it.
    mutating func reportWrites(_ context: inout Context) -> [(sequence: Int, audience: Readers)] {
        database.takeWrites().map { write in
            let readers = readers(of: write.document.tree)
            index.update(write.document, readers: readers)
            texts.forget(write.document.position)
            Stored.emit(write, in: name, readers: readers, &context)
            return (write.document.sequence, index.audience(of: readers))
        }
    }

    /// Answers anything but `_changes`.
    mutating func answer(_ request: DatabaseRequest, _ random: inout RandomStream) throws(CouchError) -> HTTPResponse {
        switch request.service {
        case .welcome, .describe, .changes: summary(for: request.user)
        case .create:
            throw CouchError(412, "file_exists", "The database could not be created, the file already exists.")
        case .commit: HTTPResponse(201, json: ["ok": .bool(true), "instance_start_time": "0"])
        case .list: try list(request.parameters, for: request.user)
        case .differences: try differences(from: request.http.jsonObject().json, for: request.user)
        case .fetchBatch: try fetchBatch(request)
        case .writeBatch: try write(batch: request.parameters, for: request.user, &random)
        case .fetch: try fetch(request)
        case .post: try post(request, &random)
        case .write: try put(request)
        case .delete: try delete(request)
        case .fetchAttachment: try fetchAttachment(request)
        case .writeAttachment: try putAttachment(request)
        case .deleteAttachment: try deleteAttachment(request)
        case .fetchCheckpoint: try checkpoint(request.route.id)
        case .writeCheckpoint: try saveCheckpoint(request)
        case .deleteCheckpoint: try deleteCheckpoint(request.route.id)
        }
    }

    private func readers(of tree: RevisionTree) -> Readers {
        access == .open ? .everyone : accessList.readers(of: tree)
    }
}
