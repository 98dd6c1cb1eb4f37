import SquallCodecs
import SquallCore
import SquallWeb

/// Who may replicate with a database.
enum Access: String, CaseIterable, SettingValue {
    case login
    /// Anyone may pull its public documents too.
    case anonymous
    /// No rules at all.
    case open
}

/// The users who may read a document.
enum Readers: Equatable {
    case everyone
    case only([Bytes])

    /// Reads ``text``.
    init(_ text: Bytes) {
        self = text.isEmpty ? .everyone : .only((try? JSON(parsing: text))?.elements?.compactMap(\.string) ?? [])
    }

    /// Nothing for everyone, and otherwise a JSON list.
    var text: Bytes {
        if case .only(let users) = self { JSON.array(users.map(JSON.string)).encoded() } else { Bytes() }
    }

    fileprivate func intersection(_ other: Readers) -> Readers {
        guard case .only(let users) = self else { return other }
        guard case .only(let others) = other else { return self }
        return .only(users.filter(Set(others).contains))
    }
}

/// Works out who may read what, from a document's owner and groups.
struct AccessList {
    static let ownerKey: Bytes = "~c8oAcl"
    static let groupsKey: Bytes = "c8oGrp"

    /// What a document that is not public says of its readers.
    private struct Rights {
        let owner: Bytes?
        let groups: [Bytes]

        init?(_ document: JSONView) {
            let (owner, shared) = (document[named: ownerKey], document[named: groupsKey])
            guard owner != nil || shared != nil else { return nil }
            self.owner = owner?.string?.compacted
            groups = shared?.string.map { [$0] } ?? shared?.members?.filter { $1.kind == .true }.map(\.key.text) ?? []
        }

        init?(_ leaf: Leaf) {
            guard mayRestrict(leaf.body), let document = try? JSONView(parsing: leaf.body) else { return nil }
            self.init(document)
        }
    }

    private struct Group {
        let users: [Bytes]
        let members: Set<Bytes>
    }

    private var groups: OrderedTable<Bytes, Group> = OrderedTable()

    init(groups: [(name: Bytes, value: Texts)]) {
        for (name, users) in groups { self.groups.set(Group(users: users.all, members: Set(users.all)), for: name) }
    }

    /// Those who may read every leaf, since replicas that held different leaves could not agree.
    func readers(of tree: RevisionTree) -> Readers {
        tree.leaves.reduce(.everyone) { all, leaf in
            guard let rights = Rights(leaf) else { return all }
            let users = rights.groups.compactMap(groups.position).sorted().flatMap { groups.values[$0].users }
            return all.intersection(.only(((rights.owner.map { [$0] } ?? []) + users).distinct))
        }
    }

    /// Whether the user is among its readers, which takes no longer for a large group.
    func lets(_ user: Bytes?, read tree: RevisionTree) -> Bool {
        tree.leaves.allSatisfy { admits(user, by: Rights($0)) }
    }

    func lets(_ user: Bytes?, read document: JSONView) -> Bool { admits(user, by: Rights(document)) }

    private func admits(_ user: Bytes?, by rights: Rights?) -> Bool {
        guard let rights else { return true }
        guard let user else { return false }
        return user == rights.owner || rights.groups.contains { groups[$0]?.members.contains(user) == true }
    }

    /// Both keys have this in them, so most public documents need no parsing.
    static func mayRestrict(_ text: Bytes) -> Bool {
        // Revisions are in hexadecimal, so of the three letters only the last is rare.
        let span = text.span
        var index = 2
        while index < span.count {
            index = span.firstIndex(from: index) { $0.equal(UInt8(ascii: "o")) }
            if index < span.count, span[index - 1] == "8", span[index - 2] == "c" { return true }
            index += 1
        }
        return false
    }

    /// A pushed revision is its pusher's, and a tombstone is for those who could read its parent.
    static func stamp(_ draft: inout Draft, by user: Bytes, in tree: RevisionTree) {
        let parent = tree.leaves.first { draft.lineage?.contains($0.revision) == true }
        guard draft.isDeleted, let parent else {
            draft.members = draft.members.filter { $0.key != ownerKey } + [JSON.Member(ownerKey, .string(user))]
            return
        }
        func isRight(_ member: JSON.Member) -> Bool { member.key == ownerKey || member.key == groupsKey }
        draft.members = draft.members.filter { !isRight($0) } + parent.members.filter(isRight)
    }
}
