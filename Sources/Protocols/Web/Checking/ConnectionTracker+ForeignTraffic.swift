import SquallCodecs
import SquallCore

/// A browser or a proxy may use one connection for several applications. The others' exchanges are neither judged nor quoted.
extension ConnectionTracker {
    /// Returns true if the utterance is another application's.
    mutating func passOverIfForeign(
        _ utterance: Conversation.Utterance, from side: Side, on slot: Int, _ context: inout RuleContext
    ) -> Bool {
        // A captured connection is passed on from the request that showed it to be the protocol's.
        guard lastMessage(on: slot) != nil else { return false }
        switch utterance {
        case .request(let request):
            self[slot].hasForeignRequest = !pattern.includes(request)
        case .response(let response, let request?):
            // Requests may be pipelined, so the latest says nothing of this one.
            let isOwnHandshake = self[slot].isHandshakeSound != nil && WebSocketHandshake.isRequested(by: request)
            let isForeign = !isOwnHandshake && !pattern.includes(request, answeredBy: response)
            if isForeign, response.status == 101 { self[slot].conversation.stopReading() }
            return isForeign
        case .badHTTP where side == .client:
            self[slot].hasForeignRequest = self[slot].conversation.requestHead.map { !pattern.includes($0) } ?? true
        case .unreadable where self[slot].hasForeignRequest:
            context.unreadable += 1
        default:
            break
        }
        return self[slot].hasForeignRequest
    }
}
