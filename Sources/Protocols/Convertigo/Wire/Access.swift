import SquallCodecs
import SquallCore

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

    func include(_ user: Bytes?) -> Bool {
        if case .only(let users) = self { user.map(users.contains) ?? false } else { true }
    }

    fileprivate func intersection(_ other: Readers) -> Readers {
        if case .only(let users) = self { .only(users.filter(other.include)) } else { other }
    }
}

/// Works out who may read what, from a document's owner and groups.
struct AccessList {
    static let ownerKey: Bytes = "~c8oAcl"
    static let groupsKey: Bytes = "c8oGrp"

    /// Each group's users.
    let groups: [(name: Bytes, value: Texts)]

    func readers(of document: JSON) -> Readers {
        let (owner, shared) = (document[named: Self.ownerKey], document[named: Self.groupsKey])
        guard owner != nil || shared != nil else { return .everyone }
        let names = shared?.string.map { [$0] } ?? shared?.members?.filter { $0.value == .bool(true) }.map(\.key) ?? []
        let users = groups.filter { names.contains($0.name) }.flatMap(\.value.all)
        return .only(([owner?.string].compactMap { $0 } + users).distinct)
    }

    /// Those who may read every leaf, since replicas that held different leaves could not agree.
    func readers(of tree: RevisionTree) -> Readers {
        tree.leaves.reduce(.everyone) { all, leaf in
            Self.mayRestrict(leaf.body) ? all.intersection(readers(of: JSON.object(leaf.members))) : all
        }
    }

    /// Both keys have this in them, so most public documents need no parsing.
    static func mayRestrict(_ text: Bytes) -> Bool { text.split(at: "c8o") != nil }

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
