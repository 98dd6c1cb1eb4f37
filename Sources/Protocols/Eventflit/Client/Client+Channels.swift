import SquallCore
import SquallParts
import SquallWire

/// A channel that the application wants. It outlives the socket.
struct Subscription {
    enum Progress {
        case idle, authorizing, requested, joined
        /// Requested, but an error came that may be its refusal: errors name no channel.
        case doubted
    }

    let symbol: Symbol
    let kind: ChannelKind
    var progress: Progress = .idle
    let name: Bytes
    /// Kept while a presence channel is joined.
    var roster: Roster?
    /// Client events that wait for the server's acknowledgement.
    var outbox: [Outgoing] = []
}

/// Subscribing, receiving and client events.
extension Client {
    private static var outboxLimit: Int { 1000 }

    mutating func subscribe(to channel: Bytes, _ context: inout Context) {
        guard let kind = ChannelKind(of: channel) else {
            return context.emitError(code: "invalid_channel", channel: channel, ChannelKind.rule)
        }
        let symbol = context.symbol(channel)
        let index = index(of: channel) ?? subscriptions.count
        if index == subscriptions.count {
            subscriptions.append(Subscription(symbol: symbol, kind: kind, name: channel))
        }
        if !hasLeft { context.note(.subscribed(channel: symbol)) }
        if subscriptions[index].progress == .doubted { subscriptions[index].progress = .idle }
        join(index, &context)
    }

    mutating func unsubscribe(from channel: Bytes, _ context: inout Context) {
        guard let index = index(of: channel) else { return }
        let progress = subscriptions[index].progress
        if let session, progress != .idle, progress != .authorizing {
            send(
                Outgoing(.unsubscribe, in: session.dialect, data: ["channel": .string(channel)], quoted: false),
                &context)
        }
        leave(index, &context)
        context.note(.unsubscribed(channel: subscriptions.remove(at: index).symbol))
        noteService(&context)
    }

    mutating func resubscribe(_ context: inout Context) {
        for index in subscriptions.indices { join(index, &context) }
        noteService(&context)
    }

    /// Lets the application ask again for what may have been refused.
    mutating func doubtRequests() {
        for index in subscriptions.indices where subscriptions[index].progress == .requested {
            subscriptions[index].progress = .doubted
        }
    }

    mutating func leave(_ index: Int, _ context: inout Context) {
        subscriptions[index].progress = .idle
        if subscriptions[index].roster.take() != nil { noteRoster(index, &context) }
    }

    private func index(of channel: Bytes) -> Int? { subscriptions.firstIndex { $0.name == channel } }

    private func noteService(_ context: inout Context) {
        if state == .connected, subscriptions.allSatisfy({ $0.progress == .joined }) { context.note(.inService) }
    }

    // MARK: Joining

    /// At most one request goes out for each channel and socket.
    private mutating func join(_ index: Int, _ context: inout Context) {
        guard let session, subscriptions[index].progress == .idle else { return }
        guard subscriptions[index].kind != .public else { return request(index, grant: .null, &context) }
        let channel = subscriptions[index].name
        guard !options.backends.isEmpty else {
            return context.emitError(code: "no_backend", channel: channel, "the scenario has no backend to sign for it")
        }
        let backend = Endpoint(options.backends[context.nodeIndex % options.backends.count], port: Eventflit.port)
        if authEndpoint == nil {
            authEndpoint = HTTPClient(server: backend, timeout: options.authTimeout, keepAlive: .zero)
        }

        // A real backend would know the user from a cookie.
        var form = Form([
            "socket_id": session.socketID, "channel_name": channel,
            "user_id": Bytes(options.userID ?? context.nodeName),
        ])
        if let info = options.userInfo { form.fields.append(("user_info", Bytes(info))) }
        let headers = HTTPHeaders(["Host": backend.host, "Content-Type": "application/x-www-form-urlencoded"])
        subscriptions[index].progress = .authorizing
        authEndpoint?.send(
            HTTPRequest("POST", session.dialect.authPath, headers: headers, body: form.encoded()), for: channel,
            summary: MessageSummary(MessageType.auth, channel: channel), &context)
    }

