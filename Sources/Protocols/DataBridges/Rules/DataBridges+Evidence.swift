import SquallCore
import SquallWire

extension DataBridges {
    /// What a socket may do was settled at its login, which only a capture of the whole run is sure to hold.
    static let evidence: Evidence = Evidence(
        secrets: [EnvelopeRule.credential, .token, .secret],
        allConnections: [.freshSession, .paired, .token, .secret],
        scenario: [.sessionKey],
        applications: [.settlesCalls, .givesUp, .reports, .backoff, .truthfulState, .replays, .freshToken]
    ) { head in
        HTTPRequest(head: head).map {
            $0.credential != nil && $0.method == "POST" || $0.revision != nil && $0.sessionKey != nil
        } ?? false
    }
}
