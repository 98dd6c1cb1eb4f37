import SquallCodecs
import SquallCore
import SquallWeb

/// What a server says of who is present.
extension EventflitChecker {
    mutating func judge(rosterIn data: Bytes, of index: Int, on slot: Int, _ context: inout RuleContext) {
        let interest = sockets[slot].interests[index]
        guard let presence = interest.presence else { return }
        let list = MemberList(parsing: data)
        guard list.exists || sockets[slot].revision != .retired else { return }
        presence.roster = userNumbers.set(of: list)
        let count = presence.roster.count
        presence.listing = (Fingerprint(data.span), count)
        let flaw: String? =
            if list.ids?.count ?? list.users?.count ?? 0 != count || !list.idsAreUsers {
                "whose ids are not its users, each once"
            } else if list.count?.integer(in: data) != count {
                "that counts \(list.count?.text(in: data) ?? "no") users and has \(count)"
            } else if let user = presence.user, !list.has(user) {
                "without the joiner, '\(user)'"
            } else {
                nil
            }
        check(flaw == nil, .roster, "sent a roster of '\(interest.name)' \(flaw ?? "")", on: slot, &context)

        guard let user = presence.user, presence.present == nil, interest.requests == 0, interest.left == .never,
            !tracker.isWindingDown(slot)
        else { return }
        presence.present = user
        server(on: slot, context).seats[ServerView.MemberKey(channel: interest.name, user: user), default: []].append(
            (slot, context.now))
    }

    /// How many users an acknowledgement with this data lists. It is most often one that has just been judged.
    mutating func usersListed(in data: Bytes, of channel: Bytes, on slot: Int) -> Int {
        let listing = sockets[slot].interests.place(of: channel).flatMap {
            sockets[slot].interests[$0].presence?.listing
        }
        if let listing, listing.content == Fingerprint(data.span) { return listing.users }
        return Set(MemberList(parsing: data).userIDs ?? []).count
    }

    /// The message being read tells of a member's coming or going.
    mutating func judgeChange(in index: Int, on slot: Int, _ context: inout RuleContext) {
        guard let presence = sockets[slot].interests.peek(at: index, { $0.isAcknowledged ? $0.presence : nil }),
            reading.user != nil
        else { return }
        guard reading.type == .memberRemoved else {
            check(
                presence.roster.insert(reading.userNumber), .oneJoinPerUser,
                "announced '\(reading.seat.user)' in '\(reading.channel)', who was present", on: slot, &context)
            // A server that reports late may tell of a leave and then of the return.
            guard !suspicions.isEmpty, case let seat = reading.seat, suspicions.remove(seat) != nil else { return }
            for (other, _) in server(on: slot, context).seats[seat] ?? [] {
                tracker.cancelReply(EventflitRule.leaveLast, of: .server, subject: seat.channel, on: other)
            }
            return
        }
        guard presence.roster.remove(reading.userNumber) else { return }
        let seat = reading.seat
        let written = tracker.writtenSince(.server, on: slot)
        let stayer = server(on: slot, context).seats[seat]?.first { $0.since < written }
        guard let stayer else { return context.exercise(EventflitRule.leaveLast, by: tracker.party(.server, on: slot)) }
        // The server may be about to close that socket too, so it has until the deadline to show it.
        guard suspicions.insert(seat).inserted else { return }
        tracker.expectReply(
            EventflitRule.leaveLast, by: .server, subject: seat.channel,
            "announced that '\(seat.user)' had left, but did not end its other subscription",
            after: tracker.lastMessage(on: slot),
            on: stayer.slot, &context)
    }

    /// The socket may no longer hold its user present in this channel.
    mutating func unseat(_ index: Int, on slot: Int, _ context: borrowing RuleContext) {
        let interest = sockets[slot].interests[index]
        guard let user = interest.presence?.present.take() else { return }
        let (server, seat) = (server(on: slot, context), ServerView.MemberKey(channel: interest.name, user: user))
        server.seats[seat]?.removeAll { $0.slot == slot }
        if server.seats[seat]?.isEmpty == true { server.seats[seat] = nil }
        suspicions.remove(seat)
        tracker.cancelReply(EventflitRule.leaveLast, of: .server, subject: interest.name, on: slot)
    }
}
