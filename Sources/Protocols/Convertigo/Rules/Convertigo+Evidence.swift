import SquallCore
import SquallWire

extension Convertigo {
    static let evidence: Evidence = Evidence(
        allConnections: [SyncRule.checkpointStored], scenario: [.mayRead, .needsLogin],
        applications: [.agree, .writeKept, .winner, .checkpointBehind, .cacheFresh, .callEnds, .oneSession, .retries]
    ) { head in
        guard let request = HTTPRequest(head: head) else { return false }
        // Nearly any path could be a bare CouchDB's.
        return Route(path: request.path).base != nil || request.headers["x-convertigo-sdk"] != nil
            || request.headers["user-agent"]?.starts(with: "CouchDB".utf8) == true
    }
}
