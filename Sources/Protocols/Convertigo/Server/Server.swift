import SquallCodecs
import SquallCore
import SquallWeb

/// The server as a machine: its connections, and the requests that wait on them. Only its databases outlive a crash.
struct Server: Machine {
    /// A request that is being answered.
    struct Exchange {
        let request: HTTPRequest
        let route: Route
        let stream: StreamID
        /// Nil unless the request names a session that lives.
        let session: Bytes?
    }

    enum Wait {
        case delay(Form, Procedure)
        case feed(Feed)
    }

    let options: ServerOptions
    var connectors: [Connector]
    var sessions: SessionTable
    var http: HTTPServer
    /// A connection that waits has its timer for that, and reads no further request.
    var waiting: OrderedTable<StreamID, (exchange: Exchange, wait: Wait)> = OrderedTable()
    var feeds: FeedSchedule = FeedSchedule()
    private var hasDisk: Bool = false

    init(_ options: ServerOptions) {
        self.options = options
        http = HTTPServer(bodyLimit: .mebibytes(128), cors: options.cors)
        connectors = options.databases.map { Connector($0.name, $0.value, options) }
        sessions = SessionTable(
            timeout: options.defects.contains(.immortalSessions) ? .longest : options.sessionTimeout)
    }

    var durable: [Database]? {
        get { hasDisk ? connectors.map(\.database) : nil }
        set {
            hasDisk = newValue != nil
            for (index, database) in (newValue ?? []).enumerated() { connectors[index].database = database }
        }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        takeTurn(&context) { server, context in
            server.dispatch(input, &context)
            if let stream = input.stream { server.serve(stream, &context) }
        }
    }

    /// Does the work, and then lets the feeds see what it wrote.
    mutating func takeTurn(_ context: inout Context, _ work: (inout Server, inout Context) -> Void) {
        let before = http.count
        work(&self, &context)
        while true {
            for session in sessions.takeChanged() { feeds.raise(.session(session)) }
            guard let due = feeds.takeDue() else { break }
            for stream in due.compactMap(waiting.position).sorted().map({ waiting.keys[$0] }) {
                pump(stream, &context)
                serve(stream, &context)
            }
        }
        if http.count != before { context.note(.sessionsChanged(by: http.count - before)) }
    }

    mutating func respond(to exchange: Exchange, with response: HTTPResponse, _ context: inout Context) {
        context.willSend(exchange.route.summary(Bytes(decimal: response.status)), on: exchange.stream)
        http.respond(to: exchange.request, with: response, on: exchange.stream, &context)
    }

    private mutating func dispatch(_ input: Input, _ context: inout Context) {
        switch input {
        case .started:
            HTTPServer.listen(acceptQueue: options.acceptQueue, &context)
            for index in connectors.indices { connectors[index].open(number: index, isNew: !hasDisk, &context) }
            hasDisk = true
        case .accepted(let stream) where http.count >= options.maxConnections:
            context.note(.overflowed)
            context.abort(stream)
        case .received(let stream, _) where waiting.position(of: stream) == nil:
            // An upload over a slow link is not idle.
            context.setTimer(on: stream, after: http.idleTimeout)
            http.handle(input, &context)
        case .writable(let stream):
            pump(stream, &context)
        case .expired(let stream) where waiting.position(of: stream) != nil:
            guard case (let exchange, .delay(let form, let procedure))? = waiting[stream] else {
                return beat(stream, &context)
            }
            waiting.remove(stream)
            run(procedure, with: form, for: exchange, &context)
        default:
            http.handle(input, &context)
        }
    }

    private mutating func serve(_ stream: StreamID, _ context: inout Context) {
        while waiting.position(of: stream) == nil, context.hang == nil,
            let request = http.nextRequest(on: stream, oversized: { _ in CouchError.tooLarge.response }, &context)
        {
            let (route, id) = (Route(path: request.path), request.sessionID)
            context.didReceive(route.summary(request.method))
            let exchange = Exchange(
                request: request, route: route, stream: stream, session: sessions.use(id, &context) ? id : nil)
            do {
                try answer(exchange, &context)
            } catch {
                error.reportIfHung(&context)
                var response = error.response
                sessions.sign(&response, in: exchange.session)
                respond(to: exchange, with: response, &context)
            }
        }
        if !http.holds(stream), waiting.remove(stream) != nil { feeds.remove(stream) }
    }

    private mutating func answer(_ exchange: Exchange, _ context: inout Context) throws(CouchError) {
        let route = exchange.route
        guard route.base != nil else { throw .notFound("This path is not served. Databases are at BASE/fullsync/NAME") }
        guard route.kind == .call || route.kind == .log else { return try replicate(exchange, &context) }
        guard route.kind.methods.contains(exchange.request.method) else {
            throw CouchError(405, "method_not_allowed", "Only GET,POST allowed")
        }
        let form = try Form(of: exchange.request)
        if route.kind == .log { try log(form, for: exchange, &context) } else { call(form, for: exchange, &context) }
    }
}
