import SquallCore
import SquallParts
import SquallWire

extension MigratoryData {
    static let evidence: Evidence = Evidence(
        allConnections: [SubjectRule.order, .onlySubscribed, .honestSync],
        scenario: [.oneCoordinator, .handOver, .acknowledged, .publishedOnce, .validPublish, .entitled],
        applications: [
            .elected, .majority, .noDuplicate, .noSilentGap, .resumes, .backoff, .detectsSilence, .reportsPublish,
        ]
    ) { HTTPRecognizer(pattern) }

    static let pattern: TrafficPattern = TrafficPattern(publicParameters: ["subject", "qos", "retained", "timeout"]) { request in
        guard let route = Route(of: request), route != .secure else { return .foreign }
        if route == .produce || route == .consume { return request.queryValue("subject") == nil ? .likely : .certain }
        let hasFrames = request.headers["content-type"] == Route.frameHeaders["content-type"]
        return route.carriesFrames && hasFrames ? .likely : .possible
    } confirms: { utterance in
        switch utterance {
        case .request(let request): opensSession(request.body)
        case .response(let response, _): opensSession(response.body)
        case .frame(.binary(let payload)): opensSession(payload)
        default: false
        }
    }

    private static func opensSession(_ payload: Bytes) -> Bool {
        var reader = FrameReader(payload)
        guard let frame = try? reader.next(), frame.kind == .hello || frame.kind == .welcome else { return false }
        // Nearly any bytes would pass for the start of a frame.
        return payload.starts(with: frame.encoded)
    }
}
