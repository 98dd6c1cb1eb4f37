import SquallCodecs
import SquallCore
import SquallWeb

/// Judges the protocol. This file follows connections and HTTP; the extensions judge what each side says on a socket.
struct EventflitChecker: WireChecker, ~Copyable {
    /// What the wire has shown of one application on one server.
    final class ServerView {
        struct MemberKey: Hashable {
            let channel: Bytes
            let user: Bytes
        }

        let credentials: Credentials
        let backplane: NodeID?
        /// The slots of its open sockets, by their ids.
        var socketIDs: HashIndex = HashIndex()
        /// The sockets that surely hold a user present, with when each was acknowledged.
        var seats: [MemberKey: [(slot: Int, since: Instant)]] = [:]
        /// In a capture, the socket that it greeted last.
        var latest: (slot: Int, client: NodeID)?
        /// Whether a capture has shown two clients. One that was made on a client lacks what the others send.
        var hasSeveralClients: Bool = false

        init(_ credentials: Credentials, backplane: NodeID?) {
            self.credentials = credentials
            self.backplane = backplane
        }
    }

    /// The last message from a server, read once for all the copies of a broadcast.
    struct Reading {
        var text: Bytes = Bytes()
        var envelope: Envelope?
        var channel: Bytes = Bytes()
        var type: MessageType = .unknown
        var dialect: Dialect?
        /// Whether every subscriber may get it: an application's event, or news of a member.
        var isForAll: Bool = false
        /// Whom it says to have come or gone.
        var user: Bytes?
        var userNumber: Int = 0
        var origin: Origins.Origin?

        /// Of one that is for all.
        var isOfMember: Bool { type != .event }
        var seat: ServerView.MemberKey { ServerView.MemberKey(channel: channel, user: user ?? Bytes()) }
    }

    struct ApplicationKey {
        let server: NodeID
        var stranger: UInt32?

        var number: Int { server.index << 33 | (stranger.map { Int($0) + 1 } ?? 0) }
    }

    enum Topic: UInt8 {
        case idleClient = 1
        case deadSocket
    }

    var tracker: ConnectionTracker
    /// By the tracker's slots.
    var sockets: Table<SocketView> = Table()
    var origins: Origins = Origins()
    var userNumbers: UserNumbers = UserNumbers()
    var reading: Reading = Reading()
    /// The last that was asked for, whose name the next socket most often shares.
    var latestChannel: Bytes = Bytes()
    /// Users who were said to have left while a socket still held them present.
    var suspicions: Set<ServerView.MemberKey> = []
    /// By node.
    var apps: Table<AppView>
    var bans: [NodeID: Ban] = [:]
    var orphans: [NodeID: Orphan] = [:]
    var fleet: FleetView = FleetView()
    var blamed: Set<Blame> = []
    private var servers: NumberMap<ServerView> = NumberMap()

    init(nodeCount: Int) {
        tracker = ConnectionTracker(pattern: Eventflit.pattern)
        apps = Table(repeating: AppView(), count: nodeCount)
    }

