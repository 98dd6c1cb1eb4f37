import SquallCore
import SquallWire

extension Eventflit {
    static let evidence: Evidence = Evidence(
        secrets: [ChannelsRule.signature, .signIn, .apiSignature, .webhookSignature],
        allConnections: [.freshSocketID, .leaveLast, .clientEventAllowed, .noEcho, .exclusion],
        scenario: [.refusal],
        applications: [
            .freshSignature, .rosterReplaced, .pingsWhenIdle, .noticesDeadSocket, .obeysCloseCodes, .resubscribes,
        ]
    ) { head in
        guard let request = HTTPRequest(head: head) else { return false }
        // Many other applications have paths that start with /app/ or /apps/.
        guard !WebSocketHandshake.isRequested(by: request) else {
            return request.path.split(at: "/app/" as Bytes) != nil && request.queryValue("protocol") != nil
        }
        return request.queryValue("auth_signature") != nil || request.webhookKey != nil
            || request.path.span.starts(with: "/device/app/") || request.path.span.starts(with: "/publisher/app/")
    }
}
