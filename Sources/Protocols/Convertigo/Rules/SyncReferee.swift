import SquallCore
import SquallParts
import SquallWire

/// Judges the protocol. This file follows the connections and judges calls, and its extension judges replication.
struct SyncReferee: Referee, ~Copyable {
    /// What a connection has said that its next checkpoint must not pass.
    struct Arrears {
        var listed: [(row: Listing.Row, time: Instant)] = []
        var unsent: [Bytes: [Revision]] = [:]
    }

    var wiretap: Wiretap
    var databases: DatabaseReferee = DatabaseReferee()
    var syncs: SyncLog = SyncLog()
    /// By the wiretap's slots.
    var arrears: [Int: Arrears] = [:]
    /// By their proofs.
    private(set) var users: [Bytes: Bytes] = [:]
    private var checkpoints: CheckpointLog = CheckpointLog()
    private var calls: CallReferee = CallReferee()
    private var servers: [NodeID: ServerOptions?] = [:]
    /// The slot of each client's first request, until that ends.
    private var pioneers: [NodeID: Int] = [:]
    private var answered: Set<NodeID> = []
    /// Real clients that have replicated.
    private var realReplicas: Set<NodeID> = []

    init(nodeCount: Int) { wiretap = Wiretap(nodeCount: nodeCount, pattern: Convertigo.pattern) }

