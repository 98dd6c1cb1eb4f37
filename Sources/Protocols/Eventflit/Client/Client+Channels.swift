import SquallCodecs
import SquallCore
import SquallWeb

/// A channel that the application wants. It outlives the socket.
struct Subscription {
    enum Progress {
        case idle, authorizing, requested, joined
        /// Requested, but an error came that may be its refusal: errors name no channel.
        case doubted
    }

    let symbol: Symbol
    /// The client's own user on a presence channel.
    var me: Symbol = .none
    let kind: ChannelKind
    var progress: Progress = .idle
    /// Whether it has been joined on any socket, and whether its last request was refused.
    var wasJoined: Bool = false
    var isRefused: Bool = false
    let name: Bytes
    /// A signature that the application provided, which is good for one request.
    var grant: Grant?
    /// Kept while a presence channel is joined.
    var roster: Roster?
    /// Client events that wait for the server's acknowledgement.
    var outbox: [(event: Outgoing, data: Bytes, ticket: Ticket)] = []

    /// A channel that the client was never allowed is no part of its service.
    var isSettled: Bool { progress == .joined || isRefused && !wasJoined }
}

/// Subscribing, receiving and client events.
extension Client {
    private static var outboxLimit: Int { 1000 }

    mutating func subscribe(to channel: Bytes, grant: Grant?, _ context: inout Context) {
        guard let kind = ChannelKind(of: channel) else {
            return context.emitError(code: "invalid_channel", channel: channel, ChannelKind.rule)
        }
        let symbol = context.symbol(channel)
        let index = index(of: channel) ?? subscriptions.count
        if index == subscriptions.count {
            subscriptions.append(Subscription(symbol: symbol, kind: kind, name: channel))
            if places.isEmpty { listPlaces() } else { places[channel] = index }
        }
        if !hasLeft { context.note(.subscribed(channel: symbol)) }
        switch subscriptions[index].progress {
        case .requested where !has(.doubleSubscribe), .joined: return
        case .authorizing where grant == nil: return
        case .idle, .authorizing, .requested, .doubted:
            (subscriptions[index].progress, subscriptions[index].grant) = (.idle, grant)
        }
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
        dropRoster(index, &context)
        context.note(.unsubscribed(channel: subscriptions.remove(at: index).symbol))
        if places.removeValue(forKey: channel) != nil {
            for place in places.values.indices where places.values[place] > index { places.values[place] -= 1 }
        }
        noteService(&context)
    }

    /// A user's own channel waits for the sign-in.
    mutating func resubscribe(_ context: inout Context) {
        for index in subscriptions.indices where subscriptions[index].kind != .user { join(index, &context) }
        noteService(&context)
    }

    /// Lets the application ask again for what may have been refused.
    mutating func doubtRequests(_ context: inout Context) {
        for index in subscriptions.indices where subscriptions[index].progress == .requested {
            subscriptions[index].progress = .doubted
            subscriptions[index].isRefused = true
        }
        noteService(&context)
    }

    mutating func leaveAll(_ context: inout Context) {
        for index in subscriptions.indices where !has(.noResubscribe) || subscriptions[index].progress != .joined {
            subscriptions[index].progress = .idle
            if !has(.appendRoster) { dropRoster(index, &context) }
        }
    }

    func index(of channel: Bytes) -> Int? {
        places.isEmpty ? subscriptions.firstIndex { $0.name == channel } : places[channel]
    }

    private mutating func listPlaces() {
        guard subscriptions.count > 16 else { return }
        for (index, subscription) in subscriptions.enumerated() { places[subscription.name] = index }
    }

    /// The newest subscription is the likeliest to be waiting.
    private func noteService(hasProgressed: Bool = false, _ context: inout Context) {
        guard state == .connected else { return }
        let isReady = subscriptions.reversed().allSatisfy(\.isSettled)
        context.note(isReady ? .inService : .awaitingSubscription(hasProgressed: hasProgressed))
    }

    // MARK: Joining

    /// At most one request goes out for each channel and socket.
    private mutating func join(_ index: Int, _ context: inout Context) {
        guard let session, subscriptions[index].progress == .idle else { return }
        subscriptions[index].isRefused = false
        context.note(.awaitingSubscription())
        let grant = subscriptions[index].grant.take()
        guard grant == nil, subscriptions[index].kind.isSigned else { return request(index, grant: grant, &context) }
        requestGrant(for: index, on: session, &context)
    }

    mutating func request(_ index: Int, grant: Grant?, _ context: inout Context) {
        guard let session else { return }
        let name = subscriptions[index].name
        subscriptions[index].progress = .requested
        if let me = grant?.data.flatMap(Member.init(parsing:)) { subscriptions[index].me = context.symbol(me.id) }
        let data = grant?.json(channel: name) ?? ["channel": .string(name)]
        send(Outgoing(.subscribe, in: session.dialect, data: data, quoted: false), &context)
    }

    mutating func failToJoin(_ index: Int, code: String, _ message: String, _ context: inout Context) {
        subscriptions[index].progress = .idle
        subscriptions[index].isRefused = !code.tellsOfOutage
        if subscriptions[index].isSettled { noteService(&context) } else { context.note(.subscriptionFailed) }
        let error = context.error(code: code, channel: subscriptions[index].name, message)
        context.emit(Event(ClientEvent.subscriptionFailed.kind, error.labels.0, error.labels.1, data: error.data))
        context.emit(error)
    }

    private mutating func joined(_ index: Int, by message: Envelope, _ context: inout Context) {
        subscriptions[index].progress = .joined
        subscriptions[index].wasJoined = true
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

    @inline(__always) private mutating func subscription(for message: Envelope) -> Int? {
        places.isEmpty ? subscriptions.find { message.isOn($0.name) } : index(of: message.channel)
    }

    /// An application's event.
    @inline(__always) mutating func deliver(_ message: Envelope, _ context: inout Context) {
        guard state == .connected, let index = subscription(for: message),
            let channel = subscriptions.peek(at: index, { $0.progress == .joined ? $0.symbol : nil })
        else { return discard(message, &context) }
        let delivery = message.delivery(on: channel, &context)
        if delivery.data.mayRepeat { noteArrival(in: channel, delivered: true, &context) }
        context.emit(delivery)
        if !bindings.isEmpty { callBindings(for: message, &context) }
    }

    @inline(never) private func discard(_ message: Envelope, _ context: inout Context) {
        if message.data.mayRepeat { noteArrival(in: context.symbol(message.channel), delivered: false, &context) }
    }

    @inline(never) private func noteArrival(in channel: Symbol, delivered: Bool, _ context: inout Context) {
        if let stream = socket?.stream { context.noteHop(.arrived(channel: channel, delivered: delivered), on: stream) }
    }

    mutating func handleOnChannel(_ message: Envelope, _ context: inout Context) {
        guard let index = subscription(for: message) else { return }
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
        guard let index = index(of: channel), subscriptions[index].kind.isSigned else {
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
