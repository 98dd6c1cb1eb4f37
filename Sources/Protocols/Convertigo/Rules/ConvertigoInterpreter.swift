import SquallCodecs
import SquallCore
import SquallWeb

/// Reads a real peer's connection, and says of it what Squall's own client or server would say.
struct ConvertigoInterpreter: WireInterpreter {
    var session: RealSession
    var conversation: Conversation = Conversation()
    private var calls: OpenRequests = OpenRequests()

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
            if route.kind == .call { calls.start(&context) }
        case .response(let response, let request?):
            let route = Route(path: request.path)
            session.announce(route.summary(Bytes(decimal: response.status)), from: speaker, &context)
            if route.kind == .call { calls.end(succeeded: response.isSuccess, &context) }
        default: break
        }
    }

    mutating func endRequests(inGoodOrder: Bool, _ context: inout Context) {
        while !calls.isEmpty { calls.end(succeeded: false, &context) }
    }
}
