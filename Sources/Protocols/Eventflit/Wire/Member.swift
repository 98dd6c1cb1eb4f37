import SquallCodecs
import SquallCore

/// A user on a presence channel, as in `channel_data` and `member_added`.
struct Member {
    /// An id may be a string or a number, and is compared by its text.
    private(set) var id: Bytes = Bytes()
    /// JSON text, or empty.
    private(set) var info: Bytes = Bytes()

    /// `info` that is not JSON is taken as a string.
    init(id: Bytes, info: Bytes?) {
        self.id = id
        self.info = info.map { ((try? JSON(parsing: $0)) ?? .string($0)).encoded() } ?? Bytes()
    }

    /// One whose info is null.
    init(anonymous id: Bytes) {
        self.id = id
        info = "null"
    }

    init?(parsing text: Bytes) {
        let isObject = JSONMembers.read(text) { key, value in
            if key.equals("user_id", in: text), value.kind == .string || value.kind == .number {
                id = value.text(in: text)
            } else if key.equals("user_info", in: text) {
                info = text.slice(value.range)
            }
        }
        guard isObject, !id.isEmpty else { return nil }
    }

    /// From the `user_data` of a sign-in.
    init?(user: JSON) {
        guard let id = user["id"]?.string, !id.isEmpty else { return nil }
        self.id = id
        info = user["user_info"]?.encoded() ?? Bytes()
    }

    var json: JSON { JSON(members: ["user_id": .string(id), "user_info": try? JSON(parsing: info)]) }

    /// As the `user_data` of a sign-in.
    func userData(watchlist: [Bytes]) -> Bytes {
        JSON(members: [
            "id": .string(id), "user_info": try? JSON(parsing: info),
            "watchlist": watchlist.isEmpty ? nil : .array(watchlist.map(JSON.string)),
        ]).encoded()
    }
}
