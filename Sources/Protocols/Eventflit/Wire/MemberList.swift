import SquallCodecs
import SquallCore

/// The roster in an acknowledgement: `{"presence":{"ids":[...],"hash":{...},"count":...}}`.
///
/// A channel's rosters grow with the square of its members, so this keeps only where each entry stands in the text.
struct MemberList {
    private(set) var text: Bytes
    /// False unless the text is JSON with a `presence` that is not null.
    private(set) var exists: Bool = false
    /// Nil where they are no list.
    private(set) var ids: [JSONToken]?
    /// The entries of the hash, or nil where that is no object.
    private(set) var users: [(id: JSONToken, info: JSONToken)]?
    private(set) var count: JSONToken?

    init(parsing text: Bytes) {
        self.text = text
        do { try read(text) } catch { self = MemberList(empty: text) }
    }

    private init(empty text: Bytes) { self.text = text }

    var userIDs: [Bytes]? { users?.map { $0.id.text(in: text) } }

    /// Whether the ids are the hash's keys. One server leaves them out.
    var idsAreUsers: Bool {
        guard let ids else { return true }
        let isSameOrder = ids.elementsEqual(users ?? []) {
            text.span.extracting($0.range).equals(text.span.extracting($1.id.range))
        }
        return isSameOrder || Set(ids.map { $0.text(in: text) }) == Set(userIDs ?? [])
    }

    /// The joiner is most often last.
    func has(_ user: Bytes) -> Bool { users?.reversed().contains { $0.id.text(in: text) == user } ?? false }

    private mutating func read(_ text: Bytes) throws(JSONError) {
        var cursor = JSONCursor()
        guard try cursor.next(in: text.span)?.kind == .beginObject else { return }
        while let (key, value) = try cursor.nextMember(in: text.span) {
            let isRoster = key.equals("presence", in: text)
            if isRoster {
                self = MemberList(empty: text)
                exists = value.kind != .null
            }
            guard isRoster, value.kind == .beginObject else {
                try cursor.finish(value, in: text.span)
                continue
            }
            while let (key, value) = try cursor.nextMember(in: text.span) { try read(key, value, text, &cursor) }
        }
        try cursor.end(text.span)
    }

    private mutating func read(_ key: JSONToken, _ value: JSONToken, _ text: Bytes, _ cursor: inout JSONCursor)
        throws(JSONError)
    {
        let input = text.span
        if key.equals("ids", in: text), value.kind == .beginArray {
            var ids: [JSONToken] = []
            while let id = try cursor.next(in: input) { ids.append(try cursor.finish(id, in: input)) }
            self.ids = ids
        } else if key.equals("hash", in: text), value.kind == .beginObject {
            var users: [(id: JSONToken, info: JSONToken)] = []
            while let (id, info) = try cursor.nextMember(in: input) {
                users.append((id, try cursor.finish(info, in: input)))
            }
            self.users = users
        } else {
            let whole = try cursor.finish(value, in: input)
            if key.equals("count", in: text) { count = whole }
            if key.equals("ids", in: text) { ids = nil }
            if key.equals("hash", in: text) { users = nil }
        }
    }
}
