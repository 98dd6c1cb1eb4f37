import SquallCodecs
import SquallCore

/// An interpreter for a protocol over HTTP and WebSocket, which need only say what each utterance means.
package protocol WireInterpreter: Interpreter {
    var session: RealSession { get set }
    var conversation: Conversation { get set }

    mutating func interpret(
        _ utterance: Conversation.Utterance, from speaker: Conversation.Side, _ context: inout Context)
    /// Nothing more will come, so whatever waits for an answer has failed.
    mutating func endRequests(inGoodOrder: Bool, _ context: inout Context)
}

extension WireInterpreter {
    package var holdsSession: Bool { session.isConnected }

    package mutating func peerSent(_ bytes: Bytes, _ context: inout Context) {
        read(bytes, from: session.side, &context)
    }

    package mutating func peerReceived(_ bytes: Bytes, _ context: inout Context) {
        read(bytes, from: session.side.other, &context)
    }

    /// Whoever ends its half of a WebSocket is done with it.
    package mutating func peerFinished(_ context: inout Context) {
        if conversation.isUpgraded { ended(inGoodOrder: false, &context) }
    }

    package mutating func ended(inGoodOrder: Bool, _ context: inout Context) {
        endRequests(inGoodOrder: inGoodOrder, &context)
        conversation.stopReading()
        session.end(&context)
    }

    package mutating func supersede() { session.supersede() }

    private mutating func read(_ bytes: Bytes, from speaker: Conversation.Side, _ context: inout Context) {
        conversation.append(bytes, from: speaker)
        while let (speaker, utterance) = conversation.next() {
            if case .response(let response, _?) = utterance, response.status == 101,
                let extensions = response.unknownExtensions
            {
                context.emitError(
                    code: "unreadable", "a socket under '\(extensions)' is passed on, but not measured or judged")
            }
            switch utterance {
            case .request(let request), .response(_, let request?): if request.isPreflight { continue }
            default: break
            }
            let wasStaying = session.hasLeft == nil
            interpret(utterance, from: speaker, &context)
            if wasStaying, session.hasLeft == true, session.isConnected { context.note(.leaving) }
        }
    }
}