    /// A failure is not retried until the next socket, or the next `subscribe`.
    mutating func authorized(_ channel: Bytes, _ result: Result<HTTPResponse, HTTPFailure>, _ context: inout Context) {
        if case .success = result { context.didReceive(MessageSummary(MessageType.authReply, channel: channel)) }
        guard let index = index(of: channel), subscriptions[index].progress == .authorizing else {
            return
        }
        subscriptions[index].progress = .idle
        switch result {
        case .failure(let failure):
            context.emitError(code: failure.code, channel: channel, "the auth endpoint did not answer")
        case .success(let response):
            guard response.isSuccess, let grant = try? JSON(parsing: response.body), grant["auth"] != nil else {
                return context.emitError(code: String(response.status), channel: channel, response.body.text)
            }
            request(index, grant: grant, &context)
        }
    }

    private mutating func request(_ index: Int, grant: JSON, _ context: inout Context) {
        guard let session else { return }
        subscriptions[index].progress = .requested
        let data = JSON(members: [
            "channel": .string(subscriptions[index].name), "auth": grant["auth"], "channel_data": grant["channel_data"],
        ])
        send(Outgoing(.subscribe, in: session.dialect, data: data, quoted: false), &context)
    }

    private mutating func joined(_ index: Int, by message: Envelope, _ context: inout Context) {
        subscriptions[index].progress = .joined
        if subscriptions[index].kind == .presence {
            // Each acknowledgement replaces the roster.
            var roster = Roster()
            for member in message.json["presence"]?["hash"]?.members ?? [] { roster.add(member.key, &context) }
            subscriptions[index].roster = roster
            noteRoster(index, &context)
        }
        context.emit(Event(Self.subscriptionSucceeded.kind, subscriptions[index].symbol, data: message.data))
        for event in subscriptions[index].outbox { send(event, &context) }
        subscriptions[index].outbox = []
        noteService(&context)
    }

    // MARK: Receiving

    mutating func handleOnChannel(_ message: Envelope, _ context: inout Context) {
        guard let index = subscriptions.indices.first(where: { message.isOn(subscriptions[$0].name) }) else { return }
        switch (message.type, subscriptions[index].progress) {
        case (.event, .joined):
            context.emit(message.delivery(on: subscriptions[index].symbol, &context))
        case (.subscriptionSucceeded, .requested), (.subscriptionSucceeded, .doubted),
            (.subscriptionSucceeded, .joined):
            joined(index, by: message, &context)
        case (.memberAdded, .joined), (.memberRemoved, .joined):
            rosterChanged(index, by: message, &context)
        default:
            break
        }
    }

    private mutating func rosterChanged(_ index: Int, by message: Envelope, _ context: inout Context) {
        guard subscriptions[index].roster != nil, let member = Member(parsing: message.data) else { return }
        let (channel, user) = (subscriptions[index].symbol, context.symbol(member.id))
        if message.type == .memberAdded {
            subscriptions[index].roster?.add(member.id, &context)
            context.emit(Event(EventType.memberAdded.kind, channel, user, data: member.info))
        } else {
            subscriptions[index].roster?.remove(member.id, &context)
            context.emit(Event(EventType.memberRemoved.kind, channel, user))
        }
        noteRoster(index, &context)
    }

    private func noteRoster(_ index: Int, _ context: inout Context) {
        guard let server = session?.server else { return }
        let membership = subscriptions[index].roster?.membership
        context.note(.roster(channel: subscriptions[index].symbol, server: server, membership))
    }

    // MARK: Client events

    mutating func publish(_ publication: Publication, _ context: inout Context) {
        let (channel, name, data) = (publication.channel, publication.name, publication.data)
        guard EventName.isClientEvent(name) else {
            return context.emitError(
                code: "invalid_event", channel: channel, "a client's event must start with client-")
        }
        guard let index = index(of: channel), subscriptions[index].kind != .public else {
            return context.emitError(
                code: "not_subscribed", channel: channel, "client events need a private or presence subscription")
        }
        guard subscriptions[index].outbox.count < Self.outboxLimit else {
            context.note(.overflowed)
            return context.emitError(code: "queue_full", channel: channel, "too many events wait for the subscription")
        }
        context.notePublish(channel: channel, name: name, data: data)
        // SDKs send an object as it is. Anything else goes in a string, so that it arrives unaltered.
        let isObject =
            data.first == UInt8(ascii: "{") && data.last == UInt8(ascii: "}") && (try? JSON(parsing: data)) != nil
        let event = Outgoing(event: name, channel: channel, data: data, quoted: !isObject)
        if subscriptions[index].progress == .joined {
            send(event, &context)
        } else {
            subscriptions[index].outbox.append(event)
        }
    }
}
