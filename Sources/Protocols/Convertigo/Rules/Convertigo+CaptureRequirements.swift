import SquallCodecs
import SquallCore
import SquallWeb

extension Convertigo {
    static let captureRequirements: CaptureRequirements = CaptureRequirements(
        allConnections: [ConvertigoRule.checkpointStored], scenario: [.mayRead, .needsLogin],
        applications: [.agree, .writeKept, .winner, .checkpointBehind, .cacheFresh, .callEnds, .oneSession, .retries]
    ) { HTTPRecognizer(pattern) }

    static let pattern: TrafficPattern = TrafficPattern(
        publicParameters: [
            "__sequence", "__connector", "__transaction", "since", "feed", "style", "limit", "heartbeat", "timeout",
            "filter", "descending", "rev", "revs", "open_revs", "latest", "attachments", "atts_since", "new_edits",
        ]
    ) { request in
        let route = Route(path: request.path)
        // A preflight or a probe says nothing that a rule is about.
        guard route.kind != .other, request.method != "OPTIONS" else { return .foreign }
        let namesLibrary =
            request.headers["x-convertigo-sdk"] != nil
            || request.headers["user-agent"]?.starts(with: "CouchDB".utf8) == true
        switch route.kind {
        case .call, .log, .changes, .checkpoint, .allDocs, .bulkDocs, .bulkGet, .revsDiff, .commit:
            return namesLibrary ? .certain : route.kind == .call ? .possible : .likely
        default:
            // Nearly any path could be a bare CouchDB's.
            return route.base == nil ? .possible : namesLibrary ? .certain : .likely
        }
    } confirms: { utterance in
        switch utterance {
        case .request(let request): hasOwnBody(request)
        case .response(let response, let request): isOwn(response, to: request)
        default: false
        }
    }

    private static func hasOwnBody(_ request: HTTPRequest) -> Bool {
        switch Route(path: request.path).kind {
        case .call: (try? Form(of: request))?.requestable != nil
        case .log: (try? LogBatch(Form(of: request))) != nil
        case .bulkDocs, .bulkGet: request.jsonBody?["docs"]?.elements != nil
        case .revsDiff: request.jsonBody?.members?.allSatisfy { (try? Revision.all(in: $0.value)) != nil } == true
        default: false
        }
    }

    private static func isOwn(_ response: HTTPResponse, to request: HTTPRequest?) -> Bool {
        // A proxy replaces the name of the server, and passes the rest on.
        if response.headers["server"]?.starts(with: "CouchDB/".utf8) == true
            || response.headers["x-couch-request-id"] != nil
        {
            return true
        }
        guard let request, let body = response.jsonBody else { return false }
        return switch Route(path: request.path).kind {
        case .root: body["couchdb"] != nil
        case .database: body["db_name"] != nil && body["update_seq"] != nil
        case .changes: body["results"] != nil && body["last_seq"] != nil
        case .allDocs: body["rows"] != nil && body["total_rows"] != nil
        case .checkpoint, .document:
            (body["_id"] ?? body["id"]) != nil
                && (body["_rev"] ?? body["rev"])?.string?.split(at: "-")?.before.unsigned() != nil
        default: false
        }
    }
}
