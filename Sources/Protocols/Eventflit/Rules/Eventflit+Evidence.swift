import SquallCore
import SquallWire

extension Eventflit {
    static let evidence: Evidence = Evidence(
        secrets: [ChannelsRule.refusal, .signature, .signIn, .apiSignature, .webhookSignature],
        allConnections: [.freshSocketID, .leaveLast, .clientEventAllowed, .noEcho, .exclusion],
        applications: [
            .freshSignature, .rosterReplaced, .pingsWhenIdle, .noticesDeadSocket, .obeysCloseCodes, .resubscribes,
        ]
    ) { head in
        guard let request = HTTPRequest(head: head) else { return false }
        return request.path.span.starts(with: WebSocketHandshake.isRequested(by: request) ? "/app/" : "/apps/")
            || request.headers["x-pusher-signature"] != nil || request.headers["x-eventflit-signature"] != nil
    }
}