    mutating func watch(_ change: StreamChange, on flow: Flow, _ court: inout Court) {
        guard let slot = wiretap.add(change, on: flow, &court) else { return }
        while let sighting = wiretap.next(on: slot, &court) {
            switch sighting {
            case .request(let request):
                let route = Route(path: request.path)
                if route.kind == .bulkDocs, wiretap.party(.client, on: slot).isReal {
                    checkpoints.forgetRevisions(ifAmong: request)
                }
                if route.kind == .checkpoint {
                    checkpoints.asked(request, of: wiretap.party(.server, on: slot).node, on: slot)
                }
                if route.kind == .call || route.kind == .log { judge(form: request, route, on: slot, &court) }
                if route.kind == .checkpoint, request.method == "PUT" { judgeCheckpoint(of: route, on: slot, &court) }
            case .response(let response, let request):
                let route = Route(path: request.path)
                if route.kind == .checkpoint, checkpoints.answered(response, to: request, on: slot) {
                    wiretap.check(
                        response.isSuccess, SyncRule.checkpointStored, by: .server,
                        "refused a checkpoint as a conflict",
                        on: slot, &court)
                }
                if route.kind == .call || route.kind == .log {
                    judge(reply: response, to: request, route, on: slot, &court)
                }
                guard route.isReplication else { break }
                judge(replication: response, to: request, route, on: slot, &court)
                let client = wiretap.party(.client, on: slot)
                if client.isReal { realReplicas.insert(client.node) }
                if response.isSuccess { syncs.admitted(client.node, to: route.subject) }
            case .cutResponse(let response, let request):
                let route = Route(path: request.path)
                if route.isReplication { judgeAccess(response, route, tookWrite: false, on: slot, &court) }
            case .over:
                checkpoints.ended(slot)
                let client = wiretap.party(.client, on: slot).node
                arrears[slot] = nil
                if pioneers[client] == slot { pioneers[client] = nil }
            default: break
            }
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
    ) {
        wiretap.watch(event, on: node, symbols, &court)
        databases.watch(event, on: node, symbols, &court)
        calls.watch(event, on: node, symbols, &court)
    }

    mutating func watch(_ note: Note, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court) {
        wiretap.watch(note, on: node)
        calls.watch(note, on: node, &court)
        if case .toldToSync(let name, let afterCall) = note,
            let database = try? ClientOptions(court.options(of: node)).database(symbols[name])
        {
            syncs.told(node, toSync: database, afterCall: afterCall)
        }
    }

    mutating func watch(_ fault: FaultKind, on node: NodeID, _ court: inout Court) {
        calls.watch(fault, on: node, &court)
        guard fault == .crash else { return }
        wiretap.endScript(of: node, &court)
        databases.crashed(node)
        pioneers[node] = nil
        answered.remove(node)
    }

    mutating func remind(_ reminder: Court.Reminder, _ court: inout Court) { wiretap.remind(reminder.subject, &court) }

    mutating func checkOverdue(_ court: inout Court) {
        calls.checkOverdue(&court)
        databases.checkIdleReplications(&court)
    }

    mutating func finish(_ court: inout Court) { wiretap.finish(&court) }

    func caveat(about gauge: Gauge, among nodes: NodeSet?, _ court: borrowing Court) -> Caveat? {
        guard gauge == ReplicaSet.diverged else { return nil }
        let clients = court.nodes(Client.role.name, of: Convertigo.description.name).filter {
            nodes?.contains($0) ?? true
        }
        // A real node that nobody has joined as matters only if it is named.
        if let real = clients.first(where: { court.party($0).isReal && (nodes != nil || realReplicas.contains($0)) }) {
            return .unknown("Squall cannot see the databases of the real client '\(court.name(of: real))'")
        }
        if let (node, database) = syncs.straggler(among: nodes, needsLogin: databases.hidesDocuments) {
            return .unknown("'\(court.name(of: node))' was told to sync '\(database)', and has not reached it")
        }
        if let name = databases.databaseWithUnlistedWrites(among: clients) {
            return .unknown(
                "the real server has taken writes to '\(name)' that it has not listed since; pull once more")
        }
        return databases.hasDocuments(for: clients) ? nil : .empty("no client had a document to agree on")
    }

    /// Nil for a script.
    mutating func options(ofServerOn slot: Int, _ court: borrowing Court) -> ServerOptions? {
        let node = wiretap.party(.server, on: slot).node
        if let known = servers[node] { return known }
        let options = court.role(of: node) == Server.role.name ? ServerOptions(court.options(of: node)) : nil
        servers[node] = .some(options)
        return options
    }

    private mutating func judge(form request: HTTPRequest, _ route: Route, on slot: Int, _ court: inout Court) {
        let (client, form) = (wiretap.party(.client, on: slot), (try? Form(of: request)) ?? Form([:]))
        if client.isOneApp, !client.isScripted, !answered.contains(client.node), request.sessionID == nil {
            wiretap.check(
                pioneers[client.node] == nil, SyncRule.oneSession, by: .client,
                "sent a request beside its first, which makes a second session", on: slot, &court)
            pioneers[client.node] = pioneers[client.node] ?? slot
        }
        guard route.kind == .log else {
            let isSound = request.method == "POST" && form.requestable != nil && form["__uuid"] != nil
            return wiretap.check(
                isSound, SyncRule.requestForm, by: .client, "made a call without POST, a requestable or __uuid",
                on: slot, &court)
        }
        do {
            let count = try LogBatch(form).lines.count
            wiretap.check(
                count <= LogBatch.limit, SyncRule.logBatch, by: .client, "sent \(count) lines at once", on: slot, &court
            )
        } catch {
            wiretap.convict(.client, of: SyncRule.logBatch, "sent logs where \(error.reason)", on: slot, &court)
        }
    }

    private mutating func judge(
        reply response: HTTPResponse, to request: HTTPRequest, _ route: Route, on slot: Int, _ court: inout Court
    ) {
        let client = wiretap.party(.client, on: slot).node
        answered.insert(client)
        pioneers[client] = nil
        if let proof = response.sessionProof, users[proof] == nil,
            let session = response.sessionID ?? request.sessionID,
            let user = (try? Form(of: request)).flatMap({ Session.user(provenBy: proof, in: session, among: $0) })
        {
            users[proof.compacted] = user.compacted
        }
        if let user = response.sessionProof.flatMap({ users[$0] }) { databases.login(user, on: client, &court) }
        guard route.kind == .call, response.status == 200, request.method != "HEAD", let body = response.plainBody
        else { return }
        do {
            _ = try route.format.read(body)
            court.exercise(SyncRule.replySyntax, by: wiretap.party(.server, on: slot))
        } catch {
            wiretap.convict(
                .server, of: SyncRule.replySyntax, "answered a call where \(error.message)", on: slot, &court)
        }
    }
}
