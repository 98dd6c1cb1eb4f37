import SquallCodecs
import SquallCore

/// How to tell a protocol's traffic from that of other applications, which may share its ports and its connections.
///
/// No single header or path is enough, since a match gets the traffic judged and quoted in reports.
package struct TrafficPattern: Sendable {
    /// How much the start line and headers of a request say.
    package enum Match {
        case foreign
        /// It is the protocol's only if something in the exchange confirms that.
        case possible
        /// The same, or if its server is known to speak the protocol.
        case likely
        case certain
    }

    package let match: @Sendable (HTTPRequest) -> Match
    /// Whether a whole request, its response, or an early message after an upgrade shows the protocol.
    package let confirms: @Sendable (Conversation.Utterance) -> Bool
    private let maskingBinary: @Sendable (Bytes) -> Bytes
    private let publicParameters: Set<Bytes>

    /// `publicParameters` are those of the protocol's URLs that hold no secret. `maskingBinary` takes the secrets out of a
    /// binary message, in which no name gives them away.
    package init(
        publicParameters: Set<Bytes>, maskingBinary: @escaping @Sendable (Bytes) -> Bytes = { $0 },
        match: @escaping @Sendable (HTTPRequest) -> Match,
        confirms: @escaping @Sendable (Conversation.Utterance) -> Bool
    ) {
        self.publicParameters = publicParameters
        self.maskingBinary = maskingBinary
        self.match = match
        self.confirms = confirms
    }

    /// Whether a request to a known server is the protocol's, by itself or by its response.
    func includes(_ request: HTTPRequest, answeredBy response: HTTPResponse? = nil) -> Bool {
        switch match(request) {
        case .foreign: false
        case .possible: confirms(.request(request)) || response.map { confirms(.response($0, to: request)) } == true
        case .likely, .certain: true
        }
    }

    func masking(_ messages: [WireMessage]) -> [WireMessage] {
        messages.map {
            $0.kind == .binary ? WireMessage(.binary, maskingBinary($0.content), from: $0.sender, at: $0.time) : $0
        }
    }

    /// A real application may put a token under any name, so a quoted URL keeps only the values that are known.
    func masking(_ request: HTTPRequest) -> HTTPRequest {
        var masked = request
        masked.target = request.path.split(at: ";").map { "\($0.before);\(Bytes.secretMask)" } ?? request.path
        for (index, field) in request.queryText.parts(separatedBy: "&").enumerated() where !field.isEmpty {
            let name = field.split(at: "=")?.before
            let shown: Bytes =
                name.map { publicParameters.contains($0) ? field : "\($0)=\(Bytes.secretMask)" } ?? Bytes.secretMask
            masked.target.append(index == 0 ? "?\(shown)" : "&\(shown)")
        }
        return masked
    }
}
