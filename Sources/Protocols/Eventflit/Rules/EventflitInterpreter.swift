import SquallCodecs
import SquallCore
import SquallWeb

/// Reads a real peer's connection, and says of it what Squall's own client, backend or server would say.
struct EventflitInterpreter: WireInterpreter {
    var session: RealSession
    var conversation: Conversation = Conversation()
    private var requests: OpenRequests = OpenRequests()
    private var awaitsPong: Bool = false

    init(_ peer: RealPeer) { session = RealSession(peer) }

    var clientEvents: [EventKind] {
        [.state, .message, .error]
            + [.memberAdded, .memberRemoved, ClientEvent.established, ClientEvent.subscribed].map(\.kind)
    }

    mutating func endRequests(inGoodOrder: Bool, _ context: inout Context) {
        if inGoodOrder, let response = conversation.finish() { answered(isSuccess: response.isSuccess, &context) }
        while !requests.isEmpty { answered(isSuccess: false, &context) }
    }

    mutating func interpret(
        _ utterance: Conversation.Utterance, from speaker: Conversation.Side, _ context: inout Context
    ) {
        let isPeer = speaker == session.side
        if !isPeer { awaitsPong = false }
        switch utterance {
        case .frame(.text(let text)):
            guard let message = Envelope(parsing: text) else { break }
            session.announce(message.summary, from: speaker, &context)
            if isPeer, message.type == .ping { awaitsPong = true }
            if session.peer != .target || message.type == .connectionEstablished {
                interpret(message, from: speaker, &context)
            }
        case .frame(.ping):
            session.announce(MessageSummary(MessageType.ping), from: speaker, &context)
            if isPeer { awaitsPong = true }
        case .frame(.pong): session.announce(MessageSummary(MessageType.pong), from: speaker, &context)
        // A peer that closes for want of a pong did not mean to go.
        case .frame(.close): session.hasLeft = session.hasLeft ?? (isPeer && !awaitsPong)
        case .request(let request): asked(request, &context)
        case .response(let response, let request?): take(response, to: request, &context)
        default: break
        }
    }

    // MARK: HTTP

    private mutating func asked(_ request: HTTPRequest, _ context: inout Context) {
        let events = APIEvent.all(in: request)
        if !events.isEmpty { session.announce(events.summary(.publish), from: .client, &context) }
        guard session.peer != .target else { return }
        if WebSocketHandshake.isRequested(by: request) {
            context.note(.connectAttempted)
            return session.dial(&context)
        }
        // The connections of one node share its tickets, and know nothing of each other.
        var serial = UInt32(truncatingIfNeeded: context.random.next())
        requests.start(&context) { [session] context in
            session.asBackend(&context) { events.notePublishes(numberedFrom: &serial, &$0).all }
        }
    }

    private mutating func take(_ response: HTTPResponse, to request: HTTPRequest, _ context: inout Context) {
        let events = APIEvent.all(in: request)
        if response.isSuccess, !events.isEmpty {
            session.announce(events.summary(.publishAck), from: .server, &context)
        }
        if !WebSocketHandshake.isRequested(by: request) { answered(isSuccess: response.isSuccess, &context) }
    }

    private mutating func answered(isSuccess: Bool, _ context: inout Context) {
        guard let tickets = requests.end(succeeded: isSuccess, &context) else { return }
        session.asBackend(&context) { for ticket in tickets { $0.note(.settled(ticket, accepted: isSuccess)) } }
    }

    // MARK: Sockets

    private mutating func interpret(_ message: Envelope, from speaker: Conversation.Side, _ context: inout Context) {
        switch (speaker, message.type) {
        case (.client, .subscribe), (.client, .unsubscribe):
            guard let name = message.request.channel, ChannelKind(of: name) != nil else { break }
            let channel = context.symbol(name)
            if message.type == .subscribe {
                session.subscribe(to: channel, &context)
            } else {
                session.unsubscribe(from: channel, &context)
            }
        case (.client, .event) where EventName.isClientEvent(message.event) && ChannelKind(of: message.channel) != nil:
            context.notePublish(channel: message.channel, name: message.event, data: message.data)
        case (.server, .connectionEstablished):
            guard session.greet(&context) else { break }
            let socketID = message.json["socket_id"]?.text ?? Bytes()
            context.note(.excludable(Fingerprint(socketID.span)))
            context.emit(Event(ClientEvent.established.kind, data: socketID))
        case (.server, .subscriptionSucceeded):
            context.note(.joined(channel: context.symbol(message.channel)))
            context.emit(Event(ClientEvent.subscribed.kind, context.symbol(message.channel), data: message.data))
        case (.server, .event):
            context.noteArrival(of: message.data, in: context.symbol(message.channel))
            context.emit(message.delivery(of: message.data, on: context.symbol(message.channel), &context))
        case (.server, .memberAdded), (.server, .memberRemoved):
            guard let member = Member(parsing: message.data) else { break }
            context.emit(message.change(of: member, on: context.symbol(message.channel), &context))
        case (.server, .error):
            context.emit(message.error(&context))
        default:
            break
        }
    }
}

extension RealSession {
    /// Whoever uses the HTTP API is not the node's one client, which would not be owed its own messages.
    fileprivate func asBackend<Result>(_ context: inout Context, _ body: (inout Context) -> Result) -> Result {
        guard peer == .soleCaller else { return body(&context) }
        context.note(.seat(1))
        defer { context.note(.seat(0)) }
        return body(&context)
    }
}
