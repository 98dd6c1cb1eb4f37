import SquallCodecs
import SquallCore
import SquallWeb

/// Sequences, transactions and the log service, which are all that make a session.
extension Server {
    static let called: EventType = EventType(
        "called", "A sequence or a transaction was asked for",
        fields: [EventField("requestable", .first), EventField("user", .second), EventField("params", .data)])
    static let logged: EventType = EventType(
        "log", "A device's line was recorded",
        fields: [LogLevel.field, EventField("device", .second), EventField("message", .data)])

    mutating func call(_ form: Form, for exchange: Exchange, _ context: inout Context) {
        let (name, user) = (form.requestable ?? Bytes(), sessions.user(of: exchange.session) ?? Bytes())
        context.emit(
            Event(Self.called.kind, context.symbol(name), context.symbol(user), data: form.parameters.encoded()))
        let project = form["__project"] ?? exchange.route.subject
        let procedure = form.requestable.flatMap { options.procedures[$0] }.flatMap {
            $0.isOffered(in: project) ? $0 : nil
        }
        guard let procedure, procedure.delay > .zero else { return run(procedure, with: form, for: exchange, &context) }
        waiting.set((exchange, .delay(form, procedure)), for: exchange.stream)
        context.setTimer(on: exchange.stream, after: procedure.delay)
    }

    mutating func run(_ procedure: Procedure?, with form: Form, for exchange: Exchange, _ context: inout Context) {
        // The session may have run out during the delay.
        let session = sessions.use(exchange.session, &context) ? exchange.session : nil
        var (user, status) = (sessions.user(of: session), 200)
        var body: Bytes
        do throws(Procedure.Failure) {
            guard let procedure else {
                throw Procedure.Failure(message: "There is no requestable named \"\(form.requestable ?? "")\"")
            }
            let document = try procedure.run(with: form.parameters, as: &user, isTyped: options.isTyped)
            body = procedure.raw ?? encoded(document, as: exchange.route.format)
        } catch {
            let document = error.document(project: form["__project"] ?? exchange.route.subject, form)
            (status, body) = (options.errorStatus, encoded(document, as: exchange.route.format))
        }
        if options.defects.contains(.truncateReplies) { body = body.slice(0..<max(body.count - 1, 0)) }
        let type: Bytes = exchange.route.format == .json ? "application/json" : "text/xml"
        var response = HTTPResponse(
            procedure?.status ?? status, headers: HTTPHeaders(["Content-Type": "\(type); charset=UTF-8"]))
        if response.mayHaveBody { response.body = body }
        respond(to: exchange, with: response, in: session, as: user, &context)
    }

    mutating func log(_ form: Form, for exchange: Exchange, _ context: inout Context) throws(CouchError) {
        let batch = try LogBatch(form)
        for line in batch.lines where line.level >= options.logLevel {
            context.emit(
                Event(
                    Self.logged.kind, context.symbol(text: line.level.rawValue), context.symbol(batch.device),
                    data: "(\(line.time)) \(line.message)"))
        }
        let response = HTTPResponse(200, json: ["remoteLogLevel": JSON(options.logLevel.rawValue)])
        respond(to: exchange, with: response, in: exchange.session, as: sessions.user(of: exchange.session), &context)
    }

    private mutating func respond(
        to exchange: Exchange, with response: HTTPResponse, in session: Bytes?, as user: Bytes?,
        _ context: inout Context
    ) {
        var response = response
        let id = session ?? sessions.open(&context)
        if session == nil {
            let path = exchange.route.base.flatMap { $0.isEmpty || $0.contains(UInt8(ascii: ";")) ? nil : $0 } ?? "/"
            // A browser keeps a cookie from another site only with all three, and localhost is another than 127.0.0.1.
            let reach: Bytes = exchange.request.isCrossSite ? "; SameSite=None; Secure; Partitioned" : ""
            response.headers.add("Set-Cookie", "JSESSIONID=\(id); Path=\(path); HttpOnly\(reach)")
        }
        sessions.set(user: user, of: id, &context)
        sessions.sign(&response, in: id)
        respond(to: exchange, with: response, &context)
    }

    private func encoded(_ document: XMLElement, as format: ReplyFormat) -> Bytes {
        guard format == .json else { return document.encoded() }
        let children = JSON.object(document.members(typed: options.isTyped))
        return (options.root == .document ? ["document": children] : children).encoded()
    }
}

extension Form {
    /// The caller's own fields. A repeated one becomes a list.
    fileprivate var parameters: JSON {
        let own = fields.filter { !$0.name.span.starts(with: "__") }.map {
            XMLElement($0.name, text: Bytes($0.value.text))
        }
        return .object(XMLElement("", children: own).members(typed: false))
    }
}
