import SquallCodecs
import SquallCore
import SquallWeb

extension MigratoryData {
    static let captureRequirements: CaptureRequirements = CaptureRequirements(
        allConnections: [MigratoryDataRule.order, .onlySubscribed, .honestSync],
        scenario: [.oneCoordinator, .handOver, .acknowledged, .publishedOnce, .validPublish, .entitled],
        applications: [
            .elected, .majority, .noDuplicate, .noSilentGap, .resumes, .backoff, .detectsSilence, .reportsPublish,
        ]
    ) { HTTPRecognizer(pattern) }

    static let pattern: TrafficPattern = TrafficPattern(
        publicParameters: ["subject", "qos", "retained", "timeout"], maskingBinary: maskingTokens
    ) {
        request in
        guard let route = Route(of: request) else { return .foreign }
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

    /// A payload with a token is quoted without whatever follows a malformed frame.
    private static func maskingTokens(in payload: Bytes) -> Bytes {
        func masked(_ token: Bytes) -> Bytes { token.isEmpty ? token : Bytes.secretMask }
        var reader = FrameReader(payload)
        var frames: [Frame] = []
        while let frame = try? reader.next() { frames.append(frame) }
        guard frames.contains(where: { [.hello, .token, .externalToken].contains($0.kind) }) else { return payload }
        return frames.reduce(into: Bytes()) { output, frame in
            switch frame {
            case .hello(var hello):
                hello.token = masked(hello.token)
                hello.externalToken = masked(hello.externalToken)
                output.append(Frame.hello(hello).encoded)
            case .token(let token): output.append(Frame.token(masked(token)).encoded)
            case .externalToken(let token): output.append(Frame.externalToken(masked(token)).encoded)
            default: output.append(frame.encoded)
            }
        }
    }

    private static func opensSession(_ payload: Bytes) -> Bool {
        var reader = FrameReader(payload)
        guard let frame = try? reader.next(), frame.kind == .hello || frame.kind == .welcome else { return false }
        // Nearly any bytes would pass for the start of a frame.
        return payload.starts(with: frame.encoded)
    }
}
