import SquallCodecs
import SquallCore
import SquallWeb

/// The users who have signed in, and who watches whom.
struct Users {
    fileprivate var signIns: [StreamID: (member: Member, watchlist: [Bytes])] = [:]
    fileprivate var sockets: [Bytes: OrderedTable<StreamID, Void>] = [:]
    fileprivate var watchers: [Bytes: OrderedTable<StreamID, Void>] = [:]
    /// How many other servers of the fleet have each.
    fileprivate var elsewhere: [Bytes: Int] = [:]

    fileprivate func isOnline(_ user: Bytes) -> Bool { sockets[user] != nil || elsewhere[user] != nil }

    func member(on stream: StreamID) -> Member? { signIns[stream]?.member }

    func streams(of user: Bytes) -> [StreamID] { sockets[user]?.keys ?? [] }
}

/// Signing in, and watchlists.
extension Server {
    private static var watchlistLimit: Int { 100 }

    mutating func signIn(_ stream: StreamID, _ request: SocketRequest, _ context: inout Context) {
        let (text, socketID) = (
            request.userData ?? Bytes(), sockets.session(on: stream)?.socketID ?? Bytes()
        )
        let data = (try? JSON(parsing: text)) ?? .null
        guard
            !request.hasChannel && options.credentials.authorizes(request, socketID: socketID)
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
            to: stream, &context)
        guard earlier == nil else { return }

        let wanted = data["watchlist"]?.elements?.map(\.text) ?? []
        if wanted.count > Self.watchlistLimit {
            sendError(ErrorCode.watchlistTooLong.message, code: .watchlistTooLong, on: stream, &context)
        }
        let watchlist = Array(wanted.prefix(Self.watchlistLimit))
        users.signIns[stream] = (member, watchlist)
        users.sockets[member.id, default: OrderedTable()].set((), for: stream)
        if users.streams(of: member.id).count == 1 {
            fleet?.hold(.user(member.id), .null, &context)
            if users.elsewhere[member.id] == nil { tellWatchers(of: member.id, &context) }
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
        if users.sockets[member.id] == nil { fleet?.hold(.user(member.id), nil, &context) }
        if !users.isOnline(member.id) { tellWatchers(of: member.id, &context) }
    }

    /// On one other server of the fleet.
    mutating func setOnlineElsewhere(_ user: Bytes, _ isOnline: Bool, _ context: inout Context) {
        let (wasOnline, count) = (users.isOnline(user), (users.elsewhere[user] ?? 0) + (isOnline ? 1 : -1))
        users.elsewhere[user] = count == 0 ? nil : count
        if users.isOnline(user) != wasOnline { tellWatchers(of: user, &context) }
    }

    /// Closes the user's sockets on this server.
    mutating func terminate(_ user: Bytes, _ context: inout Context) {
        for stream in users.streams(of: user) { close(stream, with: .unauthorized, &context) }
    }

    private mutating func tellWatchers(of user: Bytes, _ context: inout Context) {
        tell(users.watchers[user]?.keys ?? [], of: [user], &context)
    }

    /// Says which of these users are online and which are not.
    private mutating func tell(_ streams: [StreamID], of watched: [Bytes], _ context: inout Context) {
        guard !streams.isEmpty, !watched.isEmpty else { return }
        let events = [("online", true), ("offline", false)].compactMap { name, isOnline -> JSON? in
            let ids = watched.filter { users.isOnline($0) == isOnline }
            return ids.isEmpty ? nil : ["name": JSON(name), "user_ids": .array(ids.map(JSON.string))]
        }
        send(
            Outgoing(.watchlistEvents, in: options.dialect, data: ["events": .array(events)], quoted: true),
            to: streams, &context)
    }
}

extension [Bytes: OrderedTable<StreamID, Void>] {
    mutating func remove(_ stream: StreamID, under name: Bytes) {
        self[name]?.remove(stream)
        if self[name]?.keys.isEmpty == true { self[name] = nil }
    }
}
