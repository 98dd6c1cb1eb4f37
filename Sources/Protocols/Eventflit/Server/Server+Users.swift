import SquallCodecs
import SquallCore
import SquallWeb

/// The users who have signed in, and who watches whom.
struct Users {
    fileprivate var signIns: [StreamID: (member: Member, watchlist: [Bytes])] = [:]
    fileprivate var sockets: [Bytes: OrderedTable<StreamID, Void>] = [:]
    fileprivate var watchers: [Bytes: OrderedTable<StreamID, Void>] = [:]

    func member(on stream: StreamID) -> Member? { signIns[stream]?.member }

    func streams(of user: Bytes) -> [StreamID] { sockets[user]?.keys ?? [] }
}

/// Signing in, and watchlists.
extension Server {
    private static var watchlistLimit: Int { 100 }

    mutating func signIn(_ stream: StreamID, _ request: JSON, _ context: inout Context) {
        let (text, socketID) = (
            request["user_data"]?.string ?? Bytes(), sockets.session(on: stream)?.socketID ?? Bytes()
        )
        let data = (try? JSON(parsing: text)) ?? .null
        guard
            request["channel"] == nil && options.credentials.authorizes(request, socketID: socketID)
                || options.has(.acceptAnySignIn)
        else {
            return close(stream, with: .unauthorized, &context)
        }
        guard let member = Member(user: data) else { return sendError("user_data needs an id", on: stream, &context) }
        let earlier = users.member(on: stream)
        guard earlier?.id ?? member.id == member.id else {
            return sendError("The socket is signed in as another user", on: stream, &context)
        }
        guard authorize(stream, &context) else { return }
        send(
            Outgoing(.signinSuccess, in: options.dialect, data: ["user_data": .string(text)], quoted: false),
            to: [stream], &context)
        guard earlier == nil else { return }

        let wanted = data["watchlist"]?.elements?.map(\.text) ?? []
        if wanted.count > Self.watchlistLimit {
            sendError(ErrorCode.watchlistTooLong.message, code: .watchlistTooLong, on: stream, &context)
        }
        let watchlist = Array(wanted.prefix(Self.watchlistLimit))
        users.signIns[stream] = (member, watchlist)
        users.sockets[member.id, default: OrderedTable()].set((), for: stream)
        if users.streams(of: member.id).count == 1 {
            tell(users.watchers[member.id]?.keys ?? [], of: [member.id], &context)
        }
        for user in watchlist { users.watchers[user, default: OrderedTable()].set((), for: stream) }
        tell([stream], of: watchlist, &context)
    }

    mutating func signOut(_ stream: StreamID, _ context: inout Context) {
        guard !users.signIns.isEmpty, let (member, watchlist) = users.signIns.removeValue(forKey: stream) else {
            return
        }
        for user in watchlist { users.watchers.remove(stream, under: user) }
        users.sockets.remove(stream, under: member.id)
        if users.sockets[member.id] == nil { tell(users.watchers[member.id]?.keys ?? [], of: [member.id], &context) }
    }

    /// Says which of these users are online and which are not.
    private mutating func tell(_ streams: [StreamID], of watched: [Bytes], _ context: inout Context) {
        guard !streams.isEmpty, !watched.isEmpty else { return }
        let events = [("online", true), ("offline", false)].compactMap { name, isOnline -> JSON? in
            let ids = watched.filter { (users.sockets[$0] != nil) == isOnline }
            return ids.isEmpty ? nil : ["name": JSON(name), "user_ids": .array(ids.map(JSON.string))]
        }
        send(
            Outgoing(.watchlistEvents, in: options.dialect, data: ["events": .array(events)], quoted: true),
            to: streams, &context)
    }
}

extension [Bytes: OrderedTable<StreamID, Void>] {
    fileprivate mutating func remove(_ stream: StreamID, under user: Bytes) {
        self[user]?.remove(stream)
        if self[user]?.keys.isEmpty == true { self[user] = nil }
    }
}
