import SquallCodecs
import SquallCore
import SquallWeb

/// Subscribing, receiving and client events.
extension Client {
    private static var outboxLimit: Int { 1000 }

    mutating func subscribe(to channel: Bytes, grant: Grant?, _ context: inout Context) {
        guard let kind = ChannelKind(of: channel) else {
            return context.emitError(code: "invalid_channel", channel: channel, ChannelKind.rule)
        }
        let symbol = context.symbol(channel)
        let known = subscriptions.place(of: channel)
        let index = known ?? subscriptions.append(Subscription(symbol: symbol, name: channel, kind: kind))
        if known == nil { unsettled += 1 }
        if !hasLeft { context.note(.subscribed(channel: symbol)) }
        switch subscriptions[index].progress {
        case .requested where !has(.doubleSubscribe), .joined: return
        case .authorizing where grant == nil: return
        case .idle, .authorizing, .requested, .doubted:
            change(index) {
                $0.progress = .idle
                $0.grant.value = grant
            }
        }
        join(index, &context)
    }

    mutating func unsubscribe(from channel: Bytes, _ context: inout Context) {
        guard let index = subscriptions.place(of: channel) else { return }
        let progress = subscriptions[index].progress
        if let session, progress != .idle, progress != .authorizing {
            send(
                Outgoing(.unsubscribe, in: session.dialect, text: SocketRequest.data(naming: channel), quoted: false),
                &context)
        }
        dropRoster(index, &context)
        let left = subscriptions.remove(at: index)
        if !left.isSettled { unsettled -= 1 }
        context.note(.unsubscribed(channel: left.symbol))
        noteService(&context)
    }

    /// A user's own channel waits for the sign-in.
    mutating func resubscribe(_ context: inout Context) {
        for index in subscriptions.places where subscriptions[index].kind != .user { join(index, &context) }
        noteService(&context)
    }

    /// Lets the application ask again for what may have been refused.
    mutating func doubtRequests(_ context: inout Context) {
        for index in subscriptions.places where subscriptions[index].progress == .requested {
            change(index) {
                $0.progress = .doubted
                $0.isRefused = true
            }
        }
        noteService(&context)
    }

    mutating func leaveAll(_ context: inout Context) {
        for index in subscriptions.places where !has(.noResubscribe) || subscriptions[index].progress != .joined {
            change(index) { $0.progress = .idle }
            if !has(.appendRoster) { dropRoster(index, &context) }
        }
    }

    /// For any change that may settle a subscription, or unsettle it.
    mutating func change(_ index: Int, _ body: (inout Subscription) -> Void) {
        unsettled += subscriptions.peek(at: index) { subscription in
            let before: Int32 = subscription.isSettled ? 1 : 0
            body(&subscription)
            return before - (subscription.isSettled ? 1 : 0)
        }
    }

    private func noteService(hasProgressed: Bool = false, _ context: inout Context) {
        guard state == .connected else { return }
        context.note(unsettled == 0 ? .inService : .awaitingSubscription(hasProgressed: hasProgressed))
    }

    // MARK: Joining

    /// At most one request goes out for each channel and socket.
    private mutating func join(_ index: Int, _ context: inout Context) {
        guard let session, subscriptions[index].progress == .idle else { return }
        change(index) { $0.isRefused = false }
        context.note(.awaitingSubscription())
        let grant = subscriptions[index].grant.value.take()
        guard grant == nil, subscriptions[index].kind.isSigned else { return request(index, grant: grant, &context) }
        requestGrant(for: index, on: session, &context)
    }

    mutating func request(_ index: Int, grant: Grant?, _ context: inout Context) {
        guard let session else { return }
        let name = subscriptions[index].name
        change(index) { $0.progress = .requested }
        if let me = grant?.data.flatMap(Member.init(parsing:)) { subscriptions[index].me = context.symbol(me.id) }
        let data = grant?.json(channel: name).encoded() ?? SocketRequest.data(naming: name)
        send(Outgoing(.subscribe, in: session.dialect, text: data, quoted: false), &context)
    }

    mutating func failToJoin(_ index: Int, code: String, _ message: String, _ context: inout Context) {
        change(index) {
            $0.progress = .idle
            $0.isRefused = !code.tellsOfOutage
        }
        if subscriptions[index].isSettled { noteService(&context) } else { context.note(.subscriptionFailed) }
        let error = context.error(code: code, channel: subscriptions[index].name, message)
        context.emit(Event(ClientEvent.subscriptionFailed.kind, error.labels.0, error.labels.1, data: error.data))
        context.emit(error)
    }

