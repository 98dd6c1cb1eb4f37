import SquallCore
import SquallParts
import SquallWire

/// Judges the protocol. This file follows connections and HTTP; the extensions judge what each side says on a socket.
struct ChannelsReferee: Referee, ~Copyable {
    /// What the wire has shown of one application on one server.
    final class ServerView {
        struct Seat: QuicklyHashable {
            let channel: Bytes
            let user: Bytes

            func add(to fingerprint: inout Fingerprint) {
                channel.add(to: &fingerprint)
                user.add(to: &fingerprint)
            }
        }

        let credentials: Credentials
        /// The fingerprints of the ids of its open sockets, each with the socket's slot.
        var socketIDs: [Fingerprint: Int] = [:]
        /// The sockets that surely hold a user present, with when each was acknowledged.
        var seats: [Seat: [(slot: Int, since: Instant)]] = [:]
        /// In a capture, the socket that it greeted last.
        var latest: (slot: Int, client: NodeID)?
        /// Whether a capture has shown two clients. One that was made on a client lacks what the others send.
        var hasSeveralClients: Bool = false

        init(_ credentials: Credentials) { self.credentials = credentials }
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
    }

    private struct Tenancy: QuicklyHashable {
        let server: NodeID
        var stranger: UInt32?

        func add(to fingerprint: inout Fingerprint) { fingerprint.add(UInt64(server.index), UInt64(stranger ?? 0)) }
    }

    enum Topic: UInt8 {
        case idleClient = 1
        case deadSocket
    }

    var wiretap: Wiretap
    /// By the wiretap's slots.
    var sockets: Table<SocketView> = Table()
    var origins: Origins = Origins()
    var userNumbers: UserNumbers = UserNumbers()
    var reading: Reading = Reading()
    /// The last that was asked for, whose name the next socket most often shares.
    var latestChannel: Bytes = Bytes()
    /// Users who were said to have left while a socket still held them present.
    var suspicions: Set<ServerView.Seat> = []
    /// By node.
    var apps: Table<AppView>
    var bans: [NodeID: Ban] = [:]
    var orphans: [NodeID: Orphan] = [:]
    private var servers: [Tenancy: ServerView] = [:]

    init(nodeCount: Int) {
        wiretap = Wiretap(nodeCount: nodeCount, pattern: Eventflit.pattern)
        apps = Table(repeating: AppView(), count: nodeCount)
    }

    subscript(slot: Int) -> SocketView {
        @inline(__always) unsafeAddress { UnsafePointer(sockets.address(of: slot)) }
        @inline(__always) unsafeMutableAddress { sockets.address(of: slot) }
    }

    @inline(__always) func isSocket(_ slot: Int) -> Bool { slot < sockets.count && sockets[slot].isOpen }

