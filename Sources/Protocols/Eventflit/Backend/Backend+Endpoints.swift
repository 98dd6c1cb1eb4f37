import SquallCodecs
import SquallCore

/// What the backend serves: the auth endpoints, and webhooks.
extension Backend {
    /// How far a webhook's time may be from the backend's clock, as in the server SDKs.
    private static var clockTolerance: Interval { .seconds(300) }

    func answer(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse {
        guard request.method == "POST" else { return HTTPResponse(404, text: "Not found") }
        if let isGenuine = options.credentials.verifies(webhook: request) {
            context.didReceive(MessageSummary(MessageType.webhook))
            defer { context.willSend(MessageSummary(MessageType.webhookAck), on: stream) }
            return take(webhook: request.body, isGenuine: isGenuine, &context)
        }
        let isSignIn = Dialect.allCases.contains { $0.userAuthPath == request.path }
        guard isSignIn || options.authPaths.contains(request.path) else { return HTTPResponse(404, text: "Not found") }

        let form = Form(parsing: request.body)
        let channel = form["channel_name"] ?? Bytes()
        context.didReceive(MessageSummary(MessageType.auth, channel: channel))
        context.willSend(MessageSummary(MessageType.authReply, channel: channel), on: stream)
        // A colon in either would let one signature stand for another text.
        guard let socketID = form["socket_id"], socketID.isSocketID, isSignIn || ChannelKind(of: channel) != nil else {
            return HTTPResponse(400, text: "socket_id or channel_name is missing or malformed")
        }
        // There is no login to model, so a client is the user that it says it is.
        let member = Member(id: form["user_id"] ?? socketID, info: form["user_info"])
        guard options.authorization == nil || request.headers["authorization"] == options.authorization,
            !options.denied.contains(channel), !options.denied.contains(member.id)
        else { return HTTPResponse(403, text: "Forbidden") }

        guard isSignIn else {
            return HTTPResponse(
                200, json: Grant(options.credentials, socketID: socketID, channel: channel, member: member).json())
        }
        let user = member.userData(watchlist: form.fields.filter { $0.name == "watch" }.map(\.value))
        return HTTPResponse(200, json: Grant(options.credentials, socketID: socketID, userData: user).signIn)
    }

    private func take(webhook body: Bytes, isGenuine: Bool, _ context: inout Context) -> HTTPResponse {
        let webhook = (try? JSON(parsing: body)) ?? .null
        let age = context.unixTime.seconds - Double(webhook["time_ms"]?.integer ?? 0) / 1000
        guard isGenuine, abs(age) <= Self.clockTolerance.seconds else {
            let reason =
                isGenuine ? "a webhook's time is over \(Self.clockTolerance) off" : "a webhook's signature is wrong"
            context.emitError(code: "bad_webhook", reason)
            return HTTPResponse(401, text: reason)
        }
        for event in webhook["events"]?.elements ?? [] {
            func label(_ key: StaticString) -> Symbol { context.symbol(event[key]?.text ?? Bytes()) }
            let labels = (label("name"), label("channel"), label("user_id"))
            context.emit(Event(Self.webhook.kind, labels.0, labels.1, labels.2, data: event.encoded()))
        }
        return HTTPResponse(200, json: [:])
    }
}
