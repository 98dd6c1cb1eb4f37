import SquallCodecs
import SquallCore
import SquallWeb

/// What the servers of a fleet owe each other's clients. A fleet may take time to mend, so rosters are judged at the end.
extension EventflitChecker {
    /// A server may have that port too.
    @inline(never) mutating func watchBackplanePort(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext)
    {
        let end = flow.destination.port == Endpoint.backplanePort ? flow.destination : flow.source
        guard context.role(of: end.node) == Backplane.role.name else { return watchWeb(change, on: flow, &context) }
        if !context.isCapture { fleet.watch(change, on: flow, &context) }
    }

    mutating func checkOverdue(_ context: inout RuleContext) {
        guard !fleet.attachments.keys.isEmpty else { return }
        for server in fleet.attachments.keys {
            // A real server may connect only when it has something to say.
            let (party, since) = (context.party(server), fleet.neglectedSince(server, context))
            guard !party.isReal, party.isPrompt, since + .seconds(30) <= context.now,
                blamed.insert(Blame(rule: .fleetReconnects, subject: server.index)).inserted
            else { continue }
            context.recordViolation(
                party, ofBreaking: EventflitRule.fleetReconnects.rawValue,
                "has not dialled its backplane since it lost it at \(since)", wire: [])
        }
        checkRosters(&context)
    }

    mutating func judge(
        fleetWebhook request: HTTPRequest, from server: NodeID, on slot: Int, _ context: inout RuleContext
    ) {
        guard fleet.attachments[server] != nil else { return }
        for event in request.jsonBody?["events"]?.elements ?? [] {
            guard let name = event["name"]?.string.flatMap({ Webhooks.Name(rawValue: $0.text) }),
                name == .memberAdded || name == .clientEvent, let channel = event["channel"]?.string
            else { continue }
            let member =
                name == .memberAdded
                ? ServerView.MemberKey(channel: channel, user: event["user_id"]?.text ?? Bytes()) : nil
            let rival = fleet.rival(of: server, reporting: Fingerprint(event.encoded().span), about: member)
            let complaint = rival.map {
                "reported a \(name.rawValue) in '\(channel)' that \(context.name(of: $0)) reported too"
            }
            tracker.check(rival == nil, EventflitRule.fleetWebhooks, by: .client, complaint ?? "", on: slot, &context)
        }
    }

    private mutating func checkRosters(_ context: inout RuleContext) {
        let inStep = fleet.attachments.keys.filter { fleet.isInStep($0, context) }
        let (present, gone) = (settledMembers(on: inStep, context), longGoneMembers(context))
        let servers = Set(inStep)
        for slot in sockets.indices where isSteady(slot) && servers.contains(tracker.party(.server, on: slot).node) {
            let server = tracker.party(.server, on: slot)
            guard let backplane = fleet.attachments[server.node]?.backplane else { continue }
            for index in sockets[slot].interests.places {
                let interest = sockets[slot].interests[index]
                guard let presence = interest.presence, presence.present != nil else { continue }
                let roster = Set(presence.roster.elements)
                let room = Room(backplane: backplane, channel: interest.name)
                if let users = present[room] {
                    let missing = users.first { !roster.contains($0.number) }
                    judge(
                        .fleetRosters,
                        missing.map { "does not list '\($0.id)' in '\(room.channel)', who is on another server" },
                        on: slot, &context)
                }
                guard let users = gone[room], !server.isReal else { continue }
                let ghost = users.first { roster.contains($0.number) }
                judge(
                    .fleetGhosts, ghost.map { "still lists '\($0.id)' in '\(room.channel)', whose server has died" },
                    on: slot, &context)
            }
        }
    }

    private mutating func judge(_ rule: EventflitRule, _ complaint: String?, on slot: Int, _ context: inout RuleContext)
    {
        guard complaint == nil || blamed.insert(Blame(rule: rule, subject: slot)).inserted else { return }
        check(complaint == nil, rule, complaint ?? "", on: slot, &context)
    }

    /// Whether the client has all that its server wrote, and neither is closing.
    private func isSteady(_ slot: Int) -> Bool {
        isSocket(slot) && !tracker.isWindingDown(slot) && tracker.writtenSince(.server, on: slot) == .never
    }

    /// Those who have been present on one of these servers for long.
    private mutating func settledMembers(on servers: [NodeID], _ context: borrowing RuleContext) -> [Room: [User]] {
        var seats: [FleetView.Seat] = []
        for server in servers {
            guard let backplane = fleet.attachments[server]?.backplane else { continue }
            for (member, holders) in view(of: ApplicationKey(server: server), context).seats {
                let now = context.now
                guard holders.contains(where: { $0.since + FleetView.patience <= now && isSteady($0.slot) }) else {
                    continue
                }
                seats.append(FleetView.Seat(backplane: backplane, member: member))
            }
        }
        return byRoom(seats)
    }

    private mutating func longGoneMembers(_ context: borrowing RuleContext) -> [Room: [User]] {
        let now = context.now
        return byRoom(fleet.orphaned.filter { $1 + FleetView.patience <= now }.map(\.key))
    }

    private mutating func byRoom(_ seats: [FleetView.Seat]) -> [Room: [User]] {
        var rooms: [Room: [User]] = [:]
        for seat in seats.sorted(by: { $0.member.user < $1.member.user }) {
            let user = User(id: seat.member.user, number: userNumbers.number(of: seat.member.user.span))
            rooms[Room(backplane: seat.backplane, channel: seat.member.channel), default: []].append(user)
        }
        return rooms
    }

    private struct Room: Hashable {
        let backplane: NodeID
        let channel: Bytes
    }

    private struct User {
        let id: Bytes
        let number: Int
    }

    /// A violation that has been reported, since overdue things may be judged more than once.
    struct Blame: Hashable {
        let rule: EventflitRule
        /// A node's index or a slot.
        let subject: Int
    }
}