    mutating func prefetch(for records: borrowing Queue<Record>) {
        wiretap.prefetch(for: records) { if $0 < sockets.count { sockets.prefetch($0) } }
    }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ court: inout Court) {
        guard let slot = wiretap.add(change, on: flow, &court) else { return }
        if isSocket(slot), !reading.text.isEmpty, wiretap.judgeCopy(of: reading.text, on: slot, &court) {
            serverSentReading(on: slot, &court)
        } else {
            judgeSightings(on: slot, &court)
        }
    }

    @inline(never) private mutating func judgeSightings(on slot: Int, _ court: inout Court) {
        while let sighting = wiretap.next(on: slot, &court) {
            let isSocket = isSocket(slot)
            if isSocket, case .text(let text, .server) = sighting {
                serverSent(text, on: slot, &court)
            } else if isSocket {
                judge(onSocket: sighting, on: slot, &court)
            } else {
                judge(onHTTP: sighting, on: slot, &court)
            }
        }
    }

    mutating func remind(_ reminder: Court.Reminder, _ court: inout Court) {
        switch Topic(rawValue: reminder.topic) {
        case .idleClient: checkForPing(on: reminder.subject, &court)
        case .deadSocket: checkOrphan(NodeID(reminder.subject), &court)
        case nil: wiretap.remind(reminder.subject, &court)
        }
    }

    mutating func finish(_ court: inout Court) {
        wiretap.finish(&court)
        finishBans(&court)
    }

    mutating func server(on slot: Int, _ court: borrowing Court) -> ServerView {
        let stranger = isSocket(slot) ? self[slot].stranger : nil
        return view(of: Tenancy(server: wiretap.party(.server, on: slot).node, stranger: stranger), court)
    }

    private mutating func view(of tenancy: Tenancy, _ court: borrowing Court) -> ServerView {
        if let known = servers[tenancy] { return known }
        let view = ServerView(Credentials(court.options(of: tenancy.server)))
        servers[tenancy] = view
        return view
    }

    @inline(never) private mutating func judge(onSocket sighting: Wiretap.Sighting, on slot: Int, _ court: inout Court)
    {
        switch sighting {
        case .text(let text, _):
            clientSpoke(on: slot, &court)
            clientSent(text, on: slot, &court)
        case .binary(_, let side):
            wiretap.convict(side, of: ChannelsRule.envelope, "sent a binary message", on: slot, &court)
        case .ping(.client):
            clientPinged(on: slot, &court)
            clientSpoke(on: slot, &court)
        case .pong(.client): clientSpoke(on: slot, &court)
        case .ping(.server): self[slot].probe(at: court.now)
        case .close(let code, let side):
            if side == .server { serverClosed(with: code, on: slot, &court) }
            noteBan(after: code, from: side, on: slot, court)
            release(slot, court)
        case .over(let lostBy):
            release(slot, court)
            socketEnded(on: slot, isOrphaned: lostBy == .server, &court)
            sockets[slot] = SocketView()
        case .pong(.server): self[slot].awaitsPong = false
        case .request, .response, .cutResponse, .handshake, .upgraded: break
        }
    }

    /// The server may have let go of the socket, and so of its id and its users.
    private mutating func release(_ slot: Int, _ court: borrowing Court) {
        let (server, id) = (server(on: slot, court), Fingerprint(self[slot].socketID.span))
        if server.socketIDs[id] == slot { server.socketIDs[id] = nil }
        for index in self[slot].interests.indices { unseat(index, on: slot, court) }
    }

    // MARK: HTTP

    @inline(never) private mutating func judge(onHTTP sighting: Wiretap.Sighting, on slot: Int, _ court: inout Court) {
        switch sighting {
        case .handshake:
            clientDialled(on: slot, &court)
        case .request(let request):
            for event in APIEvent.all(in: request) {
                let origin = Origins.Origin(excluded: event.socketID, isFromSocket: false, isAllowed: true)
                for channel in event.channels {
                    origins.add(origin, channel: channel, name: event.name, data: event.data ?? Bytes())
                }
            }
            if request.webhookKey != nil { judge(webhook: request, on: slot, &court) }
        case .response(let response, let request), .cutResponse(let response, let request):
            judge(response, toCall: request, on: slot, &court)
        case .upgraded(let request):
            let isOwn = ErrorCode(pathOf: request, key: server(on: slot, court).credentials.key) == nil
            let isKnown = court.canVerify(isOwnKey: isOwn)
            let revision = ProtocolRevision(askedBy: request)
            while sockets.count <= slot { sockets.append(SocketView()) }
            sockets[slot] = SocketView(
                isOpen: true, refusal: isKnown && !isOwn ? .refusal : revision == .retired ? .version : nil,
                revision: revision,
                stranger: isKnown ? nil : UInt32(truncatingIfNeeded: Fingerprint(request.path.span).value))
            wiretap.owe(ChannelsRule.greeting, by: .server, "sent no greeting or error", on: slot, &court)
        default:
            break
        }
    }

    private mutating func judge(
        _ response: HTTPResponse, toCall request: HTTPRequest, on slot: Int, _ court: inout Court
    ) {
        // A proxy may take a prefix off the path, and a library may sign the path with it or without it.
        guard let prefix = request.path.split(at: "/apps/" as Bytes)?.before, prefix.isEmpty || court.hasForeignTraffic,
            request.method != "OPTIONS"
        else { return }
        var bare = request
        bare.target.skip(prefix.count)
        let credentials = server(on: slot, court).credentials
        let key = request.queryValue("auth_key")
        guard
            court.canVerify(
                isOwnKey: key == credentials.key
                    || !credentials.isOtherKey(key) && credentials.route(in: bare.path) != nil),
            let objection = credentials.objection(to: bare, at: nil),
            prefix.isEmpty || credentials.objection(to: request, at: nil) != nil
        else { return }
        let complaint = "took a request with a bad signature: \(objection)"
        wiretap.check(!response.isSuccess, ChannelsRule.apiSignature, by: .server, complaint, on: slot, &court)
    }

    /// A real server that calls in is known only by the secret of the backend that it calls.
    private mutating func judge(webhook request: HTTPRequest, on slot: Int, _ court: inout Court) {
        let caller = wiretap.party(.client, on: slot).node
        let signer =
            court.role(of: caller) == Server.role.name
            ? view(of: Tenancy(server: caller), court) : server(on: slot, court)
        guard court.canVerify(isOwnKey: request.webhookKey == signer.credentials.key),
            let isGenuine = signer.credentials.verifies(webhook: request)
        else { return }
        wiretap.check(
            isGenuine, ChannelsRule.webhookSignature, by: .client, "sent a webhook with a bad signature", on: slot,
            &court)
    }
}
