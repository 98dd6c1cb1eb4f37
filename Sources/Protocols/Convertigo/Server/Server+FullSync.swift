import SquallCodecs
import SquallCore

/// Who may ask what of a database, and the feeds that stay open.
extension Server {
    /// The CouchDB that its answers are held against.
    private static var couchVersion: JSON { "3.3.1" }

    mutating func replicate(_ exchange: Exchange, _ context: inout Context) throws(CouchError) {
        let (route, method) = (exchange.route, exchange.request.method)
        let user = sessions.user(of: exchange.session)
        let servesAll = options.defects.contains(.allowAnyRoute)
        var title: Bytes { "\(method) \(exchange.request.path)" }
        guard let service = Service(route.kind, method) ?? (servesAll ? .describe : nil) else {
            throw .notServed(title)
        }
        var response: HTTPResponse
        if route.kind == .root {
            _ = try Parameters(exchange.request, for: service)
            response = Self.welcome(from: context.nodeName)
        } else {
            guard let index = options.number(ofDatabase: route.subject), connectors[index].admits(user) else {
                // The two causes get one answer, so that it tells a stranger nothing.
                throw .notServed(
                    route.subject.span.starts(with: "_") ? title : "A database that does not exist, or needs a login,")
            }
            guard route.kind.methods.contains(method) || connectors[index].access == .open || servesAll else {
                throw .needsOpenAccess(title)
            }
            let request = try DatabaseRequest(exchange.request, for: service, at: route, by: user)
            if service == .changes {
                return try start(Feed(request, of: index, in: connectors[index]), for: exchange, &context)
            }
            response = try connectors[index].answer(request, &context.random)
            reportWrites(of: index, &context)
        }
        sessions.sign(&response, in: exchange.session)
        respond(to: exchange, with: response, &context)
    }

    mutating func reportWrites(of index: Int, _ context: inout Context) {
        for (sequence, audience) in connectors[index].reportWrites(&context) {
            feeds.noteWrite(sequence, for: audience, in: index)
        }
    }

    /// Sends a feed what is new, if its connection has room.
    mutating func pump(_ stream: StreamID, isTimeUp: Bool = false, _ context: inout Context) {
        guard context.hang == nil, case (let exchange, .feed(var feed))? = waiting[stream] else { return }
        // What a user may read is not for whoever has the session next.
        let hasLostUser = sessions.user(of: exchange.session) != feed.user
        feed.skip(through: feeds.sleptThrough(stream))
        let rows: Bytes
        do {
            let isHeld = hasLostUser || context.freeSpace(on: stream).bytes <= 0
            rows = isHeld ? Bytes() : try feed.rows(from: &connectors[feed.connector])
        } catch {
            // The status has gone out already, so the error takes the place of the rows.
            error.reportIfHung(&context)
            return finishFeed(for: exchange, with: "\(error.json().encoded())\n", &context)
        }
        let isOver = isTimeUp || hasLostUser || feed.isSatisfied(by: rows)
        let text = feed.text(of: rows, isLast: isOver, in: connectors[feed.connector])
        guard !isOver else { return finishFeed(for: exchange, with: text, &context) }
        waiting.set((exchange, .feed(feed)), for: stream)
        if !text.isEmpty {
            context.send(HTTPResponse.chunk(text), on: stream)
            context.setTimer(on: stream, after: feed.period)
        }
        feeds.rest(stream, staysAwake: context.freeSpace(on: stream).bytes <= 0)
    }

    /// A feed has had nothing to say for its period.
    mutating func beat(_ stream: StreamID, _ context: inout Context) {
        guard case (let exchange, .feed(let feed))? = waiting[stream] else { return }
        // A client that has taken every heartbeat is still there.
        if context.streams.isDrained(stream) { sessions.use(exchange.session, &context) }
        if feed.hasHeartbeat, context.freeSpace(on: stream).bytes > 0 {
            context.send(HTTPResponse.chunk("\n"), on: stream)
        }
        context.setTimer(on: stream, after: feed.period)
        pump(stream, isTimeUp: !feed.hasHeartbeat, &context)
    }

    private mutating func start(_ feed: Feed, for exchange: Exchange, _ context: inout Context) throws(CouchError) {
        var (probe, response) = (feed, HTTPResponse(200, headers: .json))
        sessions.sign(&response, in: exchange.session)
        let rows = try probe.rows(from: &connectors[feed.connector])
        // HTTP/1.0 has no chunks to wait with.
        guard !probe.isSatisfied(by: rows), !exchange.request.isHTTP10, exchange.request.method != "HEAD" else {
            response.body = probe.text(of: rows, isLast: true, in: connectors[feed.connector])
            return respond(to: exchange, with: response, &context)
        }
        http.begin(response, to: exchange.request, on: exchange.stream, &context)
        context.setTimer(on: exchange.stream, after: feed.period)
        waiting.set((exchange, .feed(feed)), for: exchange.stream)
        feeds.add(feed, in: exchange.session, on: exchange.stream)
        pump(exchange.stream, &context)
    }

    private mutating func finishFeed(for exchange: Exchange, with text: Bytes, _ context: inout Context) {
        waiting.remove(exchange.stream)
        feeds.remove(exchange.stream)
        context.willSend(exchange.route.summary("200"), on: exchange.stream)
        let chunks: Bytes = "\(HTTPResponse.chunk(text))\(HTTPResponse.chunk(""))"
        http.finish(exchange.request, with: chunks, on: exchange.stream, &context)
    }

    private static func welcome(from node: String) -> HTTPResponse {
        HTTPResponse(
            200,
            json: [
                "couchdb": "Welcome", "version": couchVersion, "uuid": .string(Crypto.md5(Bytes(node)).hex),
                "features": .array([]), "features_flags": .array([]),
                "vendor": ["name": "Squall", "variant": "fullsync", "version": couchVersion],
            ])
    }
}
