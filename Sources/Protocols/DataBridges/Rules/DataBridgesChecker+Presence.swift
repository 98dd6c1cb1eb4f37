import SquallCore
import SquallWeb

/// Joins and leaves. A newcomer gets no roster, so it may hear of a leave without the join, but of no news twice.
extension DataBridgesChecker {
    struct Departure {
        let router: RouterView
        let party: Party
        let session: Bytes
        let channel: Bytes
        /// How long the router may take to learn of it.
        let delay: Interval
    }

    private static var departureTopic: UInt8 { 1 }
    /// Members that one subscription remembers, beyond which those that have left are forgotten.
    private static var memberLimit: Int { 1 << 16 }

    mutating func judge(change: Envelope, _ socket: SocketView, on slot: Int, _ context: inout RuleContext) {
        let member = Identity(member: change.source)
        check(
            member != nil, .identity, by: .server, "named a member as '\(change.source.text.prefix(200))'", on: slot,
            &context)
        let handle = SocketView.Handle(change.handle, .channel)
        guard let member, let grant = socket.grants[handle.key] else { return }
        let (seat, isJoin) = (SocketView.MemberKey(member.session, in: change.target), change.type == .joined)
        if grant.members.isEmpty { addWatcher(of: grant.name, handle, on: slot, context) }
        if grant.members.count == Self.memberLimit { grant.members = grant.members.filter(\.value) }
        let before = grant.members.updateValue(isJoin, forKey: seat)
        guard !socket.hasHadWildcardAndChannel else { return }
        check(
            before != isJoin, .paired, by: .server,
            "announced twice that \(member.session) \(change.type.rawValue) '\(change.target)'", on: slot, &context)
        if !isJoin {
            tracker.cancelReply(
                DataBridgesRule.paired, of: .server, subject: "\(member.session) in \(change.target)", on: slot)
        }
    }

    /// Only one who has had news can be owed a leave, and a system channel's clients never have any.
    private mutating func addWatcher(
        of name: Bytes, _ handle: SocketView.Handle, on slot: Int, _ context: borrowing RuleContext
    ) {
        guard let kind = NameKind(of: name), kind.hasMembers || kind == .wildcard else { return }
        router(on: slot, context).watchers[kind == .wildcard ? NameKind.wildcardName : name, default: [:]][slot] =
            handle
    }

    /// The socket has given the channel up, which the router will know `after` this long.
    mutating func unseat(
        _ grant: SocketView.Grant, of socket: SocketView, on slot: Int,
        after delay: Interval, _ context: inout RuleContext
    ) {
        guard grant.kind.isChannel, let kind = NameKind(of: grant.name), kind.hasMembers || kind == .wildcard else {
            return
        }
        let (router, name) = (router(on: slot, context), kind == .wildcard ? NameKind.wildcardName : grant.name)
        router.watchers[name]?[slot] = nil
        if router.watchers[name]?.isEmpty == true { router.watchers[name] = nil }
        tracker.cancelReply(DataBridgesRule.paired, of: .server, on: slot)
        guard kind.hasMembers, socket.pass?.isBackend == false else { return }
        departureCount += 1
        departures[departureCount] = Departure(
            router: router, party: tracker.party(.server, on: slot), session: socket.session, channel: name,
            delay: delay)
        context.reminders.add(
            RuleContext.Reminder(topic: Self.departureTopic, subject: departureCount),
            at: context.now + delay + Connection.grace)
    }

    /// Whoever was told of the join and has heard nothing since is owed the leave.
    mutating func lookForLeave(_ number: Int, _ context: inout RuleContext) {
        guard let departure = departures[number] else { return }
        guard context.awakeSince(departure.party.node) + departure.delay <= context.now else {
            return context.reminders.add(
                RuleContext.Reminder(topic: Self.departureTopic, subject: number),
                at: context.now + departure.delay + Connection.patience)
        }
        departures[number] = nil
        let (router, seat) = (departure.router, SocketView.MemberKey(departure.session, in: departure.channel))
        guard router.sessions[departure.session].flatMap({ sockets[$0] })?.mayBe(in: departure.channel) != true
        else { return }
        for name in [departure.channel, NameKind.wildcardName] {
            let told = (router.watchers[name] ?? [:]).filter { slot, handle in
                sockets[slot].map {
                    $0.grants[handle.key]?.members[seat] == true && !$0.isAdrift && !$0.hasHadWildcardAndChannel
                } ?? false
            }
            for slot in told.keys.sorted() {
                tracker.expectReply(
                    DataBridgesRule.paired, by: .server, subject: "\(departure.session) in \(departure.channel)",
                    "did not announce a leave", on: slot, &context)
            }
        }
    }
}
