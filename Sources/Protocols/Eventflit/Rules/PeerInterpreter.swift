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
    /// Whether the peer began the closing, and so meant to go.
    private var hasLeft: Bool?

    init(_ peer: RealPeer) { self.peer = peer }

    private var side: Conversation.Side { peer == .target ? .server : .client }

    mutating func peerSent(_ bytes: Bytes, _ context: inout Context) { read(bytes, from: side, &context) }

    mutating func peerReceived(_ bytes: Bytes, _ context: inout Context) { read(bytes, from: side.other, &context) }

    mutating func ended(byPeer: Bool, _ context: inout Context) {
        while !requests.isEmpty { answered(isSuccess: false, &context) }
        guard peer != .target else {
            if state == .connected { context.note(.sessionsChanged(by: -1)) }
            state = .disconnected
            return
        }
        let isDeliberate = hasLeft ?? byPeer
        if isDeliberate || peer == .anyCaller {
            for channel in channels.keys { context.note(.unsubscribed(channel: channel)) }
        }
        if state == .connected { context.note(.disconnected(deliberately: isDeliberate)) }
        move(to: .disconnected, &context)
    }

    private mutating func read(_ bytes: Bytes, from speaker: Conversation.Side, _ context: inout Context) {
        conversation.append(bytes, from: speaker)
        while let (speaker, utterance) = conversation.next() {
            switch utterance {
            case .frame(.text(let text)):
                guard let message = Envelope(parsing: text) else { break }
                announce(message.summary, from: speaker, &context)
                if peer == .target {
                    countSession(message, &context)
                } else {
                    interpret(message, from: speaker, &context)
                }
            case .frame(.ping): announce(MessageSummary(MessageType.ping), from: speaker, &context)
            case .frame(.pong): announce(MessageSummary(MessageType.pong), from: speaker, &context)
            case .frame(.close): hasLeft = hasLeft ?? (speaker == side)
            case .request(let request): asked(request, &context)
            case .response(let response, let request?):
                let events = APIEvent.all(in: request)
                if response.isSuccess, !events.isEmpty {
                    announce(events.summary(.publishAck), from: speaker, &context)
                }
                if !WebSocketHandshake.isRequested(by: request) { answered(isSuccess: response.isSuccess, &context) }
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
        requests.append((context.now, events.notePublishes(numberedFrom: &serial, &context)))
    }

    private mutating func answered(isSuccess: Bool, _ context: inout Context) {
        guard let (started, tickets) = requests.popFirst() else { return }
        context.note(.callEnded(started: started, succeeded: isSuccess))
        for ticket in tickets { context.note(.settled(ticket, accepted: isSuccess)) }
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