    private mutating func joined(_ index: Int, by message: Envelope, _ context: inout Context) {
        change(index) {
            $0.progress = .joined
            $0.wasJoined = true
        }
        let data = message.data
        if subscriptions[index].kind == .presence { takeRoster(index, from: data, &context) }
        let members = subscriptions[index].roster.map { context.symbol(text: String($0.count)) } ?? .none
        context.emit(Event(ClientEvent.subscribed.kind, subscriptions[index].symbol, members, data: data))
        for (event, data, ticket) in subscriptions[index].outbox {
            dispatch(event, data: data, ticket: ticket, &context)
        }
        subscriptions[index].outbox = []
        noteService(hasProgressed: true, &context)
    }

    // MARK: Receiving

    /// An application's event.
    mutating func deliver(_ message: Envelope, _ context: inout Context) {
        guard state == .connected, let index = message.place(among: &subscriptions),
            let channel = subscriptions.peek(at: index, { $0.progress == .joined ? $0.symbol : nil })
        else { return discard(message, &context) }
        let data = message.data
        if data.mayRepeat { noteArrival(in: channel, delivered: true, &context) }
        context.emit(message.delivery(of: consume data, on: channel, &context))
        if !bindings.isEmpty { callBindings(for: message, &context) }
    }

    @inline(never) private func discard(_ message: Envelope, _ context: inout Context) {
        if message.data.mayRepeat { noteArrival(in: context.symbol(message.channel), delivered: false, &context) }
    }

    @inline(never) private func noteArrival(in channel: Symbol, delivered: Bool, _ context: inout Context) {
        if let stream = socket?.stream { context.noteHop(.arrived(channel: channel, delivered: delivered), on: stream) }
    }

    mutating func handleOnChannel(_ message: Envelope, _ context: inout Context) {
        guard let index = message.place(among: &subscriptions) else { return }
        let (symbol, progress) = subscriptions.peek(at: index) { ($0.symbol, $0.progress) }
        switch (message.type, progress) {
        case (.subscriptionSucceeded, .requested), (.subscriptionSucceeded, .doubted),
            (.subscriptionSucceeded, .joined):
            joined(index, by: message, &context)
        case (.subscriptionError, .requested), (.subscriptionError, .doubted):
            failToJoin(index, code: message.json["status"]?.text.text ?? "null", message.data.text, &context)
        case (.memberAdded, .joined), (.memberRemoved, .joined):
            rosterChanged(index, by: message, &context)
        case (.cacheMiss, .joined):
            context.emit(Event(ClientEvent.cacheMiss.kind, symbol))
        case (.subscriptionCount, .joined):
            let count = message.json["subscription_count"]?.text ?? Bytes()
            context.emit(Event(ClientEvent.subscriptionCount.kind, symbol, data: count))
        default:
            return
        }
        if !bindings.isEmpty { callBindings(for: message, &context) }
    }

    // MARK: Client events

    mutating func publish(_ data: Bytes, as name: Bytes, on channel: Bytes, _ context: inout Context) {
        guard EventName.isClientEvent(name) else {
            return context.emitError(
                code: "invalid_event", channel: channel, "a client's event must start with client-")
        }
        guard let index = subscriptions.place(of: channel), subscriptions[index].kind.isSigned else {
            return context.emitError(
                code: "not_subscribed", channel: channel, "client events need a private or presence subscription")
        }
        guard session?.dialect.encrypts(channel) != true else {
            return context.emitError(code: "unsupported", channel: channel, "encrypted channels carry no client events")
        }
        guard subscriptions[index].outbox.count < Self.outboxLimit else {
            context.note(.overflowed)
            return context.emitError(code: "queue_full", channel: channel, "too many events wait for the subscription")
        }
        // SDKs send an object as it is. Anything else goes in a string, so that it arrives unaltered.
        let isObject =
            data.first == UInt8(ascii: "{") && data.last == UInt8(ascii: "}") && (try? JSON(parsing: data)) != nil
        let event = Outgoing(event: name, channel: channel, data: data, quoted: !isObject)
        if subscriptions[index].progress == .joined || has(.eagerClientEvents) && session != nil {
            context.notePublish(channel: channel, name: name, data: data)
            dispatch(event, data: data, ticket: nil, &context)
        } else {
            queuedEvents &+= 1
            context.notePublish(channel: channel, name: name, data: data, ticket: Ticket(queuedEvents))
            subscriptions[index].outbox.append((event, data, Ticket(queuedEvents)))
        }
    }

    private func dispatch(_ event: Outgoing, data: Bytes, ticket: Ticket?, _ context: inout Context) {
        if let stream = socket?.stream { context.noteHop(.dispatched(ticket), of: data, on: stream) }
        send(event, &context)
    }
}