    func isSocket(_ slot: Int) -> Bool { slot < sockets.count && sockets[slot].isOpen }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        guard !flow.usesBackplanePort else {
            return watchBackplanePort(change, on: flow, &context)
        }
        watchWeb(change, on: flow, &context)
    }

    mutating func watchWeb(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        if let slot = tracker.add(change, on: flow, &context) { judgeObservations(on: slot, &context) }
    }

    /// Nearly every broadcast is for all subscribers, and goes to sockets that have joined its channel.
    mutating func watch(copiesOf bytes: Bytes, on flows: borrowing Table<Flow>, _ context: inout RuleContext) {
        let server = flows[0].source.node
        var (channel, plainCopies) = (channel(ofBroadcast: bytes), 0)
        for index in flows.indices {
            guard !channel.isEmpty, let slot = tracker.slot(forCopyOn: flows[index], context), isSocket(slot),
                let interest = joinedInterest(in: channel.span, on: slot)
            else {
                watch(.data(bytes), on: flows[index], &context)
                channel = self.channel(ofBroadcast: bytes)
                continue
            }
            tracker.addCopy(on: slot, from: server, at: context.now)
            plainCopies += 1
            if reading.isOfMember { judgeChange(in: interest, on: slot, &context) }
        }
        let party = context.party(server)
        tracker.exerciseMessages(plainCopies, by: party, areText: true, &context)
        exerciseDeliveries(plainCopies, by: party, &context)
    }

    mutating func watch(settled flows: borrowing Table<Flow>, _ context: inout RuleContext) {
        for index in flows.indices {
            let flow = flows[index]
            if flow.usesBackplanePort {
                watchBackplanePort(.settled, on: flow, &context)
            } else {
                tracker.settle(flow, &context)
            }
        }
    }

    /// Empty unless the bytes are the message that was read last, and that is for all.
    private func channel(ofBroadcast bytes: Bytes) -> Bytes {
        reading.isForAll && tracker.isBroadcast(bytes, of: reading.text) ? reading.channel : Bytes()
    }

    @inline(never) private mutating func judgeObservations(on slot: Int, _ context: inout RuleContext) {
        while let observation = tracker.next(on: slot, &context) {
            let isSocket = isSocket(slot)
            if isSocket, case .text(let text, .server) = observation {
                serverSent(text, on: slot, &context)
            } else if isSocket {
                judge(onSocket: observation, on: slot, &context)
            } else {
                judge(onHTTP: observation, on: slot, &context)
            }
        }
    }

    mutating func judge(_ reminder: RuleContext.Reminder, _ context: inout RuleContext) {
        switch Topic(rawValue: reminder.topic) {
        case .idleClient: checkForPing(on: reminder.subject, &context)
        case .deadSocket: checkOrphan(NodeID(reminder.subject), &context)
        case nil: break
        }
    }

    mutating func finish(_ context: inout RuleContext) {
        tracker.finish(&context)
        finishBans(&context)
    }

    mutating func server(on slot: Int, _ context: borrowing RuleContext) -> ServerView {
        let stranger = isSocket(slot) ? sockets[slot].stranger : nil
        return view(of: ApplicationKey(server: tracker.party(.server, on: slot).node, stranger: stranger), context)
    }

    mutating func view(of tenancy: ApplicationKey, _ context: borrowing RuleContext) -> ServerView {
        if let known = servers[tenancy.number] { return known }
        let options = context.options(of: tenancy.server)
        let isInFleet = options.gives(ServerOptions.backplane.field) && !context.party(tenancy.server).isProxy
        let view = ServerView(Credentials(options), backplane: isInFleet ? options[ServerOptions.backplane] : nil)
        servers.set(view, for: tenancy.number)
        return view
    }

    @inline(never) private mutating func judge(
        onSocket observation: ConnectionTracker.Observation, on slot: Int, _ context: inout RuleContext
    ) {
        switch observation {
        case .text(let text, _):
            clientSpoke(on: slot, &context)
            clientSent(text, on: slot, &context)
        case .binary(_, let side):
            tracker.recordViolation(side, of: EventflitRule.envelope, "sent a binary message", on: slot, &context)
        case .ping(.client):
            clientPinged(on: slot, &context)
            clientSpoke(on: slot, &context)
        case .pong(.client): clientSpoke(on: slot, &context)
        case .ping(.server): sockets[slot].probe(at: context.now)
        case .close(let code, let side):
            if side == .server { serverClosed(with: code, on: slot, &context) }
            noteBan(after: code, from: side, on: slot, context)
            release(slot, context)
        case .over(let lostBy):
            release(slot, context)
            socketEnded(on: slot, isOrphaned: lostBy == .server, &context)
            sockets[slot] = SocketView()
        case .pong(.server): sockets[slot].awaitsPong = false
        case .request, .response, .cutResponse, .handshake, .upgraded: break
        }
    }

    /// The server may have let go of the socket, and so of its id and its users.
    private mutating func release(_ slot: Int, _ context: borrowing RuleContext) {
        server(on: slot, context).socketIDs.remove(slot, hash: sockets[slot].socketID.bytes.quickHash)
        for index in sockets[slot].interests.places { unseat(index, on: slot, context) }
    }

    // MARK: HTTP

    @inline(never) private mutating func judge(
        onHTTP observation: ConnectionTracker.Observation, on slot: Int, _ context: inout RuleContext
    ) {
        switch observation {
        case .handshake:
            clientDialled(on: slot, &context)
        case .request(let request):
            for event in APIEvent.all(in: request) {
                let origin = Origins.Origin(excluded: event.socketID, isFromSocket: false, isAllowed: true)
                for channel in event.channels {
                    origins.add(origin, channel: channel, name: event.name, data: event.data ?? Bytes())
                }
            }
            if request.webhookKey != nil { judge(webhook: request, on: slot, &context) }
        case .response(let response, let request), .cutResponse(let response, let request):
            judge(response, toCall: request, on: slot, &context)
        case .upgraded(let request):
            let isOwn = ErrorCode(pathOf: request, key: server(on: slot, context).credentials.key) == nil
            let isKnown = context.canVerify(isOwnKey: isOwn)
            let revision = ProtocolRevision(askedBy: request)
            while sockets.count <= slot { sockets.append(SocketView()) }
            context.viewMemory = sockets.region
            sockets[slot] = SocketView(
                isOpen: true, refusal: isKnown && !isOwn ? .refusal : revision == .retired ? .version : nil,
                revision: revision,
                stranger: isKnown ? nil : UInt32(truncatingIfNeeded: Fingerprint(request.path.span).value))
            tracker.expectReply(EventflitRule.greeting, by: .server, "sent no greeting or error", on: slot, &context)
        default:
            break
        }
    }

    private mutating func judge(
        _ response: HTTPResponse, toCall request: HTTPRequest, on slot: Int, _ context: inout RuleContext
    ) {
        // A proxy may take a prefix off the path, and a library may sign the path with it or without it.
        guard let prefix = request.path.split(at: "/apps/" as Bytes)?.before,
            prefix.isEmpty || context.hasForeignTraffic,
            request.method != "OPTIONS"
        else { return }
        var bare = request
        bare.target.skip(prefix.count)
        let credentials = server(on: slot, context).credentials
        let key = request.queryValue("auth_key")
        guard
            context.canVerify(
                isOwnKey: key == credentials.key
                    || !credentials.isOtherKey(key) && credentials.route(in: bare.path) != nil),
            let objection = credentials.objection(to: bare, at: nil),
            prefix.isEmpty || credentials.objection(to: request, at: nil) != nil
        else { return }
        let complaint = "took a request with a bad signature: \(objection)"
        tracker.check(!response.isSuccess, EventflitRule.apiSignature, by: .server, complaint, on: slot, &context)
    }

    /// A real server that calls in is known only by the secret of the backend that it calls.
    private mutating func judge(webhook request: HTTPRequest, on slot: Int, _ context: inout RuleContext) {
        let caller = tracker.party(.client, on: slot).node
        judge(fleetWebhook: request, from: caller, on: slot, &context)
        let signer =
            context.role(of: caller) == Server.role.name
            ? view(of: ApplicationKey(server: caller), context) : server(on: slot, context)
        guard context.canVerify(isOwnKey: request.webhookKey == signer.credentials.key),
            let isGenuine = signer.credentials.verifies(webhook: request)
        else { return }
        tracker.check(
            isGenuine, EventflitRule.webhookSignature, by: .client, "sent a webhook with a bad signature", on: slot,
            &context)
    }
}

extension Flow {
    fileprivate var usesBackplanePort: Bool {
        source.port == Endpoint.backplanePort || destination.port == Endpoint.backplanePort
    }
}
