import SquallCore
import SquallParts
import SquallWire

/// Judges the protocol. This file sorts out the connections, and its extensions judge sessions and clusters.
struct SubjectReferee: Referee, ~Copyable {
    typealias Side = Wiretap.Side

    /// A message on its way to subscribers, once it has been checked against all others.
    struct Broadcast {
        var payload: Bytes = Bytes()
        var key: Int = 0
        var previous: Position = .start
        var position: Position = .start
    }

    /// What the HTTP transport names a session by. Two servers may give out the same number.
    struct PollerID: Hashable {
        let server: NodeID
        let session: Int
    }

    var wiretap: Wiretap
    var applications: ApplicationReferee
    /// The last payload that was just one update. Its copies are one buffer, and need no second reading.
    var broadcast: Broadcast = Broadcast()
    var pollers: [PollerID: SessionView] = [:]
    /// By the wiretap's slots.
    private var sessions: Table<SessionView?> = Table()
    private var servers: [NodeID: ServerView] = [:]
    private var clusters: [Bytes: ClusterView] = [:]
    /// The slots of connections between members.
    private var links: Set<Int> = []

    init(nodeCount: Int) {
        wiretap = Wiretap(nodeCount: nodeCount, pattern: MigratoryData.pattern)
        applications = ApplicationReferee(nodeCount: nodeCount)
    }

    @inline(__always) func check(
        _ holds: Bool, _ rule: SubjectRule, by side: Side = .server, _ complaint: @autoclosure () -> String,
        on slot: Int, _ court: inout Court
    ) {
        wiretap.check(holds, rule, by: side, complaint(), on: slot, &court)
    }

    mutating func server(at node: NodeID, _ court: borrowing Court) -> ServerView {
        if let known = servers[node] { return known }
        let options = court.role(of: node) == Server.role.name ? ServerOptions(court.options(of: node)) : nil
        let cluster = options.flatMap { clusters[$0.charter.name] } ?? ClusterView(options?.charter, court)
        if let options { clusters[options.charter.name] = cluster }
        let view = ServerView(options, in: cluster, at: node)
        servers[node] = view
        return view
    }

    func prefetch(for records: borrowing Queue<Record>) { wiretap.prefetch(for: records) }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ court: inout Court) {
        guard let slot = wiretap.add(change, on: flow, &court) else { return }
        while let sighting = wiretap.next(on: slot, &court) {
            switch (sighting, slot < sessions.count ? sessions[slot] : nil) {
            case (.binary(let payload, let side), let session?):
                read(payload, from: side, in: session, on: slot, &court)
            case (.binary(let body, let side), nil):
                if links.contains(slot) { read(memo: body, from: side, on: slot, &court) }
            case (.text(_, let side), _?): check(false, .syntax, by: side, "sent a text message", on: slot, &court)
            case (.upgraded(let request), _):
                if Route(of: request) == .socket { _ = open(slot, isSocket: true, court) }
                if wiretap[slot].serverPort == Memo.port { links.insert(slot) }
            case (.request(let request), let session): read(request, in: session, on: slot, &court)
            case (.response(let response, let request), let session):
                read(response, to: request, in: session, on: slot, &court)
            case (.over, let session):
                links.remove(slot)
                if let id = session?.id { pollers[pollerID(id, on: slot)] = nil }
                if session != nil { sessions[slot] = nil }
            default: break
            }
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
    ) {
        if event.kind == .message { return applications.delivered(event, on: node, symbols, &court) }
        wiretap.watch(event, on: node, symbols, &court)
        applications.watch(event, on: node, symbols, &court)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court) {
        court.showsDeliveries = true
        wiretap.watch(note, on: node)
        applications.watch(note, on: node, symbols, &court)
    }

    mutating func watch(_ fault: FaultKind, on node: NodeID, _ court: inout Court) {
        guard fault == .crash else { return }
        wiretap.endScript(of: node, &court)
        applications.end(node, &court)
    }

    mutating func remind(_ reminder: Court.Reminder, _ court: inout Court) { wiretap.remind(reminder.subject, &court) }

    mutating func finish(_ court: inout Court) { wiretap.finish(&court) }

    mutating func checkOverdue(_ court: inout Court) {
        for slot in sessions.indices { if let session = sessions[slot] { checkArrearsIfSettled(of: session, &court) } }
        applications.checkOverdue(&court)
    }

    private mutating func open(_ slot: Int, isSocket: Bool, _ court: borrowing Court) -> SessionView {
        let session = SessionView(
            of: server(at: wiretap.party(.server, on: slot).node, court), on: slot, isSocket: isSocket)
        while sessions.count <= slot { sessions.append(nil) }
        sessions[slot] = session
        return session
    }

    // MARK: HTTP

    func pollerID(_ session: Int, on slot: Int) -> PollerID {
        PollerID(server: wiretap.party(.server, on: slot).node, session: session)
    }

    private mutating func read(_ request: HTTPRequest, in session: SessionView?, on slot: Int, _ court: inout Court) {
        guard let route = Route(of: request), request.method == route.method, session == nil else { return }
        if route == .open {
            read(request.body, from: .client, in: open(slot, isSocket: false, court), on: slot, &court)
        }
        if route == .send, let session = request.sessionID.flatMap({ pollers[pollerID($0, on: slot)] }) {
            read(request.body, from: .client, in: session, on: slot, &court)
        }
    }

    private mutating func read(
        _ response: HTTPResponse, to request: HTTPRequest, in session: SessionView?, on slot: Int, _ court: inout Court
    ) {
        guard response.status == 200, let route = Route(of: request) else { return }
        if let session, route.carriesFrames { return read(response.body, from: .server, in: session, on: slot, &court) }
        guard route == .consume || route == .produce && PublishResult(reportedIn: response) == .accepted else { return }

        let (server, subject) = (
            server(at: wiretap.party(.server, on: slot).node, court), request.query["subject"] ?? Bytes()
        )
        guard let options = server.options else { return }
        let permissions = request.query["token"].flatMap(server.permissions)
        if route == .produce {
            let isValid = Publication(producedBy: request).map { $0.flaw(limit: options.sizeLimit) == nil } ?? false
            check(isValid, .validPublish, "took a message that is not valid", on: slot, &court)
            guard isValid else { return }
        }
        let isAllowed =
            route == .produce ? permissions?.allowsPublishing(on: subject) : permissions?.allowsSubscribing(to: subject)
        check(
            isAllowed == true, .entitled, "served \(route.rawValue) for a token that does not allow it", on: slot,
            &court)
    }
}
