import SquallCore
import SquallParts
import SquallWire

/// The application's own server: it signs subscriptions for clients, and publishes through the HTTP API.
struct Backend: Machine {
    /// A publish on its way to every server. It succeeds if any of them takes it.
    private struct Flight {
        let channel: Bytes
        let name: Bytes
        var unanswered: Int
        var isAccepted: Bool = false
    }

    private static let servers: Key<[NodeID]> = Key(
        "servers", .nodes(role: "server"), "Each publish goes to all of these")
    private static let requestTimeout: Key<Interval> = Key(
        "request_timeout", .interval, default: .seconds(30), "How long a server may take to answer a publish")

    static let role: Role = Role(
        "backend",
        options: Credentials.fields + [servers.field, requestTimeout.field, CommonOptions.acceptQueue.field],
        actions: [
            Action("publish", "Send an event through the HTTP API", arguments: Publication.fields) { Publication($0) }
        ],
        events: [.reply] + EventType.messages(MessageType.self)
    ) { Backend($0) }

    private let credentials: Credentials
    private let acceptQueue: Int?
    private var http: HTTPServer = HTTPServer(bodyLimit: .kibibytes(64))
    private var apis: [HTTPClient<Ticket>]
    private var flights: [Ticket: Flight] = [:]
    private var publishes: UInt32 = 0

    init(_ settings: Settings) {
        credentials = Credentials(settings)
        acceptQueue = settings[CommonOptions.acceptQueue]
        // Well below the server's own idle limit, so that no request crosses the server's FIN.
        let keepAlive = Interval.seconds(30)
        apis = settings[Self.servers].map {
            HTTPClient(
                server: Endpoint($0, port: Eventflit.port), timeout: settings[Self.requestTimeout], keepAlive: keepAlive
            )
        }
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { context.listen(on: Eventflit.port, acceptQueue: acceptQueue) }
        http.handle(input, &context)
        while let stream = input.stream, let request = http.nextRequest(on: stream, &context) {
            let response = authorize(request, on: stream, &context)
            http.respond(to: request, with: response, on: stream, &context)
        }
        for index in apis.indices {
            for (ticket, result) in apis[index].handle(input, &context) { answered(ticket, result, &context) }
        }
    }

    // MARK: Publishing

    mutating func perform(_ publication: Publication, _ context: inout Context) {
        let (channel, name) = (publication.channel, publication.name)
        guard ChannelKind(of: channel) != nil else {
            return context.emitError(code: "invalid_channel", channel: channel, ChannelKind.rule)
        }
        guard EventName.isValid(name) else {
            return context.emitError(code: "invalid_event", channel: channel, EventName.rule)
        }

        publishes &+= 1
        let ticket = Ticket(publishes)
        flights[ticket] = Flight(channel: channel, name: name, unanswered: apis.count)
        context.notePublish(channel: channel, name: name, data: publication.data, ticket: ticket)

        let event: JSON = [
            "name": .string(name), "channels": .array([.string(channel)]), "data": .string(publication.data),
        ]
        let body = event.encoded()
        let target = credentials.signedTarget(
            method: "POST", path: credentials.eventsPath, body: body, at: context.unixTime)
        for index in apis.indices {
            let headers = HTTPHeaders(["Host": apis[index].server.host, "Content-Type": "application/json"])
            apis[index].send(
                HTTPRequest("POST", target, headers: headers, body: body), for: ticket,
                summary: MessageSummary(MessageType.publish, channel: channel, name: name), &context)
        }
    }

    private mutating func answered(
        _ ticket: Ticket, _ result: Result<HTTPResponse, HTTPFailure>, _ context: inout Context
    ) {
        guard var flight = flights.removeValue(forKey: ticket) else { return }
        switch result {
        case .success(let response) where response.isSuccess:
            context.didReceive(MessageSummary(MessageType.publishAck, channel: flight.channel, name: flight.name))
            context.emit(Event(EventType.reply.kind, data: response.body))
            if !flight.isAccepted { context.note(.settled(ticket, accepted: true)) }
            flight.isAccepted = true
        case .success(let response):
            context.emitError(code: String(response.status), channel: flight.channel, response.body.text)
        case .failure(let failure):
            context.emitError(code: failure.code, channel: flight.channel, "the server did not answer")
        }
        flight.unanswered -= 1
        if flight.unanswered > 0 {
            flights[ticket] = flight
        } else if !flight.isAccepted {
            context.note(.settled(ticket, accepted: false))
        }
    }

    // MARK: The auth endpoint

    /// Lets anyone into any channel, as the user that they say they are.
    private func authorize(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse {
        guard request.method == "POST", Dialect.allCases.contains(where: { $0.authPath == request.path }) else {
            return HTTPResponse(404, text: "Not found")
        }
        let form = Form(parsing: request.body)
        let channel = form["channel_name"] ?? Bytes()
        context.didReceive(MessageSummary(MessageType.auth, channel: channel))
        context.willSend(MessageSummary(MessageType.authReply, channel: channel), on: stream)

        // A colon in either would let one signature stand for another text.
        guard let socketID = form["socket_id"], Self.isSocketID(socketID), let kind = ChannelKind(of: channel) else {
            return HTTPResponse(400, text: "socket_id or channel_name is missing or malformed")
        }
        var data: Bytes?
        if kind == .presence {
            let info = form["user_info"].map { (try? JSON(parsing: $0)) ?? .string($0) }
            data = JSON(members: ["user_id": .string(form["user_id"] ?? socketID), "user_info": info]).encoded()
        }
        let auth = credentials.authorization(socketID: socketID, channel: channel, channelData: data)
        return HTTPResponse(200, json: JSON(members: ["auth": .string(auth), "channel_data": data.map(JSON.string)]))
    }

    private static func isSocketID(_ text: Bytes) -> Bool {
        let parts = text.parts(separatedBy: ".")
        return parts.count == 2 && parts.allSatisfy { !$0.isEmpty && $0.allSatisfy(\.isDigit) }
    }
}
