import SquallCodecs
import SquallCore
import SquallWeb

/// Judges the protocol. This file follows the connections and judges calls, and its extension judges replication.
struct ConvertigoChecker: WireChecker, ~Copyable {
    /// What a connection has said that its next checkpoint must not pass.
    struct UnstoredChanges {
        var listings: [(rows: [ChangesReply.Row], time: Instant)] = []
        var unsent: [Bytes: [Revision]] = [:]
    }

    var tracker: ConnectionTracker
    var databases: DatabaseChecker = DatabaseChecker()
    var listings: ListingMemo = ListingMemo()
    var syncs: SyncLog = SyncLog()
    /// By the tracker's slots.
    var arrears: [Int: UnstoredChanges] = [:]
    /// By their proofs.
    private(set) var users: [Bytes: Bytes] = [:]
    private var checkpoints: CheckpointLog = CheckpointLog()
    private var calls: CallChecker = CallChecker()
    private var servers: [NodeID: ServerOptions?] = [:]
    /// The slot of each client's first request, until that ends.
    private var pioneers: [NodeID: Int] = [:]
    private var answered: Set<NodeID> = []
    /// Real clients that have replicated.
    private var realReplicas: Set<NodeID> = []

    init() { tracker = ConnectionTracker(pattern: Convertigo.pattern) }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ context: inout RuleContext) {
        guard let slot = tracker.add(change, on: flow, &context) else { return }
        while let observation = tracker.next(on: slot, &context) {
            switch observation {
            case .request(let request):
                let route = Route(path: request.path)
                if route.kind == .bulkDocs, tracker.party(.client, on: slot).isReal {
                    checkpoints.forgetRevisions(ifAmong: request)
                }
                if route.kind == .checkpoint {
                    checkpoints.asked(request, of: tracker.party(.server, on: slot).node, on: slot)
                }
                if route.kind == .call || route.kind == .log { judge(form: request, route, on: slot, &context) }
                if route.kind == .checkpoint, request.method == "PUT" { judgeCheckpoint(of: route, on: slot, &context) }
            case .response(let response, let request):
                let route = Route(path: request.path)
                if route.kind == .checkpoint, checkpoints.answered(response, to: request, on: slot) {
                    tracker.check(
                        response.isSuccess, ConvertigoRule.checkpointStored, by: .server,
                        "refused a checkpoint as a conflict",
                        on: slot, &context)
                }
                if route.kind == .call || route.kind == .log {
                    judge(reply: response, to: request, route, on: slot, &context)
                }
                guard route.isReplication else { break }
                judge(replication: response, to: request, route, on: slot, &context)
                let client = tracker.party(.client, on: slot)
                if client.isReal { realReplicas.insert(client.node) }
                if response.isSuccess { syncs.admitted(client.node, to: route.subject) }
            case .cutResponse(let response, let request):
                let route = Route(path: request.path)
                if route.isReplication { judgeAccess(response, route, tookWrite: false, on: slot, &context) }
            case .over:
                checkpoints.ended(slot)
                let client = tracker.party(.client, on: slot).node
                arrears[slot] = nil
                if pioneers[client] == slot { pioneers[client] = nil }
            default: break
            }
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        tracker.watch(event, on: node, symbols, &context)
        databases.watch(event, on: node, symbols, &context)
        calls.watch(event, on: node, symbols, &context)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext) {
        tracker.watch(note, on: node)
        calls.watch(note, on: node, &context)
        guard case .toldToSync(let name, let afterCall) = note,
            let database = name == .none ? context.options(of: node)[ClientOptions.defaultName] : symbols[name]
        else { return }
        syncs.told(node, toSync: database, afterCall: afterCall)
    }

    mutating func judge(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        calls.watch(fault, on: node, &context)
        guard fault == .crash else { return }
        databases.crashed(node)
        pioneers[node] = nil
        answered.remove(node)
    }

    mutating func checkOverdue(_ context: inout RuleContext) {
        calls.checkOverdue(&context)
        databases.checkIdleReplications(&context)
    }

    func caveat(about gauge: Gauge, among nodes: NodeSet?, _ context: borrowing RuleContext) -> Caveat? {
        guard gauge == ReplicaSet.diverged else { return nil }
        let clients = context.nodes(Client.role.name, of: Convertigo.description.name).filter {
            nodes?.contains($0) ?? true
        }
        // A real node that nobody has joined as matters only if it is named.
        if let real = clients.first(where: { context.party($0).isReal && (nodes != nil || realReplicas.contains($0)) })
        {
            return .unknown("Squall cannot see the databases of the real client '\(context.name(of: real))'")
        }
        if let proxy = clients.compactMap(databases.server).first(where: { context.party($0).isProxy }) {
            return .unknown("'\(context.name(of: proxy))' leads to several servers, which share no databases")
        }
        if let (node, database) = syncs.straggler(among: nodes, needsLogin: databases.hidesDocuments) {
            return .unknown("'\(context.name(of: node))' was told to sync '\(database)', and has not reached it")
        }
        if let name = databases.databaseWithUnlistedWrites(among: clients) {
            return .unknown(
                "the real server has taken writes to '\(name)' that it has not listed since; pull once more")
        }
        return databases.hasDocuments(for: clients) ? nil : .empty("no client had a document to agree on")
    }

    /// Nil for a script.
    mutating func options(ofServerOn slot: Int, _ context: borrowing RuleContext) -> ServerOptions? {
        let node = tracker.party(.server, on: slot).node
        if let known = servers[node] { return known }
        let options = context.role(of: node) == Server.role.name ? ServerOptions(context.options(of: node)) : nil
        servers[node] = .some(options)
        return options
    }

    private mutating func judge(form request: HTTPRequest, _ route: Route, on slot: Int, _ context: inout RuleContext) {
        let (client, form) = (tracker.party(.client, on: slot), (try? Form(of: request)) ?? Form([:]))
        if client.isOneApp, !client.isScripted, !answered.contains(client.node), request.sessionID == nil {
            tracker.check(
                pioneers[client.node] == nil, ConvertigoRule.oneSession, by: .client,
                "sent a request beside its first, which makes a second session", on: slot, &context)
            pioneers[client.node] = pioneers[client.node] ?? slot
        }
        guard route.kind == .log else {
            let isSound = request.method == "POST" && form.requestable != nil && form["__uuid"] != nil
            return tracker.check(
                isSound, ConvertigoRule.requestForm, by: .client, "made a call without POST, a requestable or __uuid",
                on: slot, &context)
        }
        do {
            let count = try LogBatch(form).lines.count
            tracker.check(
                count <= LogBatch.limit, ConvertigoRule.logBatch, by: .client, "sent \(count) lines at once", on: slot,
                &context
            )
        } catch {
            tracker.recordViolation(
                .client, of: ConvertigoRule.logBatch, "sent logs where \(error.reason)", on: slot, &context)
        }
    }

    private mutating func judge(
        reply response: HTTPResponse, to request: HTTPRequest, _ route: Route, on slot: Int,
        _ context: inout RuleContext
    ) {
        let client = tracker.party(.client, on: slot).node
        answered.insert(client)
        pioneers[client] = nil
        if let proof = response.sessionProof, users[proof] == nil,
            let session = response.sessionID ?? request.sessionID,
            let user = (try? Form(of: request)).flatMap({ Session.user(provenBy: proof, in: session, among: $0) })
        {
            users[proof.compacted] = user.compacted
        }
        if let user = response.sessionProof.flatMap({ users[$0] }) { databases.login(user, on: client, &context) }
        guard route.kind == .call, response.status == 200, request.method != "HEAD", let body = response.plainBody
        else { return }
        do {
            _ = try route.format.read(body)
            context.exercise(ConvertigoRule.replySyntax, by: tracker.party(.server, on: slot))
        } catch {
            tracker.recordViolation(
                .server, of: ConvertigoRule.replySyntax, "answered a call where \(error.message)", on: slot, &context)
        }
    }
}
