import SquallCodecs
import SquallCore
import SquallWeb

/// A channel's subscribers and, on a presence channel, its users. A user may have several sockets, on this server and on
/// others of its fleet.
struct Channel {
    private struct User {
        let info: JSON
        /// As a roster lists it, written once for all who join later: `,"id":info`.
        let entry: Bytes
        let idLength: Int
        var sockets: Int = 0
        var otherServers: Int = 0

        init(_ member: Member) {
            let id = JSON.string(member.id).encoded()
            info = (try? JSON(parsing: member.info)) ?? .null
            (entry, idLength) = (",\(id):\(info.encoded())", id.count)
        }
    }

    /// The first so many users, as a roster lists them.
    private struct Listing {
        var ids: Bytes = Bytes()
        var hash: Bytes = Bytes()
        var count: Int = 0

        mutating func add(_ user: User) {
            ids.append(user.entry.span.extracting(first: user.idLength + 1))
            hash.append(user.entry.span)
            count += 1
        }
    }

    /// Kept from one joiner to the next, until someone leaves.
    private var listing: Listing = Listing()
    /// Each stream with its user's id, which is empty off presence channels.
    private var subscribers: OrderedTable<StreamID, Bytes> = OrderedTable()
    private var users: OrderedTable<Bytes, User> = OrderedTable()
    /// Of the users on this server's own sockets.
    private(set) var membership: Membership = Membership()
    /// As the other servers of the fleet count them.
    var socketsElsewhere: Int = 0
    /// Whether backends have been told that its cache is empty, since it was last filled.
    var hasReportedMiss: Bool = false

    var streams: [StreamID] { subscribers.keys }
    var socketCount: Int { subscribers.keys.count + socketsElsewhere }
    var isVacant: Bool { socketCount == 0 && users.keys.isEmpty }
    var userIDs: [Bytes] { users.keys }

    /// What a joiner's acknowledgement holds.
    mutating func roster(without omitted: Bytes? = nil) -> Bytes {
        var partial = Listing()
        if let omitted {
            for (id, user) in zip(users.keys, users.values) where id != omitted { partial.add(user) }
        } else {
            for user in users.values[listing.count...] { listing.add(user) }
        }
        let shown = omitted == nil ? listing : partial
        var (ids, hash, count) = (shown.ids, shown.hash, shown.count)
        // Each entry starts with a comma.
        ids.skip(min(count, 1))
        hash.skip(min(count, 1))
        return #"{"presence":{"ids":[\#(ids)],"hash":{\#(hash)},"count":\#(count)}}"#
    }

    /// Nil for a stream that is not subscribed.
    func user(on stream: StreamID) -> Bytes? { subscribers[stream] }

    func hasRoom(for member: Member, limit: Int) -> Bool { users.keys.count < limit || users[member.id] != nil }

    /// On a presence channel, returns the user's info, which is that of its first socket, its number of sockets here,
    /// and whether another server has it too.
    mutating func add(_ stream: StreamID, as member: Member?) -> (info: JSON, sockets: Int, isElsewhere: Bool)? {
        subscribers.set(member?.id ?? Bytes(), for: stream)
        guard let member else { return nil }
        var user = users[member.id] ?? User(member)
        user.sockets += 1
        users.set(user, for: member.id)
        if user.sockets == 1 { membership.add(member.id) }
        return (user.info, user.sockets, user.otherServers > 0)
    }

    /// On a presence channel, returns the user's id, the number of sockets that it has left here, and whether another
    /// server has it.
    mutating func remove(_ stream: StreamID) -> (id: Bytes, sockets: Int, isElsewhere: Bool)? {
        guard let id = subscribers.remove(stream), var user = users[id] else { return nil }
        user.sockets -= 1
        keep(user, as: id)
        if user.sockets == 0 { membership.remove(id) }
        return (id, user.sockets, user.otherServers > 0)
    }

    /// Returns whether the user is new to the channel.
    mutating func addElsewhere(_ member: Member) -> Bool {
        var user = users[member.id] ?? User(member)
        user.otherServers += 1
        users.set(user, for: member.id)
        return user.sockets == 0 && user.otherServers == 1
    }

    /// Returns whether the user has left the channel.
    mutating func removeElsewhere(_ id: Bytes) -> Bool {
        guard var user = users[id] else { return false }
        user.otherServers -= 1
        keep(user, as: id)
        return users[id] == nil
    }

    private mutating func keep(_ user: User, as id: Bytes) {
        guard user.sockets + user.otherServers == 0 else { return users.set(user, for: id) }
        users.remove(id)
        listing = Listing()
    }
}
