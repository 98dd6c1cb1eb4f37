import SquallCore
import SquallWire

/// One database as FullSync serves it, behind its access rules.
struct Connector {
    static let access: Key<Access> = Key("access", default: .login, "Who may replicate with it")
    private static let documents: Key<Listed<Settings>?> = Key(
        "documents", .list(.record([count.field, owner.field, groups.field, body.field])), "What it starts with")
    private static let count: Key<Int> = Key(
        "count", .count(atLeast: 0, atMost: 1_000_000), default: 1, "How many; {n} in a text numbers them from 0")
    private static let owner: Key<Bytes?> = Key("owner", .text, "The user who may read them")
    private static let groups: Key<Texts?> = Key("groups", .texts, "The groups that may read them")
    private static let body: Key<Bytes> = Key("body", .object, default: "{}", "Their members, with or without an _id")

    static let fields: [Field] = [access.field, documents.field]

    let name: Bytes
    let access: Access
    let defects: [ServerDefect]
    var database: Database
    private let accessList: AccessList
    private let seeds: [Settings]

    init(_ name: Bytes, _ settings: Settings, _ options: ServerOptions) {
        (self.name, access, seeds) = (name, settings[Self.access], settings[Self.documents]?.all ?? [])
        (defects, accessList, database) = (options.defects, options.accessList, Database(options.settings))
    }

    func admits(_ user: Bytes?) -> Bool { user != nil || access != .login || defects.contains(.allowAnonymous) }

    func shows(_ tree: RevisionTree, to user: Bytes?) -> Bool {
        defects.contains(.ignoreACL) || readers(of: tree).include(user)
    }

    mutating func open(number: Int, isNew: Bool, _ context: inout Context) {
        if isNew { for seed in seeds { plant(seed, &context) } }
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

    private mutating func plant(_ seed: Settings, _ context: inout Context) {
        let rights = JSON(members: [
            AccessList.ownerKey: seed[Self.owner].map(JSON.string),
            AccessList.groupsKey: seed[Self.groups].map { .object($0.all.map { JSON.Member($0, .bool(true)) }) },
        ])
        do throws(CouchError) {
            let template = try JSON(checking: seed[Self.body]).merged(under: rights)
            for number in 0..<seed[Self.count] {
                var body = template.filled { $0 == "n" ? JSON(number) : nil }
                // An id or an owner that is just {n} is a name all the same.
                for key in ["_id", AccessList.ownerKey] {
                    if let value = body[named: key] { body = body.merged(under: [key: .string(value.text)]) }
                }
                let draft = try Draft(body)
                _ = try database.edit(draft, of: draft.id ?? "doc-\(database.documents.count)")
            }
        } catch {
            let advice = error == .conflict ? "two documents have one _id; put {n} in it" : error.reason.text
            context.emitError(code: error.name, channel: name, "among its documents: \(advice)")
        }
    }
}
