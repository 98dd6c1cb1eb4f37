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

    /// What a joiner's acknowledgement holds.
    var roster: JSON {
        let hash = zip(users.keys, users.values).map { JSON.Member($0, $1.info) }
        return [
            "presence": ["ids": .array(users.keys.map(JSON.string)), "hash": .object(hash), "count": JSON(hash.count)]
        ]
    }

    /// Nil for a stream that is not subscribed.
    func user(on stream: StreamID) -> Bytes? { subscribers[stream] }

    func hasRoom(for member: Member, limit: Int) -> Bool { users.keys.count < limit || users[member.id] != nil }

    /// Returns the user's info if this is the user's first socket, which is the one whose info counts.
    mutating func add(_ stream: StreamID, as member: Member?) -> JSON? {
        subscribers.set(member?.id ?? Bytes(), for: stream)
        guard let member else { return nil }
        var user = users[member.id] ?? User(info: (try? JSON(parsing: member.info)) ?? .null, sockets: 0)
        user.sockets += 1
        users.set(user, for: member.id)
        guard user.sockets == 1 else { return nil }
        membership.add(member.id)
        return user.info
    }

    /// Returns the user's id if this was the user's last socket.
    mutating func remove(_ stream: StreamID) -> Bytes? {
        guard let id = subscribers.remove(stream), var user = users[id] else { return nil }
        user.sockets -= 1
        users.set(user, for: id)
        guard user.sockets == 0 else { return nil }
        users.remove(id)
        membership.remove(id)
        return id
    }
}
