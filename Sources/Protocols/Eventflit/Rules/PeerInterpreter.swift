import SquallCore
import SquallParts
import SquallWire

/// Reads a real peer's connection, and says of it what Squall's own client, backend or server would say.
struct PeerInterpreter: Interpreter {
    private let peer: RealPeer
    private var conversation: Conversation = Conversation()
    private var state: Client.State = .disconnected
    private var channels: OrderedTable<Symbol, Void> = OrderedTable()
    /// For each request that has no answer yet.
    private var requests: Fifo<(started: Instant, tickets: [Ticket])> = Fifo()
    /// Whether the peer meant to go: it began the closing, and not for want of a pong.
    private var hasLeft: Bool?
    private var awaitsPong: Bool = false

    init(_ peer: RealPeer) { self.peer = peer }

    var holdsSession: Bool { state == .connected }
    private var side: Conversation.Side { peer == .target ? .server : .client }

    mutating func peerSent(_ bytes: Bytes, _ context: inout Context) { read(bytes, from: side, &context) }

    mutating func peerReceived(_ bytes: Bytes, _ context: inout Context) { read(bytes, from: side.other, &context) }

    /// Whoever ends its half of a WebSocket is done with it.
    mutating func peerFinished(_ context: inout Context) {
        if conversation.isUpgraded { ended(inGoodOrder: false, &context) }
    }

    mutating func ended(inGoodOrder: Bool, _ context: inout Context) {
        if inGoodOrder, let response = conversation.finish() { answered(isSuccess: response.isSuccess, &context) }
        while !requests.isEmpty { answered(isSuccess: false, &context) }
        conversation.stopReading()
        guard peer != .target else {
            if state == .connected { context.note(.sessionsChanged(by: -1)) }
            state = .disconnected
            return
        }
        if hasLeft == true || peer == .anyCaller {
            for channel in channels.keys { context.note(.unsubscribed(channel: channel)) }
        }
        channels = OrderedTable()
        if state == .connected { context.note(.disconnected(deliberately: hasLeft == true)) }
        move(to: .disconnected, &context)
    }

    mutating func supersede() { (state, channels) = (.disconnected, OrderedTable()) }

    private mutating func read(_ bytes: Bytes, from speaker: Conversation.Side, _ context: inout Context) {
        conversation.append(bytes, from: speaker)
        while let (speaker, utterance) = conversation.next() {
            if speaker != side { awaitsPong = false }
            switch utterance {
            case .frame(.text(let text)):
                guard let message = Envelope(parsing: text) else { break }
                announce(message.summary, from: speaker, &context)
                if speaker == side, message.type == .ping { awaitsPong = true }
                if peer == .target {
                    countSession(message, &context)
                } else {
                    interpret(message, from: speaker, &context)
                }
            case .frame(.ping):
                announce(MessageSummary(MessageType.ping), from: speaker, &context)
                if speaker == side { awaitsPong = true }
            case .frame(.pong): announce(MessageSummary(MessageType.pong), from: speaker, &context)
            case .frame(.close): hasLeft = hasLeft ?? (speaker == side && !awaitsPong)
            case .request(let request): asked(request, &context)
            case .response(let response, let request?): take(response, to: request, &context)
            default: break
            }
        }
    }

    private func announce(
        _ summary: @autoclosure () -> MessageSummary, from speaker: Conversation.Side, _ context: inout Context
    ) {
        if speaker == side { context.didSend(summary()) } else { context.didReceive(summary()) }
    }

    // MARK: HTTP

    private mutating func asked(_ request: HTTPRequest, _ context: inout Context) {
        let events = APIEvent.all(in: request)
        if !events.isEmpty { announce(events.summary(.publish), from: .client, &context) }
        guard peer != .target else { return }
        if WebSocketHandshake.isRequested(by: request) {
            context.note(.connectAttempted)
            return move(to: .connecting, &context)
        }
        // The connections of one node share its tickets, and know nothing of each other.
        var serial = UInt32(truncatingIfNeeded: context.random.next())
        context.note(.callStarted)
        requests.append((context.now, asBackend(&context) { events.notePublishes(numberedFrom: &serial, &$0) }))
    }

    private mutating func take(_ response: HTTPResponse, to request: HTTPRequest, _ context: inout Context) {
        let events = APIEvent.all(in: request)
        if response.isSuccess, !events.isEmpty { announce(events.summary(.publishAck), from: .server, &context) }
        if !WebSocketHandshake.isRequested(by: request) { return answered(isSuccess: response.isSuccess, &context) }
        guard let extensions = response.headers["sec-websocket-extensions"] else { return }
        context.emitError(code: "unreadable", "a socket under '\(extensions)' is passed on, but not measured or judged")
    }

    private mutating func answered(isSuccess: Bool, _ context: inout Context) {
        guard let (started, tickets) = requests.popFirst() else { return }
        context.note(.callEnded(started: started, succeeded: isSuccess))
        asBackend(&context) { for ticket in tickets { $0.note(.settled(ticket, accepted: isSuccess)) } }
    }

    /// Whoever uses the HTTP API is not the node's one client, which would not be owed its own messages.
    private func asBackend<Result>(_ context: inout Context, _ body: (inout Context) -> Result) -> Result {
        guard peer == .soleCaller else { return body(&context) }
        context.note(.seat(1))
        defer { context.note(.seat(0)) }
        return body(&context)
    }

    // MARK: Sockets

    private mutating func countSession(_ message: Envelope, _ context: inout Context) {
        guard message.type == .connectionEstablished, state != .connected else { return }
        state = .connected
        context.note(.sessionsChanged(by: 1))
    }

    private mutating func interpret(_ message: Envelope, from speaker: Conversation.Side, _ context: inout Context) {
        switch (speaker, message.type) {
        case (.client, .subscribe), (.client, .unsubscribe):
            guard let name = message.json["channel"]?.string, ChannelKind(of: name) != nil else { break }
            let channel = context.symbol(name)
            if message.type == .subscribe { channels.set((), for: channel) } else { channels.remove(channel) }
            context.note(message.type == .subscribe ? .subscribed(channel: channel) : .unsubscribed(channel: channel))
        case (.client, .event) where EventName.isClientEvent(message.event) && ChannelKind(of: message.channel) != nil:
            context.notePublish(channel: message.channel, name: message.event, data: message.data)
        case (.server, .connectionEstablished) where state == .connecting:
            context.note(.connected)
            context.note(.inService)
            move(to: .connected, &context)
            context.emit(Event(ClientEvent.established.kind, data: message.json["socket_id"]?.text ?? Bytes()))
        case (.server, .subscriptionSucceeded):
            context.emit(Event(ClientEvent.subscribed.kind, context.symbol(message.channel), data: message.data))
        case (.server, .event):
            context.emit(message.delivery(on: context.symbol(message.channel), &context))
        case (.server, .memberAdded), (.server, .memberRemoved):
            guard let member = Member(parsing: message.data) else { break }
            context.emit(message.change(of: member, on: context.symbol(message.channel), &context))
        case (.server, .error):
            context.emit(message.error(&context))
        default:
            break
        }
    }

    private mutating func move(to next: Client.State, _ context: inout Context) {
        guard next != state else { return }
        context.emitState(from: state, to: next)
        state = next
    }
}
