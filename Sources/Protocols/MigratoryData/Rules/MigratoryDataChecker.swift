import SquallCodecs
import SquallCore
import SquallWeb

/// Judges the protocol. This file sorts out the connections, and its extensions judge sessions and clusters.
struct MigratoryDataChecker: WireChecker, ~Copyable {
    typealias Side = ConnectionTracker.Side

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

    var tracker: ConnectionTracker
    var applications: ApplicationChecker
    /// The last payload that was just one update. Its copies are one buffer, and need no second reading.
    var broadcast: Broadcast = Broadcast()
    var pollers: [PollerID: SessionView] = [:]
    private var sessions: SlotTable<SessionView> = SlotTable()
    private var servers: NumberMap<ServerView> = NumberMap()
    private var clusters: [Bytes: ClusterView] = [:]
    /// The slots of connections between members.
    private var links: NumberMap<Void> = NumberMap()

    init(nodeCount: Int) {
        tracker = ConnectionTracker(pattern: MigratoryData.pattern)
        applications = ApplicationChecker(nodeCount: nodeCount)
    }

    func check(
        _ holds: Bool, _ rule: MigratoryDataRule, by side: Side = .server, _ complaint: @autoclosure () -> String,
        on slot: Int, _ context: inout RuleContext
    ) {
        guard holds else { return tracker.recordViolation(side, of: rule, complaint(), on: slot, &context) }
        context.exercise(rule, by: tracker.party(side, on: slot))
    }

    /// The same for a session's server.
    func check(
        _ holds: Bool, _ rule: MigratoryDataRule, _ complaint: @autoclosure () -> String, in session: SessionView,
        _ context: inout RuleContext
    ) {
        guard holds else { return tracker.recordViolation(.server, of: rule, complaint(), on: session.slot, &context) }
        context.exercise(rule, by: session.party)
    }

    mutating func server(at node: NodeID, _ context: borrowing RuleContext) -> ServerView {
        if let known = servers[node.index] { return known }
        let options = context.role(of: node) == Server.role.name ? ServerOptions(context.options(of: node)) : nil
        let cluster =
            options.flatMap { clusters[$0.configuration.name] } ?? ClusterView(options?.configuration, context)
        if let options { clusters[options.configuration.name] = cluster }
        let view = ServerView(options, in: cluster, at: node)
        servers.set(view, for: node.index)
        return view
    }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        guard let slot = tracker.add(change, on: flow, &context) else { return }
        while let observation = tracker.next(on: slot, &context) {
            switch consume observation {
            case .binary(let payload, let side):
                if let session = sessions[slot] {
                    read(payload, from: side, in: session, on: slot, &context)
                } else if links[slot] != nil {
                    read(clusterMessage: payload, from: side, on: slot, &context)
                }
            case .text(_, let side):
                if sessions[slot] != nil { check(false, .syntax, by: side, "sent a text message", on: slot, &context) }
            case .upgraded(let request):
                if Route(of: request) == .socket { _ = open(slot, isSocket: true, context) }
                if tracker[slot].serverPort == ClusterMessage.port { links.set((), for: slot) }
            case .request(let request): read(request, in: sessions[slot], on: slot, &context)
            case .response(let response, let request):
                read(response, to: request, in: sessions[slot], on: slot, &context)
            case .over:
                links.remove(slot)
                guard let session = sessions[slot] else { break }
                if let id = session.id { pollers[pollerID(id, on: slot)] = nil }
                sessions[slot] = nil
            default: break
            }
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        if event.kind == .message { return applications.delivered(event, on: node, symbols, &context) }
        tracker.watch(event, on: node, symbols, &context)
        applications.watch(event, on: node, symbols, &context)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        context.showsDeliveries = true
        tracker.watch(note, on: node)
        applications.watch(note, on: node, symbols, &context)
    }

    mutating func judge(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        if fault == .crash { applications.end(node, &context) }
    }

    mutating func checkOverdue(_ context: inout RuleContext) {
        for slot in sessions.slots {
            if let session = sessions[slot] { checkArrearsIfSettled(of: session, &context) }
        }
        applications.checkOverdue(&context)
    }

    private mutating func open(_ slot: Int, isSocket: Bool, _ context: borrowing RuleContext) -> SessionView {
        let party = tracker.party(.server, on: slot)
        let session = SessionView(of: server(at: party.node, context), as: party, on: slot, isSocket: isSocket)
        sessions[slot] = session
        return session
    }

    // MARK: HTTP

    func pollerID(_ session: Int, on slot: Int) -> PollerID {
        PollerID(server: tracker.party(.server, on: slot).node, session: session)
    }

    private mutating func read(
        _ request: HTTPRequest, in session: SessionView?, on slot: Int, _ context: inout RuleContext
    ) {
        guard let route = Route(of: request), request.method == route.method, session == nil else { return }
        if route == .open {
            read(request.body, from: .client, in: open(slot, isSocket: false, context), on: slot, &context)
        }
        if route == .send, let session = request.sessionID.flatMap({ pollers[pollerID($0, on: slot)] }) {
            read(request.body, from: .client, in: session, on: slot, &context)
        }
    }

    private mutating func read(
        _ response: HTTPResponse, to request: HTTPRequest, in session: SessionView?, on slot: Int,
        _ context: inout RuleContext
    ) {
        guard response.status == 200, let route = Route(of: request) else { return }
        if let session, route.carriesFrames {
            return read(response.body, from: .server, in: session, on: slot, &context)
        }
        guard route == .consume || route == .produce && PublishResult(reportedIn: response) == .accepted else { return }

        let (server, subject) = (
            server(at: tracker.party(.server, on: slot).node, context), request.query["subject"] ?? Bytes()
        )
        guard let options = server.options else { return }
        let permissions = request.query["token"].flatMap(server.permissions)
        if route == .produce {
            let isValid = Publication(producedBy: request).map { $0.flaw(limit: options.sizeLimit) == nil } ?? false
            check(isValid, .validPublish, "took a message that is not valid", on: slot, &context)
            guard isValid else { return }
        }
        let isAllowed =
            route == .produce ? permissions?.allowsPublishing(on: subject) : permissions?.allowsSubscribing(to: subject)
        check(
            isAllowed == true, .entitled, "served \(route.rawValue) for a token that does not allow it", on: slot,
            &context)
    }
}
