import SquallCodecs
import SquallCore

/// The edits that an application makes. Each returns what a write is answered with.
extension Database {
    enum Policy: String, CaseIterable {
        case none, create, override, merge

        init?(_ parameter: JSON) { self.init(rawValue: parameter.text.text.lowercased()) }

        /// The members of a post that it passes over.
        var dropped: [Bytes] { self == .none ? [] : self == .create ? ["_id", "_rev"] : ["_rev"] }
    }

    mutating func post(_ parameters: JSON, _ random: inout RandomStream) throws(CouchError) -> JSON {
        let policy = parameters["_use_policy"].flatMap(Policy.init) ?? .none
        var body = JSON.object(try Self.fields(of: parameters).filter { !policy.dropped.contains($0.key) })
        // A scenario writes an id such as 7 without quotes.
        if case .number? = body["_id"], let id = body["_id"] { body = body.merged(under: ["_id": .string(id.text)]) }
        let id = try body["_id"].map(\.string).map(Draft.checked(id:)) ?? Bytes(random.bytes(16).hex)
        if policy != .none, let current = self[id].current {
            body = (policy == .merge ? current.json(as: id) : ["_rev": current.revision.json]).merged(under: body)
        }
        return JSON(written: id, as: try edit(Draft(body), of: id).text)
    }

    mutating func delete(_ id: Bytes, revision: Bytes?) throws(CouchError) -> JSON {
        // Deleting a losing leaf is how a conflict is resolved.
        let leaf = try self[id].found(revision)
        guard !leaf.isDeleted else { throw .notFound("deleted") }
        return JSON(written: id, as: try edit(Draft(lineage: Lineage(leaf.revision), isDeleted: true), of: id).text)
    }

    /// Without `file`, removes the attachment.
    mutating func attach(_ file: (contentType: Bytes, data: Bytes)?, as name: Bytes, to id: Bytes) throws(CouchError)
        -> JSON
    {
        var draft = Draft(continuing: try self[id].found())
        try draft.attach(file, as: name)
        return JSON(written: id, as: try edit(draft, of: id).text)
    }

    /// Whether a parameter of a post is meant for the document.
    static func isMember(_ name: Bytes) -> Bool { !name.span.starts(with: "__") && !name.span.starts(with: "_use_") }

    /// The parameters that are meant for the document, with each path made into objects.
    private static func fields(of parameters: JSON) throws(CouchError) -> [JSON.Member] {
        let separator = parameters["_use_subkey_separator"]?.text ?? "."
        var fields: [JSON.Member] = []
        for member in parameters.members ?? [] {
            guard isMember(member.key) else { continue }
            var (path, last) = ([Bytes](), member.key)
            while !separator.isEmpty, let (step, rest) = last.split(at: separator) {
                guard path.count < Draft.depthLimit else { throw .tooDeep }
                (path, last) = (path + [step], rest)
            }
            fields.append(path.reversed().reduce(JSON.Member(last, member.value)) { JSON.Member($1, .object([$0])) })
        }
        return JSON.object([]).merged(under: .object(fields)).members ?? []
    }
}

extension JSON {
    /// The value of a field of the kind `object`, which the scenario's reader has made.
    init(object text: Bytes) { self = (try? JSON(parsing: text)) ?? .object([]) }

    /// Objects merge by member and arrays by index. In any other pairing the newer value wins.
    func merged(under newer: JSON) -> JSON {
        switch (self, newer) {
        case (.object(var members), .object(let additions)):
            // A few members are found more quickly without a table.
            let isLarge = additions.count > 16
            var places = isLarge ? Dictionary(zip(members.map(\.key), members.indices)) { $1 } : [:]
            for member in additions {
                guard let index = isLarge ? places[member.key] : members.lastIndex(where: { $0.key == member.key })
                else {
                    if isLarge { places[member.key] = members.count }
                    members.append(member)
                    continue
                }
                members[index] = Member(member.key, members[index].value.merged(under: member.value))
            }
            return .object(members)
        case (.array(let old), .array(let new)):
            return .array(
                zip(old, new).map { $0.merged(under: $1) } + old.dropFirst(new.count) + new.dropFirst(old.count))
        default:
            return newer
        }
    }
}
