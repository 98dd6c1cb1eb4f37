import SquallCodecs
import SquallCore
import SquallWeb

extension DataBridges {
    /// What a socket may do was settled at its login, which only a capture of the whole run is sure to hold.
    static let captureRequirements: CaptureRequirements = CaptureRequirements(
        secrets: [DataBridgesRule.credential, .token, .secret],
        allConnections: [.freshSession, .paired, .token, .secret],
        scenario: [.sessionKey],
        applications: [.settlesCalls, .givesUp, .reports, .backoff, .truthfulState, .replays, .freshToken]
    ) { HTTPRecognizer(pattern) }

    static let pattern: TrafficPattern = TrafficPattern(
        publicParameters: ["version", "libtype", "cf", "transport", "EIO", "t"]
    ) { request in
        if request.method == "POST", request.credential != nil {
            return request.headers["lib-transport"] == "sio" ? .certain : .possible
        }
        // Only one version of the envelope is known.
        guard request.revision != nil, request.sessionKey != nil, request.queryValue("version") ?? "1.1" == "1.1"
        else { return .foreign }
        return request.queryValue("libtype") != nil && request.queryValue("cf") != nil ? .certain : .possible
    } confirms: { utterance in
        switch utterance {
        case .response(let response, _):
            response.jsonBody.map { $0["sessionkey"] != nil && $0["wsip"] != nil } ?? false
        case .frame(.text(let text)):
            text.first == UInt8(ascii: "4") && text.split(at: "[")?.after.starts(with: #""db","#.utf8) == true
        default: false
        }
    }
}
