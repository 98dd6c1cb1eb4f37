import SquallCodecs
import SquallCore
import SquallWeb

/// Reads a real peer's connection, and says of it what Squall's own library or router would say.
struct DataBridgesInterpreter: WireInterpreter {
    private struct Held {
        let kind: Subscription.Kind
        let name: Symbol
        /// What it is subscribed to in the ledger.
        let interests: [Symbol]
    }

    var session: RealSession
    var conversation: Conversation = Conversation()
    private var decoders: [SocketIO.Decoder] = []
    private var subscriptions: [SocketView.Handle: Held] = [:]
    private var calls: OrderedTable<SocketView.Handle, Caller.Call> = OrderedTable()

    init(_ peer: RealPeer) { session = RealSession(peer) }

    var clientEvents: [EventKind] {
        let outcomes = Subscription.Kind.allCases.flatMap { [$0.outcomes(isReplay: false), $0.releaseOutcomes] }
        let types: [EventType] = [
            .memberAdded, .memberRemoved, LibraryEvent.session, LibraryEvent.reply, LibraryEvent.part,
            LibraryEvent.called,
        ]
        return [.state, .message, .error]
            + (types + outcomes.flatMap { [$0.success.type, $0.failure.type] }).map(\.kind)
    }

    mutating func endRequests(inGoodOrder: Bool, _ context: inout Context) {
        for call in calls.values { context.note(.callEnded(started: call.started, succeeded: false)) }
        calls = OrderedTable()
    }

    mutating func interpret(
        _ utterance: Conversation.Utterance, from speaker: Conversation.Side, _ context: inout Context
    ) {
        switch utterance {
        case .request(let request) where request.credential != nil:
            session.announce(MessageSummary(MessageType.login), from: speaker, &context)
            if session.peer != .target { context.note(.connectAttempted) }
        case .response(_, let request?) where request.credential != nil:
            session.announce(MessageSummary(MessageType.loginReply), from: speaker, &context)
        case .request(let request):
            guard WebSocketHandshake.isRequested(by: request), let revision = request.revision else { break }
            decoders = [SocketIO.Decoder(revision), SocketIO.Decoder(revision)]
            session.dial(&context)
        case .frame(.close):
            session.hasLeft = session.hasLeft ?? (speaker == session.side)
        case .frame(let frame) where !decoders.isEmpty:
            switch decoders[speaker.rawValue].overhear(frame) {
            case .ping: session.announce(MessageSummary(MessageType.ping), from: speaker, &context)
            case .pong: session.announce(MessageSummary(MessageType.pong), from: speaker, &context)
            case .disconnect: session.hasLeft = session.hasLeft ?? (speaker == session.side)
            case .event(let event):
                guard let message = try? Envelope(event) else { break }
                session.announce(message.summary, from: speaker, &context)
                if speaker == .server, message.systemSubject == .greeting, session.greet(&context) {
                    message.tellSession(&context)
                }
                guard session.peer != .target else { break }
                if speaker == .client { librarySent(message, &context) } else { routerSent(message, &context) }
            default: break
            }
        default:
            break
        }
    }

    private mutating func librarySent(_ message: Envelope, _ context: inout Context) {
        guard subscriptions.count + calls.keys.count < SocketView.limit else { return }
        switch message.type {
        case .publish, .serverPublish, .sendmsg:
            if NameKind(of: message.target) != nil { OutgoingEnvelope(message).notePublish(&context) }
        case .rpcCall, .cfCall, .query:
            end(message.handle, with: nil, &context)
            context.note(.callStarted())
            let call = Caller.Call(
                kind: CallKind(of: message.type) ?? .rpc, function: context.symbol(message.subject),
                target: context.symbol(message.target), started: context.now)
            calls.set(call, for: SocketView.Handle(message.handle, .call))
        case .rpcTimeout, .cfTimeout:
            end(message.subject, with: nil, &context)
        case _ where message.type.isRelease:
            for name in subscriptions[SocketView.Handle(of: message)]?.interests ?? [] {
                session.unsubscribe(from: name, &context)
            }
        default:
            guard let kind = Subscription.Kind(requestedBy: message.type), NameKind(of: message.target) != nil else {
                break
            }
            let names =
                kind == .subscription
                ? Envelope.ledgerNames(of: message.target, forBackend: message.type.needsSecret) : []
            let held = Held(
                kind: kind, name: context.symbol(message.target), interests: names.map { context.symbol($0) })
            subscriptions[SocketView.Handle(of: message)] = held
            for name in held.interests { session.subscribe(to: name, &context) }
        }
    }

    private mutating func routerSent(_ message: Envelope, _ context: inout Context) {
        switch message.type {
        case .publish:
            context.noteArrival(of: message.payload, in: context.symbol(message.target))
            context.emit(message.delivery(on: context.symbol(message.target), &context))
        case .joined, .left:
            if let member = Identity(member: message.source) {
                context.emit(message.change(of: member, on: context.symbol(message.target), &context))
            }
        case .rpcCall, .cfCall:
            context.emit(
                message.call(
                    on: message.type == .rpcCall ? context.symbol(message.target) : .none, isTracked: false, &context))
        case .rpcResponse where message.isLast, .cfResponse where message.isLast:
            end(message.handle, with: message, &context)
        case .rpcResponse, .cfResponse:
            guard let call = calls[SocketView.Handle(message.handle, .call)] else { break }
            context.emit(Event(LibraryEvent.part.kind, call.function, call.target, data: message.payload))
        case .system where message.systemSubject == .reconnect:
            session.hasLeft = false
        case _ where message.type.isRequest:
            take(acknowledgement: message, &context)
        default:
            break
        }
    }

    private mutating func take(acknowledgement: Envelope, _ context: inout Context) {
        let (handle, isRelease) = (SocketView.Handle(of: acknowledgement), acknowledgement.type.isRelease)
        guard let held = subscriptions[handle] else { return }
        let outcomes = isRelease ? held.kind.releaseOutcomes : held.kind.outcomes(isReplay: false)
        if isRelease == acknowledgement.isSuccess { subscriptions[handle] = nil }
        guard !acknowledgement.isSuccess else {
            if !isRelease { for name in held.interests { context.note(.joined(channel: name)) } }
            return context.emit(Event(outcomes.success.type.kind, .none, held.name))
        }
        for name in held.interests { session.unsubscribe(from: name, &context) }
        let operation = isRelease ? held.kind.operations.release : held.kind.operations.request
        let error = LibraryError(reason: acknowledgement.subject, in: operation, acknowledgement.payload)
        for kind in [outcomes.failure.type.kind, .error] {
            context.emit(error.event(of: kind, about: held.name, &context))
        }
    }

    /// With no response, its caller has given it up.
    private mutating func end(_ handle: Bytes, with response: Envelope?, _ context: inout Context) {
        guard let call = calls.remove(SocketView.Handle(handle, .call)) else { return }
        let error = response.flatMap { LibraryError(response: $0, to: call.kind, prefixingCodes: false) }
        context.note(.callEnded(started: call.started, succeeded: response != nil && error == nil))
        guard let response else { return }
        context.emit(
            error?.event(about: call.target, function: call.function, &context)
                ?? Event(LibraryEvent.reply.kind, call.function, call.target, data: response.payload))
    }
}
