import SquallCore
import SquallParts
import SquallWire

/// A channel's subscribers and, on a presence channel, its users. A user may have several sockets.
struct Channel {
    private struct User {
        let info: JSON
        var sockets: Int
    }

    /// Each stream with its user's id, which is empty off presence channels.
    private var subscribers: OrderedTable<StreamID, Bytes> = OrderedTable()
    private var users: OrderedTable<Bytes, User> = OrderedTable()
    private(set) var membership: Membership = Membership()

    var streams: [StreamID] { subscribers.keys }
    var userIDs: [Bytes] { users.keys }

    /// What a joiner's acknowledgement holds.
    func roster(without omitted: Bytes? = nil) -> JSON {
        let hash = zip(users.keys, users.values).filter { $0.0 != omitted }.map { JSON.Member($0, $1.info) }
        return [
            "presence": ["ids": .array(hash.map { .string($0.key) }), "hash": .object(hash), "count": JSON(hash.count)]
        ]
    }

    /// Nil for a stream that is not subscribed.
    func user(on stream: StreamID) -> Bytes? { subscribers[stream] }

    func hasRoom(for member: Member, limit: Int) -> Bool { users.keys.count < limit || users[member.id] != nil }

    /// On a presence channel, returns the user's info, which is that of its first socket, and its number of sockets.
    mutating func add(_ stream: StreamID, as member: Member?) -> (info: JSON, sockets: Int)? {
        subscribers.set(member?.id ?? Bytes(), for: stream)
        guard let member else { return nil }
        var user = users[member.id] ?? User(info: (try? JSON(parsing: member.info)) ?? .null, sockets: 0)
        user.sockets += 1
        users.set(user, for: member.id)
        if user.sockets == 1 { membership.add(member.id) }
        return (user.info, user.sockets)
    }

    /// On a presence channel, returns the user's id and the number of sockets that it has left.
    mutating func remove(_ stream: StreamID) -> (id: Bytes, sockets: Int)? {
        guard let id = subscribers.remove(stream), var user = users[id] else { return nil }
        user.sockets -= 1
        users.set(user, for: id)
        if user.sockets == 0 {
            users.remove(id)
            membership.remove(id)
        }
        return (id, user.sockets)
    }
}
