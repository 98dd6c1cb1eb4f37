import SquallCore
import SquallWire

/// One database as FullSync serves it, behind its access rules.
struct Connector {
    static let access: Key<Access> = Key("access", default: .login, "Who may replicate with it")
    static let fields: [Field] = [access.field, SeedDocuments.key.field]

    let name: Bytes
    let access: Access
    let defects: [ServerDefect]
    var database: Database
    private let accessList: AccessList
    private let seeds: SeedDocuments

    init(_ name: Bytes, _ settings: Settings, _ options: ServerOptions) {
        (self.name, access, seeds) = (name, settings[Self.access], SeedDocuments(settings))
        (defects, accessList, database) = (options.defects, options.accessList, Database(options.settings))
    }

    func admits(_ user: Bytes?) -> Bool { user != nil || access != .login || defects.contains(.allowAnonymous) }

    func shows(_ tree: RevisionTree, to user: Bytes?) -> Bool {
        defects.contains(.ignoreACL) || readers(of: tree).include(user)
    }

    mutating func open(number: Int, isNew: Bool, _ context: inout Context) {
        do {
            if isNew { try seeds.write(to: &database) }
        } catch {
            context.emitError(code: error.name, channel: name, "among its documents: \(error.reason.text)")
        }
        _ = database.takeWrites()
        database.reopen()
        database.announce(as: name, number: number, readers: readers, &context)
    }

    /// Returns whether there were any.
    mutating func reportWrites(_ context: inout Context) -> Bool {
        let writes = database.takeWrites()
        for write in writes {
            Stored(write).emit(write.id, in: name, from: write.origin, readers: readers(of: write.tree), &context)
        }
        return !writes.isEmpty
    }

    /// Answers anything but `_changes`.
    mutating func answer(_ request: HTTPRequest, _ route: Route, for user: Bytes?, _ random: inout RandomStream)
        throws(CouchError) -> HTTPResponse
    {
        switch (route.kind, request.method == "PUT") {
        case (.bulkDocs, _): try write(batch: request.jsonObject(), for: user, &random)
        case (.document, true): try write(route.id, request, for: user)
        case (.checkpoint, true): try save(JSON(checking: request.body), as: route.id)
        case (.checkpoint, false): try checkpoint(route.id)
        case (.commit, _): HTTPResponse(201, json: ["ok": .bool(true), "instance_start_time": "0"])
        case (.revsDiff, _): try differences(from: request.jsonObject(), for: user)
        case (.bulkGet, _): try fetch(batch: request, for: user)
        case (.allDocs, _): try list(request, for: user)
        case (.document, false): try fetch(route.id, request, for: user)
        case (.attachment, _): try fetch(route.attachment, of: route.id, request, for: user)
        default: summary
        }
    }

    private var summary: HTTPResponse {
        HTTPResponse(
            200, json: ["db_name": .string(name), "update_seq": JSON(database.sequence), "instance_start_time": "0"])
    }

    private func readers(of tree: RevisionTree) -> Readers {
        access == .open ? .everyone : accessList.readers(of: tree)
    }
}
