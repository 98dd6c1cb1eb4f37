import SquallCodecs
import SquallCore
import SquallWeb

/// Reads a real peer's connection, and says of it what Squall's own client or server would say.
struct MigratoryDataInterpreter: WireInterpreter {
    var session: RealSession
    var conversation: Conversation = Conversation()
    /// Those of REST.
    private var requests: OpenRequests = OpenRequests()
    /// The closures of its publishes that have no answer yet, by number.
    private var closures: NumberMap<Bytes> = NumberMap()

    init(_ peer: RealPeer) { session = RealSession(peer) }

    var clientEvents: [EventKind] { [.state, .message, .error, ClientEvent.status.kind] }

    mutating func endRequests(inGoodOrder: Bool, _ context: inout Context) {
        while !requests.isEmpty { answered(isSuccess: false, &context) }
    }

    mutating func interpret(
        _ utterance: Conversation.Utterance, from speaker: Conversation.Side, _ context: inout Context
    ) {
        switch utterance {
        case .frame(.binary(let payload)): read(payload, from: speaker, &context)
        case .frame(.close): session.hasLeft = session.hasLeft ?? (speaker == session.side)
        case .request(let request): asked(request, &context)
        case .response(let response, let request?):
            switch Route(of: request) {
            case .open, .poll: if response.isSuccess { read(response.body, from: speaker, &context) }
            case .produce: answered(isSuccess: PublishResult(reportedIn: response) == .accepted, &context)
            case .consume: answered(isSuccess: response.isSuccess, &context)
            default: break
            }
        default: break
        }
    }

    private mutating func asked(_ request: HTTPRequest, _ context: inout Context) {
        guard let route = Route(of: request) else { return }
        if route.carriesFrames { read(request.body, from: .client, &context) }
        guard route == .produce || route == .consume, session.peer != .target else { return }
        guard route == .produce, let publication = Publication(producedBy: request), publication.subject.isSubject
        else { return requests.start(&context) }
        requests.start(&context) { [session] context in
            session.announce(Frame.publish(publication).summary, from: .client, &context)
            // The connections of one node share its tickets, and know nothing of each other.
            let ticket = Ticket(UInt32(truncatingIfNeeded: context.random.next()))
            context.notePublish(
                channel: publication.subject, name: Bytes(), data: publication.content, ticket: ticket, to: .everyone)
            return [ticket]
        }
    }

    private mutating func answered(isSuccess: Bool, _ context: inout Context) {
        for ticket in requests.end(succeeded: isSuccess, &context) ?? [] {
            context.note(.settled(ticket, accepted: isSuccess))
        }
    }

    private mutating func read(_ payload: Bytes, from speaker: Conversation.Side, _ context: inout Context) {
        var reader = FrameReader(payload)
        while let raw = try? reader.nextRaw(), let frame = try? raw.frame() {
            guard speaker == .client ? frame.isForClientToSend : frame.isForServerToSend else { continue }
            session.announce(frame.summary, from: speaker, &context)
            if case .welcome(let welcome) = frame, welcome.verdict == .ok { _ = session.greet(&context) }
            guard session.peer != .target else { continue }
            if let outline = raw.outline {
                context.deliver(outline, in: raw.body, on: context.symbol(raw.body.slice(outline.subject)))
            } else {
                interpret(frame, &context)
            }
        }
    }

    private mutating func interpret(_ frame: Frame, _ context: inout Context) {
        switch frame {
        case .hello:
            context.note(.connectAttempted)
            session.dial(&context)
        case .subscribed(let answer):
            context.emit(answer.outcome == .denied ? .subscribeDeny : .subscribeAllow, answer.subject)
            if answer.outcome == .sync || answer.outcome == .resync {
                context.emit(answer.outcome == .sync ? .dataSync : .dataResync, answer.subject)
            }
            // Not at the request, which the HTTP transport sends on another connection.
            guard answer.outcome != .denied else { break }
            session.subscribe(to: context.symbol(answer.subject), &context)
            context.note(.joined(channel: context.symbol(answer.subject)))
        case .unsubscribe(let subject) where subject.isSubject:
            session.unsubscribe(from: context.symbol(subject), &context)
        case .publish(let publication) where publication.subject.isSubject:
            guard let content = publication.plainContent else { break }
            if publication.ticket != nil, closures.count < 65_536 {
                closures.set(publication.closure.compacted, for: publication.id.number)
            }
            context.notePublish(publication, content: content)
        case .publishAck(let ack):
            context.note(.settled(Ticket(UInt32(truncatingIfNeeded: ack.number)), accepted: ack.result == .accepted))
            if let closure = closures.remove(ack.number) { context.emit(Status(ack.result), closure) }
        default:
            break
        }
    }
}
