import SquallCore
import SquallWire

/// A browser or a proxy may use one connection for several applications. The others' exchanges are neither judged nor quoted.
extension Wiretap {
    /// Returns true if the utterance is another application's.
    mutating func passOverIfForeign(
        _ utterance: Conversation.Utterance, from side: Side, on slot: Int, _ court: inout Court
    ) -> Bool {
        // A captured connection is passed on from the request that showed it to be the protocol's.
        guard lastMessage(on: slot) != nil else { return false }
        switch utterance {
        case .request(let request):
            self[slot].hasForeignRequest = !pattern.includes(request)
        case .response(let response, let request?) where self[slot].hasForeignRequest:
            guard response.status == 101 else { return !pattern.includes(request, answeredBy: response) }
            self[slot].conversation.stopReading()
        case .badHTTP where side == .client:
            guard let head = self[slot].conversation.requestHead else { break }
            self[slot].hasForeignRequest = !pattern.includes(head)
        case .unreadable where self[slot].hasForeignRequest:
            court.unreadable += 1
        default:
            break
        }
        return self[slot].hasForeignRequest
    }
}
