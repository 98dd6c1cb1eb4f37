import SquallCodecs
import SquallCore
import SquallWeb

/// Reads a real peer's connection, and says of it what Squall's own client or server would say.
struct ConvertigoInterpreter: WireInterpreter {
    var session: RealSession
    var conversation: Conversation = Conversation()
    /// When each of a real client's open calls began.
    private var calls: Fifo<Instant> = Fifo()

    init(_ peer: RealPeer) { session = RealSession(peer) }

    var clientEvents: [EventKind] { [] }

    mutating func interpret(
        _ utterance: Conversation.Utterance, from speaker: Conversation.Side, _ context: inout Context
    ) {
        switch utterance {
        case .request(let request):
            let route = Route(path: request.path)
            session.announce(route.summary(request.method), from: speaker, &context)
            guard session.peer != .target else {
                _ = session.greet(&context)
                return
            }
            guard route.kind == .call else { return }
            calls.append(context.now)
            context.note(.callStarted())
        case .response(let response, let request?):
            let route = Route(path: request.path)
            session.announce(route.summary(Bytes(decimal: response.status)), from: speaker, &context)
            guard route.kind == .call, let started = calls.popFirst() else { return }
            context.note(.callEnded(started: started, succeeded: response.isSuccess))
        default: break
        }
    }

    mutating func endRequests(inGoodOrder: Bool, _ context: inout Context) {
        while let started = calls.popFirst() { context.note(.callEnded(started: started, succeeded: false)) }
    }
}
