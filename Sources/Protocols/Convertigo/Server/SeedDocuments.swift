import SquallCodecs
import SquallCore

/// The documents that a server's database starts with.
struct SeedDocuments {
    static let key: Key<Listed<Settings>?> = Key(
        "documents", .list(.record([count.field, owner.field, groups.field, body.field])),
        "The documents that the database starts with: one entry or a "
            + "list. Without an _id they are named doc-0, doc-1 and so on"
    ).refusing { SeedDocuments($0).flaw }.checking { SeedDocuments($0.settings).idleRights(in: $0) }
    private static let count: Key<Int> = Key(
        "count", .count(atLeast: 0, atMost: 1_000_000), default: 1,
        "How many documents this entry makes. {n} in their texts counts from 0")
    private static let owner: Key<Bytes?> = Key("owner", .text, "The user who may read the documents")
    private static let groups: Key<Texts?> = Key("groups", .texts, "The groups that may read the documents")
    private static let body: Key<Bytes> = Key(
        "body", .object, default: "{}", "The documents' members, with or without an _id")

    private let entries: [Settings]

    /// `settings` are those of the database.
    init(_ settings: Settings) { entries = settings[Self.key]?.all ?? [] }

    func write(to database: inout Database) throws(CouchError) {
        for entry in entries {
            let template = try Self.template(of: entry)
            for number in 0..<entry[Self.count] {
                let draft = try Self.draft(number, from: template)
                _ = try database.edit(draft, of: draft.id ?? Self.id(after: database.documents.count))
            }
        }
    }

    /// Why they cannot all be written, if so. The documents of an entry differ only by their numbers, so one is
    /// tried whole, and of the others only the id.
    private var flaw: String? {
        var ids: Set<Bytes> = []
        do throws(CouchError) {
            for entry in entries where entry[Self.count] > 0 {
                let template = try Self.template(of: entry)
                let last = try Self.draft(entry[Self.count] - 1, from: template)
                _ = try last.child(in: RevisionTree(), of: last.id ?? Bytes())
                for number in 0..<entry[Self.count] {
                    let id = template["_id"].map { Self.numbered($0, number).text } ?? Self.id(after: ids.count)
                    guard ids.insert(id).inserted else { return "has two with the _id '\(id.text)'; put {n} in it" }
                }
            }
            return nil
        } catch {
            let reason = error == .conflict ? "a new document has no _rev" : error.reason.text
            return "has one that cannot be stored: \(reason)"
        }
    }

    private func idleRights(in situation: SettingContext) -> [String] {
        guard situation.settings[Connector.access] != .open else {
            return [Self.owner.field, Self.groups.field].filter { field in entries.contains { $0.gives(field) } }.map {
                "has '\($0.name)', which keeps nobody out with access: open"
            }
        }
        let known = situation.options[ServerOptions.groups]?.entries.map(\.name) ?? []
        return entries.flatMap { $0[Self.groups]?.all ?? [] }.filter { !known.contains($0) }.map {
            "has the group '\($0.text)', which is not among the server's 'groups' and so has no users"
        }
    }

    private static func template(of entry: Settings) throws(CouchError) -> JSON {
        let rights = JSON(members: [
            AccessList.ownerKey: entry[owner].map(JSON.string),
            AccessList.groupsKey: entry[groups].map { .object($0.all.map { JSON.Member($0, .bool(true)) }) },
        ])
        return try JSON(checking: entry[body]).merged(under: rights)
    }

    private static func draft(_ number: Int, from template: JSON) throws(CouchError) -> Draft {
        var body = numbered(template, number)
        // An id or an owner that is just {n} is a name all the same.
        for key in ["_id", AccessList.ownerKey] {
            if let value = body[named: key] { body = body.merged(under: [key: .string(value.text)]) }
        }
        return try Draft(body)
    }

    private static func numbered(_ template: JSON, _ number: Int) -> JSON {
        template.filled { $0 == "n" ? JSON(number) : nil }
    }

    private static func id(after count: Int) -> Bytes { "doc-\(count)" }
}
